#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "collectors/core/result.h"
#include "collectors/core/time.h"

namespace collectors::verbs {

using Maxima = std::map<std::string, std::uint64_t, std::less<>>;  // by the kernel's word for the kind

// Asks libibverbs for devices' limits. The library and its providers are loaded at first use: most hosts have
// them, but nothing else here needs them. Any thread may call it.
class Limits {
 public:
  // Opens the device for a moment, which needs /dev/infiniband/uverbsN.
  [[nodiscard]] Result<Maxima> query(std::uint32_t device_index);

 private:
  struct DeviceList;

  [[nodiscard]] Result<std::shared_ptr<const DeviceList>> list_with(std::uint32_t device_index);

  std::mutex mutex_;
  TimePoint listed_ = kNever;
  std::shared_ptr<const DeviceList> devices_;  // kept, since listing for each device would be quadratic
};

}  // namespace collectors::verbs
