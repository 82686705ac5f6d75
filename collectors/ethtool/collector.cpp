#include "collectors/ethtool/collector.h"

#include <algorithm>

#include "collectors/ethtool/interface.h"
#include "collectors/ethtool/metrics.h"
#include "collectors/host/counter_metrics.h"
#include "collectors/host/per_device.h"

namespace collectors::ethtool {
namespace {

using namespace std::chrono_literals;

class Reader final : public host::DeviceReader {
 public:
  Reader(std::shared_ptr<const Transport> transport, std::shared_ptr<PhysicalPorts> ports)
      : transport_{std::move(transport)}, ports_{std::move(ports)} {}

 private:
  [[nodiscard]] const void* lane(const host::Device& /*device*/) const override { return this; }

  Result<Snapshot> read(host::Device& device, const Poll& poll) override {
    const std::vector<PhysicalPort> ports = ports_->of(device);
    std::erase_if(interfaces_, [&](const auto& known) {
      return std::ranges::count(ports, known.first, &PhysicalPort::netdev) == 0;
    });
    Snapshot out;
    const auto read_all = [&] {
      for (const PhysicalPort& port : ports) {
        if (!interfaces_[port.netdev].read(*transport_, device, port, poll, out)) ports_->search_again();
      }
    };
    if (const auto& space = device.identity().space) {
      return netns::run_inside(*space, read_all).map([&] { return std::move(out); });
    }
    read_all();
    return out;
  }

  std::shared_ptr<const Transport> transport_;
  std::shared_ptr<PhysicalPorts> ports_;
  std::map<std::string, Interface> interfaces_;
};

class EthtoolCollector final : public host::PerDeviceCollector {
 public:
  EthtoolCollector(std::shared_ptr<host::Host> host, std::shared_ptr<const Transport> transport)
      : PerDeviceCollector{std::move(host), Needs::kAnyDevice,
                           [this, transport = std::move(transport)](const host::Device&) {
                             return std::make_shared<Reader>(transport, ports_);
                           }} {}

 private:
  Result<host::Devices> choose(const host::Listing& listing, const Poll& poll) override {
    host::Devices chosen = ports_->follow(listing.devices, poll.now);
    if (chosen.empty())
      return not_present("no RoCE port on a physical function, so no pause or PHY counters");
    return chosen;
  }

  std::shared_ptr<PhysicalPorts> ports_ = std::make_shared<PhysicalPorts>();
};

std::unique_ptr<Collector> make(const Environment& environment) {
  return make_collector(environment.host, kernel_transport());
}

std::vector<Metric> metrics() {
  std::vector<Metric> all = table_metrics();
  all.insert(all.end(), {kStatistic, host::kUnreadable});
  return all;
}

}  // namespace

std::unique_ptr<Collector> make_collector(std::shared_ptr<host::Host> host,
                                          std::shared_ptr<const Transport> transport) {
  return std::make_unique<EthtoolCollector>(std::move(host), std::move(transport));
}

constexpr Definition kCollector{
    .name = "ethtool",
    .summary = "pause, buffer, PHY and PCIe counters of RoCE ports",
    .defaults = {.enabled = true, .interval = 60s, .min_interval = 4s},
    .section = Section::kHost,
    .make = make,
    .metrics = metrics,
};

}  // namespace collectors::ethtool
