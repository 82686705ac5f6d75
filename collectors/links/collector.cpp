#include "collectors/links/collector.h"

#include <fmt/format.h>

#include <algorithm>

#include "collectors/host/per_device.h"
#include "collectors/links/attempt.h"
#include "collectors/sources/netlink/device_events.h"

namespace collectors::links {
namespace {

using namespace std::chrono_literals;

constexpr Metric kApplied =
    gauge("rdma_link_setting_applied", "device, port, setting",
          "Whether what `links` asks for (auto_mode, optional_counters) is in force, as read back.");
constexpr Metric kUnmatched =
    gauge("rdma_link_rules_unmatched", "", "Rules under `links` that match no port.");

class Reader final : public host::DeviceReader {
 public:
  Result<Snapshot> read(host::Device& device, const Poll& poll) override {
    if (std::exchange(generation_, poll.settings.generation) != poll.settings.generation) attempts_.clear();
    Snapshot out;
    netlink::Session session = device.session();
    for (const auto& [number, port] : device.ports(poll.now)) {
      const auto rule =
          std::ranges::find_if(poll.settings.links, [&, n = number](const config::LinkRule& candidate) {
            return candidate.applies_to(device.name(), n);
          });
      if (rule == poll.settings.links.end() || !port.address) continue;
      for (const auto& setting : settings_of(*rule, session, *port.address)) {
        const bool applied =
            attempts_[{number, setting->name()}].pursue(*setting, device.link_name(port), poll, out);
        out.add(kApplied, out.labels(device.labels(out, port), {{"setting", setting->name()}}), applied);
      }
    }
    return out;
  }

 private:
  std::uint64_t generation_ = 0;
  std::map<std::pair<std::uint32_t, std::string_view>, Attempt> attempts_;  // by port and setting
};

bool matches_a_port(const config::LinkRule& rule, const host::Listing& listing) {
  return std::ranges::any_of(listing.devices, [&](const auto& device) {
    const auto& kernel = device->identity().kernel;
    return kernel && std::ranges::any_of(kernel->ports, [&](std::uint32_t port) {
             return rule.applies_to(device->name(), port);
           });
  });
}

class LinksCollector final : public host::PerDeviceCollector {
 public:
  explicit LinksCollector(const Environment& environment)
      : PerDeviceCollector{environment.host, Needs::kNetlink,
                           [](const host::Device&) { return std::make_shared<Reader>(); }},
        events_{environment.wake} {}

 private:
  void describe_host(const host::Listing& listing, const Poll& poll, Snapshot& out) override {
    int unmatched = 0;
    for (const config::LinkRule& rule : poll.settings.links) {
      if (matches_a_port(rule, listing)) continue;
      ++unmatched;
      out.report({Finding::Level::kError, "",
                  fmt::format("links: {} matches no port", fmt::join(rule.match, ", ")),
                  "write it as DEVICE or DEVICE/PORT, with the names that `rdma link` shows"});
    }
    out.add(kUnmatched, LabelsId::kNone, unmatched);
  }

  // A QP that is made before auto mode is on is never counted, so a new device cannot wait for the next poll.
  netlink::DeviceEvents events_;
};

}  // namespace

constexpr Definition kCollector{
    .name = "links",
    .summary =
        "whether the settings under `links` are in force; it applies them, and runs when there are any",
    .defaults = {.enabled = false, .interval = 5s, .min_interval = 1s},
    .section = Section::kHost,
    .make = [](const Environment& environment) -> std::unique_ptr<Collector> {
      return std::make_unique<LinksCollector>(environment);
    },
    .metrics = [] { return std::vector{kApplied, kUnmatched}; },
    .is_needed = [](const config::Settings& settings) { return !settings.links.empty(); },
};

}  // namespace collectors::links
