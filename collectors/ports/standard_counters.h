#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "collectors/core/saturation.h"
#include "collectors/core/snapshot.h"
#include "collectors/host/device.h"

namespace collectors::ports {

// One folder of the counters that the InfiniBand specification defines. They stop at their maximum, and
// fabric tools can clear them.
class StandardCounters {
 public:
  explicit StandardCounters(sysfs::Folder folder) : folder_{std::move(folder)} {}

  void read(const host::Device& device, const host::Port& port, LabelsId labels, TimePoint now,
            Snapshot& out);
  [[nodiscard]] bool has(std::string_view name) const { return folder_.find(name).has_value(); }
  [[nodiscard]] bool empty() const { return counters_.empty(); }
  // What the last read exported.
  [[nodiscard]] std::optional<std::uint64_t> value(std::string_view name) const;
  void retry_refused() { folder_.retry_refused(); }

 private:
  struct Counter {
    std::string name;
    std::shared_ptr<const OwnedMetric> metric;
    std::uint64_t maximum;
    Saturation saturation;
    std::optional<std::uint64_t> value;
  };

  void follow_folder(const host::Device& device);

  sysfs::Folder folder_;
  std::vector<Counter> counters_;  // parallel to the folder's entries
};

}  // namespace collectors::ports
