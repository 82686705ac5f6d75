#include "collectors/qp_counters/collector.h"

#include <fmt/core.h>

#include "collectors/host/per_device.h"
#include "collectors/qp_counters/metrics.h"
#include "collectors/qp_counters/port_reader.h"
#include "collectors/sources/netlink/resources.h"

namespace collectors::qp_counters {
namespace {

using namespace std::chrono_literals;

class Reader final : public host::DeviceReader {
 public:
  explicit Reader(std::shared_ptr<host::Owners> owners) : owners_{std::move(owners)} {}

  Result<Snapshot> read(host::Device& device, const Poll& poll) override {
    Snapshot out;
    netlink::Session session = device.session();
    for (auto& [number, port] : device.ports(poll.now)) {
      if (!port.address) continue;
      PortReader& reader =
          ports_.try_emplace(number, device, *port.address, *owners_, poll.purpose).first->second;
      const auto done = reader.read(port, session, poll, out);
      if (!done && !has_worked_ && done.error().is(std::errc::invalid_argument)) {
        return not_present("the kernel refuses to list per-QP counters, which need Linux 5.3");
      }
      if (!done) return failed("cannot read the counter sets: " + done.error().message);
      has_worked_ = true;
    }
    if (poll.purpose == Purpose::kOnce) look_for_unbound_qps(device, session, poll, out);
    return out;
  }

 private:
  // For a diagnosis only: it takes a dump, and QPs that are being set up would make it flicker.
  void look_for_unbound_qps(const host::Device& device, netlink::Session& session, const Poll& poll,
                            Snapshot& out) {
    std::uint64_t bound = 0;
    bool any_auto = false;
    for (auto& [number, port] : ports_) {
      bound += port.bound_qps();
      any_auto = any_auto || port.binds_automatically();
    }
    const auto& kernel = device.identity().kernel;
    if (!any_auto || !kernel) return;
    const auto summary = netlink::read_resource_summary(session, kernel->index);
    if (!summary || count_of(*summary, netlink::kCq) > poll.settings.resources.max_objects) return;
    std::uint64_t queues = 0;
    for (const netlink::Object& cq : netlink::list_objects(session, kernel->index, netlink::kCq)
                                         .value_or(std::vector<netlink::Object>{})) {
      queues += cq.is_kernel ? 0 : cq.uses;
    }
    if (queues / 2 <= bound) return;
    out.report(
        {Finding::Level::kWarning, device.name(),
         fmt::format(
             "about {} user QPs are in no readable counter set: they were running before auto mode was on, "
             "or the sets ran out",
             queues / 2 - bound),
         "restart their jobs, and start the exporter before jobs"});
  }

  std::shared_ptr<host::Owners> owners_;
  std::map<std::uint32_t, PortReader> ports_;
  bool has_worked_ = false;
};

std::unique_ptr<Collector> make(const Environment& environment) {
  return std::make_unique<host::PerDeviceCollector>(
      environment.host, host::PerDeviceCollector::Needs::kNetlink,
      [owners = environment.owners](const host::Device&) { return std::make_shared<Reader>(owners); });
}

std::vector<Metric> metrics() {
  return {counter("rdma_qp_<name>_total", "device, port, qp_type, OWNER",
                  "The driver's counters by workload, since the exporter started. Part of the port's: never "
                  "add the two."),
          kBindMode, kAutoMask, kSets, kUnreadableSets};
}

}  // namespace

constexpr Definition kCollector{
    .name = "qp_counters",
    .summary = "per-QP counter sets, by pod and job",
    .defaults = {.enabled = true, .interval = 5s, .min_interval = 1s},
    .section = Section::kHost,
    .make = make,
    .metrics = metrics,
};

}  // namespace collectors::qp_counters
