#include "collectors/ethtool/collector.h"

#include <algorithm>
#include <atomic>

#include "collectors/ethtool/interface.h"
#include "collectors/ethtool/metrics.h"
#include "collectors/host/counter_metrics.h"
#include "collectors/host/host.h"

namespace collectors::ethtool {
namespace {

using namespace std::chrono_literals;

// One device's interfaces. It is a lane apart from the device's, so that a call that blocks holds up no RDMA
// read.
class Reader {
 public:
  Result<Snapshot> read(const Transport& transport, const Adapter& adapter, const Poll& poll) {
    std::erase_if(interfaces_, [&](const auto& known) {
      return std::ranges::count(adapter.ports, known.first, &PhysicalPort::netdev) == 0;
    });
    Snapshot out;
    const auto read_all = [&] {
      for (const PhysicalPort& port : adapter.ports) {
        if (!interfaces_[port.netdev].read(transport, *adapter.device, port, poll, out)) has_lost_one_ = true;
      }
    };
    if (const auto& space = adapter.device->identity().space) {
      return netns::run_inside(*space, read_all).map([&] { return std::move(out); });
    }
    read_all();
    return out;
  }

  // Since the last call. Any thread may ask.
  [[nodiscard]] bool has_lost_an_interface() { return has_lost_one_.exchange(false); }

 private:
  std::map<std::string, Interface> interfaces_;
  std::atomic<bool> has_lost_one_ = false;
};

class EthtoolCollector final : public Collector {
 public:
  EthtoolCollector(std::shared_ptr<host::Host> host, std::shared_ptr<const Transport> transport)
      : host_{std::move(host)}, transport_{std::move(transport)} {}

  Result<std::vector<Part>> plan(const Poll& poll) override {
    const auto listing = host_->list(poll);
    if (!listing) return tl::unexpected{listing.error()};
    follow((*listing)->devices, poll.now);

    std::vector<Part> parts;
    auto known = std::exchange(readers_, {});
    for (const Adapter& adapter : adapters_) {
      std::shared_ptr<Reader>& reader = known[adapter.device];
      if (!reader) reader = std::make_shared<Reader>();
      readers_.emplace(adapter.device, reader);
      parts.push_back(
          {adapter.device->title(), reader.get(), [transport = transport_, reader, adapter](const Poll& p) {
             return reader->read(*transport, adapter, p);
           }});
    }
    if (devices_.empty()) return host::no_devices();
    if (parts.empty()) return not_present("no RoCE port on a physical function, so no pause or PHY counters");
    return parts;
  }

 private:
  // A new device's interface may come a little after it, so searches start close together and thin out.
  void follow(const std::vector<std::shared_ptr<host::Device>>& devices, TimePoint now) {
    bool is_due = now >= searched_ + std::min<Clock::duration>(searched_ - devices_changed_, 1min);
    for (const auto& [device, reader] : readers_) is_due = reader->has_lost_an_interface() || is_due;
    if (devices != devices_) {
      devices_ = devices;
      devices_changed_ = now;
    } else if (!is_due) {
      return;
    }
    searched_ = now;
    adapters_ = find_physical_ports(devices_);
  }

  std::shared_ptr<host::Host> host_;
  std::shared_ptr<const Transport> transport_;
  std::vector<std::shared_ptr<host::Device>> devices_;
  TimePoint devices_changed_ = kNever;
  TimePoint searched_ = kNever;
  std::vector<Adapter> adapters_;
  std::map<std::shared_ptr<const host::Device>, std::shared_ptr<Reader>> readers_;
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
