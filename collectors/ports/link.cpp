#include "collectors/ports/link.h"

#include <array>

#include "collectors/host/counter_metrics.h"
#include "collectors/ports/metrics.h"
#include "collectors/sources/sysfs/port_values.h"

namespace collectors::ports {
namespace {

constexpr std::uint8_t kDown = 1;
constexpr std::array kStateNames{"NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"};
constexpr std::array kPhysicalStateNames{"",
                                         "SLEEP",
                                         "POLLING",
                                         "DISABLED",
                                         "PORT_CONFIGURATION_TRAINING",
                                         "LINK_UP",
                                         "LINK_ERROR_RECOVERY",
                                         "PHY_TEST"};

std::string_view name_of(std::optional<std::uint8_t> state, std::span<const char* const> names) {
  return state && *state < names.size() ? names[*state] : "";
}

// For where sysfs is hidden.
std::string_view link_layer_of(std::string_view protocol) {
  if (protocol == "roce" || protocol == "iw") return "Ethernet";
  return protocol == "ib" || protocol == "opa" ? "InfiniBand" : "";
}

}  // namespace

bool is_ethernet(const netlink::DeviceEntry& device) { return link_layer_of(device.protocol) == "Ethernet"; }

void Link::read(const host::Device& device, netlink::Session& session, TimePoint now, Snapshot& out) {
  if (folder_.refresh(now) || link_layer_.empty()) {
    const auto& kernel = device.identity().kernel;
    link_layer_ = folder_.text("link_layer", now).value_or(kernel ? link_layer_of(kernel->protocol) : "");
  }
  follow_state(device, session, now);

  const LabelsId labels = device.labels(out, port_);
  if (entry_.state) {
    out.add(kState, labels, *entry_.state);
  } else if (has_lost_netdev_) {
    out.add(host::kUnreadable, out.labels(labels, {{"name", "state"}}), 1);
  } else {
    host::report_unreadable(out, device.title(), labels, "state");
  }
  if (entry_.physical_state) out.add(kPhysicalState, labels, *entry_.physical_state);
  if (link_layer_ == "Ethernet") carrier_.read(device, entry_.netdev, labels, now, out);

  // For a port that is down the kernel makes up a rate: 40 Gb/s on mlx5's Ethernet ports.
  const bool has_rate = entry_.state != kDown;
  const auto rate_text = has_rate ? folder_.text("rate", now).value_or("") : "";
  const auto rate = sysfs::parse_rate(rate_text);
  const auto lanes = rate ? rate->lanes : std::nullopt;
  if (rate) {
    out.add(kRate, labels, rate->bytes_per_second);
  } else if (has_rate && folder_.find("rate")) {
    out.add(host::kUnreadable, out.labels(labels, {{"name", "rate"}}), 1);
  }
  if (lanes) out.add(kWidth, labels, *lanes);

  out.add(kPortInfo,
          out.labels(labels, {{"netdev", entry_.netdev},
                              {"link_layer", link_layer_},
                              {"state", name_of(entry_.state, kStateNames)},
                              {"phys_state", name_of(entry_.physical_state, kPhysicalStateNames)},
                              {"link_width", lanes ? std::to_string(*lanes) + 'X' : ""},
                              {"link_speed", rate_text},
                              {"pci_addr", device.identity().function.pci_address},
                              {"is_vf", device.identity().function.is_virtual ? "true" : "false"},
                              {"pf_device", physical_function(device.identity(), now)}}),
          1);
}

void Link::follow_state(const host::Device& device, netlink::Session& session, TimePoint now) {
  const netlink::PortEntry before = std::exchange(entry_, {});
  if (state_backoff_.due(now)) {
    if (!before.state) folder_.retry_refused();
    entry_ = query(device, session, now);
    entry_.state || entry_.physical_state ? state_backoff_.succeeded() : state_backoff_.refused(now);
  }
  const bool differs = entry_.state != before.state || entry_.physical_state != before.physical_state;
  if (!std::exchange(has_read_, true) || !differs) return;
  has_changed_ = true;
  folder_.retry_refused();
}

// Each file is a query of its own to the driver, where netlink needs one for all.
netlink::PortEntry Link::query(const host::Device& device, netlink::Session& session, TimePoint now) {
  if (const auto& kernel = device.identity().kernel) {
    auto entry = netlink::query_port(session, {kernel->index, port_});
    has_lost_netdev_ = !entry && entry.error().is(std::errc::no_such_device);
    if (entry) return std::move(*entry);
  }
  const bool has_netdevs = link_layer_ == "Ethernet" && folder_.find("gid_attrs");
  if (has_netdevs) netdevs_.refresh(now);
  return {.state = sysfs::parse_state(folder_.text("state", now).value_or("")),
          .physical_state = sysfs::parse_state(folder_.text("phys_state", now).value_or("")),
          .netdev = std::string{netdevs_.text("0", now).value_or("")}};
}

const std::string& Link::physical_function(const host::Identity& device, TimePoint now) {
  if (device.function.is_made_here && now >= physical_function_found_ + std::chrono::minutes{1}) {
    physical_function_found_ = now;
    const auto siblings = sysfs::list(device.path + "/device/physfn/infiniband");
    physical_function_ = siblings && !siblings->empty() ? siblings->front().name : "";
  }
  return physical_function_;
}

}  // namespace collectors::ports
