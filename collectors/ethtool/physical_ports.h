#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "collectors/host/device.h"

namespace collectors::ethtool {

struct PhysicalPort {
  std::uint32_t number;  // of the RDMA port above it
  std::string netdev;
  std::string path;  // the interface's folder in sysfs; empty if that does not show it
};

// The physical ports under the host's RoCE ports, each once. None is a virtual function's, where a call can
// wait for the firmware's mailbox as long as a job runs. Asks no driver.
class PhysicalPorts {
 public:
  // Returns those of `devices` that have any. For one thread at a time; any thread may call the others.
  [[nodiscard]] host::Devices follow(const host::Devices& devices, TimePoint now);
  [[nodiscard]] std::vector<PhysicalPort> of(const host::Device& device) const;
  void search_again() { is_outdated_ = true; }

 private:
  void search();

  host::Devices devices_;
  host::Devices with_ports_;
  TimePoint devices_changed_ = kNever;
  TimePoint searched_ = kNever;
  std::atomic<bool> is_outdated_ = false;
  mutable std::mutex mutex_;
  std::map<const host::Device*, std::vector<PhysicalPort>> ports_;  // under the mutex
};

}  // namespace collectors::ethtool
