#include "collectors/hw_counters/collector.h"

#include "collectors/host/counter_metrics.h"
#include "collectors/host/per_device.h"
#include "collectors/sources/netlink/counters.h"

namespace collectors::hw_counters {
namespace {

using namespace std::chrono_literals;

constexpr Metric kOptionalEnabled = gauge("rdma_optional_enabled", "device, port, counter",
                                          "Whether an optional counter is on, as read back from the kernel.");

constexpr Metric kDipping =
    gauge("rdma_port_dipping", "device, port, name",
          "1 for a counter that is left out for up to two polls, because it fell and may come back.");

// Turns the readings of one port, or of the device itself, into series.
class Series {
 public:
  void add(const host::DriverReading& reading, const host::Device& device, LabelsId labels, Snapshot& out) {
    if (std::exchange(layout_, reading.layout) != reading.layout) {
      std::vector<host::KernelCounter> names;
      names.reserve(reading.counters.size());
      for (const host::DriverCounter& counter : reading.counters)
        names.push_back({counter.name, counter.is_gauge});
      metrics_ = device.counter_metrics().of(names, host::Scope::kPort);
    }
    if (metrics_.empty() && reading.was_refused)
      host::report_unreadable(out, device.title(), labels, "hw_counters");
    for (std::size_t i = 0; i < metrics_.size(); ++i) {
      const host::DriverCounter& counter = reading.counters[i];
      if (counter.value) out.add(metrics_[i], labels, *counter.value);
      if (!counter.is_readable) host::report_unreadable(out, device.title(), labels, counter.name);
      if (counter.is_readable && !counter.value)
        out.add(kDipping, out.labels(labels, {{"name", counter.name}}), 1);
    }
  }

 private:
  std::uint64_t layout_ = 0;
  std::vector<std::shared_ptr<const OwnedMetric>> metrics_;
};

class Reader final : public host::DeviceReader {
 public:
  explicit Reader(const host::Device& device)
      : device_counters_{device.name(), device.folder("hw_counters"), std::nullopt} {}

  Result<Snapshot> read(host::Device& device, const Poll& poll) override {
    Snapshot out;
    netlink::Session session = device.session();
    device_series_.add(device_counters_.read(session, poll.now), device, device.labels(out), out);
    for (auto& [number, port] : device.ports(poll.now)) {
      PortState& state = ports_[number];
      const LabelsId labels = device.labels(out, port);
      state.series.add(port.driver_counters.read(session, poll.now), device, labels, out);
      if (port.address && state.may_have_optional) {
        const auto optional = netlink::list_optional_counters(session, *port.address);
        if (!optional) continue;
        state.may_have_optional = !optional->empty();
        for (const netlink::OptionalCounter& counter : *optional) {
          out.add(kOptionalEnabled, out.labels(labels, {{"counter", counter.name}}), counter.enabled);
        }
      }
    }
    return out;
  }

 private:
  struct PortState {
    Series series;
    bool may_have_optional = true;
  };

  host::DriverCounters device_counters_;
  Series device_series_;
  std::map<std::uint32_t, PortState> ports_;
};

std::unique_ptr<Collector> make(const Environment& environment) {
  return std::make_unique<host::PerDeviceCollector>(
      environment.host, host::PerDeviceCollector::Needs::kAnyDevice,
      [](const host::Device& device) { return std::make_shared<Reader>(device); });
}

std::vector<Metric> metrics() {
  return {counter("rdma_<name>_total", "device, port",
                  "Every driver counter and enabled optional counter. Those of a whole device have no port."),
          gauge("rdma_<name>", "device, port", "Driver values that can fall, such as bnxt_re's active_qps."),
          kOptionalEnabled, kDipping, host::kUnreadable};
}

}  // namespace

constexpr Definition kCollector{
    .name = "hw_counters",
    .summary = "driver and optional counters",
    .defaults = {.enabled = true, .interval = 30s, .min_interval = 1s},
    .section = Section::kHost,
    .make = make,
    .metrics = metrics,
};

}  // namespace collectors::hw_counters
