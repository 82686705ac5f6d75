#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "collectors/core/collector.h"
#include "collectors/host/host.h"

namespace collectors::host {

// One collector's work on one device, and its memory of it. Made outside the device's lane, so its
// constructor reads nothing.
class DeviceReader {
 public:
  virtual ~DeviceReader() = default;
  // Devices come and go by design, so whatever fails because this one has gone is no failure and no finding.
  [[nodiscard]] Result<Snapshot> read_unless_gone(Device& device, const Poll& poll);
  // A reader that can wait for rtnl, the lock on all network interfaces, returns `this` so as to hold up no
  // other. It may then use only the device's const members.
  [[nodiscard]] virtual const void* lane(const Device& device) const { return &device; }
  // A second reader, for work that needs another lane.
  [[nodiscard]] virtual std::shared_ptr<DeviceReader> partner() const { return nullptr; }

 private:
  [[nodiscard]] virtual Result<Snapshot> read(Device& device, const Poll& poll) = 0;

  std::vector<Finding> findings_;  // that the device had while it was there
};

// A collector that reads each device by itself, with a reader that lives as long as the device.
class PerDeviceCollector : public Collector {
 public:
  enum class Needs { kAnyDevice, kNetlink };
  using MakeReader = std::function<std::shared_ptr<DeviceReader>(const Device&)>;

  PerDeviceCollector(std::shared_ptr<Host> host, Needs needs, MakeReader make_reader)
      : host_{std::move(host)}, needs_{needs}, make_reader_{std::move(make_reader)} {}

  [[nodiscard]] Result<std::vector<Part>> plan(const Poll& poll) final;

 protected:
  // The devices to read, or why there are none. Runs in the collector's lane.
  [[nodiscard]] virtual Result<Devices> choose(const Listing& listing, const Poll& poll);
  // Series and findings that belong to no device. Runs in the collector's lane, also when there are no
  // devices.
  virtual void describe_host(const Listing& /*listing*/, const Poll& /*poll*/, Snapshot& /*out*/) {}

 private:
  std::shared_ptr<Host> host_;
  Needs needs_;
  MakeReader make_reader_;
  std::map<std::shared_ptr<Device>, std::shared_ptr<DeviceReader>> readers_;
};

}  // namespace collectors::host
