#include "collectors/ports/collector.h"

#include "collectors/host/counter_metrics.h"
#include "collectors/host/per_device.h"
#include "collectors/ports/adapter.h"
#include "collectors/ports/link.h"
#include "collectors/ports/metrics.h"
#include "collectors/ports/port_counters.h"
#include "collectors/ports/presence.h"
#include "collectors/ports/tenants.h"

namespace collectors::ports {
namespace {

using namespace std::chrono_literals;

// Most Ethernet drivers take rtnl to answer for a port, but not for its counters, which need not wait with
// it.
struct EthernetLinks final : host::DeviceReader {
  [[nodiscard]] const void* lane(const host::Device& /*device*/) const override { return this; }

  Result<Snapshot> read(host::Device& device, const Poll& poll) override {
    Snapshot out;
    netlink::Session session = device.session();
    for (const std::shared_ptr<Link>& link : links) link->read(device, session, poll.now, out);
    return out;
  }

  std::vector<std::shared_ptr<Link>> links;
};

class Reader final : public host::DeviceReader {
 public:
  explicit Reader(const host::Device& device) {
    const auto& kernel = device.identity().kernel;
    if (!kernel || !is_ethernet(*kernel)) return;
    ethernet_ = std::make_shared<EthernetLinks>();
    for (const std::uint32_t number : kernel->ports)
      ethernet_->links.push_back(state_of(device, number).link);
  }

  [[nodiscard]] std::shared_ptr<DeviceReader> partner() const override { return ethernet_; }

  Result<Snapshot> read(host::Device& device, const Poll& poll) override {
    Snapshot out;
    describe_adapter(device, poll.now, out);
    netlink::Session session = device.session();
    const bool was_reloaded =
        std::exchange(generation_, poll.settings.generation) != poll.settings.generation;
    for (auto& [number, port] : device.ports(poll.now)) {
      PortState& state = state_of(device, number);
      if (!ethernet_) state.link->read(device, session, poll.now, out);
      if (state.link->has_changed() || was_reloaded) {
        state.counters.retry_refused();
        port.driver_counters.retry_refused();
      }
      state.counters.read(device, port, session, poll.now, out);
      if (!state.counters.has_standard_counters()) explain_missing_counters(device, port, poll.now, out);
    }
    return out;
  }

 private:
  struct PortState {
    PortState(const host::Device& device, std::uint32_t port)
        : link{std::make_shared<Link>(device, port)}, counters{device, port} {}
    std::shared_ptr<Link> link;
    PortCounters counters;
  };

  PortState& state_of(const host::Device& device, std::uint32_t port) {
    return ports_.try_emplace(port, device, port).first->second;
  }

  void describe_adapter(const host::Device& device, TimePoint now, Snapshot& out) {
    if (now >= adapter_read_ + 1min) {
      adapter_ = read_adapter(device);
      adapter_read_ = now;
    }
    describe(device, adapter_, out);
  }

  // Many drivers have no counters/. But a port that lacks hw_counters/ too, though it has counters, is being
  // seen through a sysfs of another network namespace.
  void explain_missing_counters(const host::Device& device, const host::Port& port, TimePoint now,
                                Snapshot& out) {
    const bool has_driver_counters = !port.driver_counters.last().counters.empty();
    const bool should_have_some = has_driver_counters || device.name().starts_with("mlx");
    if (!should_have_some || shows_counters_) return;
    sysfs::Folder folder = device.port_folder(port.number, "");
    folder.refresh(now);
    shows_counters_ = folder.find("hw_counters").has_value();
    if (shows_counters_) return;
    if (device.identity().space) {
      out.report({Finding::Level::kNote, device.title(),
                  "no process in its namespace has a sysfs of its own, so the standard counters are missing",
                  ""});
      return;
    }
    out.report({Finding::Level::kWarning, device.name(),
                "sysfs has no counters/ or hw_counters/, as when it is mounted outside the host's network "
                "namespace; the standard counters are missing",
                "run in the host's network namespace (hostNetwork: true), with the host's /sys"});
  }

  Adapter adapter_;
  TimePoint adapter_read_ = kNever;
  bool shows_counters_ = false;
  std::uint64_t generation_ = 0;
  std::map<std::uint32_t, PortState> ports_;
  std::shared_ptr<EthernetLinks> ethernet_;
};

class PortsCollector final : public host::PerDeviceCollector {
 public:
  explicit PortsCollector(const Environment& environment)
      : PerDeviceCollector{environment.host, Needs::kAnyDevice,
                           [](const host::Device& device) { return std::make_shared<Reader>(device); }},
        tenants_{environment.owners} {}

 private:
  void describe_host(const host::Listing& listing, const Poll& poll, Snapshot& out) override {
    out.add(kDevices, LabelsId::kNone, listing.devices.size());
    presence_.describe(listing, poll.settings.devices, out);
    tenants_.describe(listing, poll, out);
    if (listing.is_exclusive) {
      out.add(kExclusive, LabelsId::kNone, *listing.is_exclusive);
      out.add(kBlind, LabelsId::kNone, listing.is_blind);
    }
  }

  Presence presence_;
  Tenants tenants_;
};

std::unique_ptr<Collector> make(const Environment& environment) {
  return std::make_unique<PortsCollector>(environment);
}

std::vector<Metric> metrics() {
  return {counter("rdma_<name>_total", "device, port", "Every standard counter, in its own unit."),
          kReceivedBytes,
          kTransmittedBytes,
          kSaturated,
          host::kUnreadable,
          kState,
          kPhysicalState,
          kStateChanges,
          kRate,
          kWidth,
          kPortInfo,
          kDeviceInfo,
          kPresent,
          kNumaNode,
          kPcieWidth,
          kPcieMaxWidth,
          kPcieSpeed,
          kPcieMaxSpeed,
          kWorkloadInfo,
          kExclusive,
          kBlind,
          kDevices};
}

}  // namespace

constexpr Definition kCollector{
    .name = "ports",
    .summary = "devices, port state and rate, PCIe, and the standard counters",
    .defaults = {.enabled = true, .interval = 30s, .min_interval = 1s},
    .section = Section::kHost,
    .make = make,
    .metrics = metrics,
};

}  // namespace collectors::ports
