#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "collectors/core/metric.h"
#include "collectors/core/snapshot.h"

namespace collectors::host {

enum class Scope { kPort, kCounterSet };

struct KernelCounter {
  std::string name;
  bool is_gauge = false;
};

// Names the kernel's counters. Devices share their families, which a poll then finds in the CPU's cache.
// Any thread may call it.
class CounterMetrics {
 public:
  // The family of each counter, in order: rdma_<name>_total, or rdma_qp_<name>_total for a set. Names that
  // clash once cleaned get a suffix that does not depend on their order.
  [[nodiscard]] std::vector<std::shared_ptr<const OwnedMetric>> of(std::span<const KernelCounter> counters,
                                                                   Scope scope);

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const OwnedMetric>>
      families_;  // by their name and the kernel's
};

inline constexpr Metric kUnreadable =
    gauge("rdma_port_unreadable", "device, port, name",
          "1 for a file or counter that has no series because the driver refuses it or gives no number.");

// Says why `name` has no series.
void report_unreadable(Snapshot& out, const std::string& device, LabelsId labels, std::string_view name);

}  // namespace collectors::host
