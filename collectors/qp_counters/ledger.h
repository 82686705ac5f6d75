#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "collectors/core/collector.h"
#include "collectors/qp_counters/set_tracker.h"

namespace collectors::qp_counters {

// A port's running totals by workload. They outlive the sets, so they never fall.
class Ledger {
 public:
  // Also keeps the workload's series alive, so call it at each poll, even with rises of 0.
  void add(const host::Owner& owner, const std::string& qp_type, std::span<const Rise> rises,
           const Poll& poll);
  // Forgets the workloads that ended long enough ago, and writes the others.
  void write(Columns& columns, LabelsId port, const Poll& poll, Snapshot& out);

 private:
  struct Total {
    TimePoint changed;  // the poll since which its series has shown its present value
    TimePoint last_live{};
    std::uint64_t count = 0;
    bool is_held_at_zero = true;

    [[nodiscard]] bool is_spent(const Poll& poll) const;
  };
  using Totals = std::map<std::size_t, Total>;  // by column

  std::map<host::Owner, std::map<std::string, Totals>> owners_;  // and by QP type
  std::size_t named_owners_ = 0;
};

}  // namespace collectors::qp_counters
