#pragma once

#include <cstdint>
#include <map>

#include "collectors/host/owner.h"

namespace collectors::resources {

using Counts = std::map<host::Owner, std::int64_t>;

// The device's QPs by its summary, read before and after the dumps.
struct QpTotal {
  std::uint64_t before;
  std::uint64_t after;

  [[nodiscard]] bool admits(const Counts& qps) const;
};

// Counts QPs without dumping them. An ordinary QP uses CQs twice, once for each queue. Other kinds, such as
// XRC and a driver's own, do not, so each dump teaches how far each owner's count is off.
class QpCensus {
 public:
  struct Count {
    Counts qps;
    bool is_exact;
  };

  [[nodiscard]] Count from_cq_uses(const Counts& uses, QpTotal total) const;
  void calibrate(const Counts& uses, const Counts& dumped);

 private:
  Counts missing_uses_;
};

}  // namespace collectors::resources
