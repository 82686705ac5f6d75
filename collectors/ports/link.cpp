#include "collectors/ports/link.h"

#include <array>

#include "collectors/host/counter_metrics.h"
#include "collectors/ports/metrics.h"
#include "collectors/sources/sysfs/port_values.h"

namespace collectors::ports {
namespace {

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

bool Link::read(const host::Device& device, const host::Port& port, const Adapter& adapter,
                netlink::Session& session, TimePoint now, Snapshot& out) {
  if (folder_.refresh(now) || link_layer_.empty()) {
    const auto& kernel = device.identity().kernel;
    link_layer_ = folder_.text("link_layer", now).value_or(kernel ? link_layer_of(kernel->protocol) : "");
  }
  netlink::PortEntry entry;
  if (state_backoff_.due(now)) {
    if (last_ && !last_->state) folder_.retry_refused();
    entry = query(port, session, now);
    entry.state || entry.physical_state ? state_backoff_.succeeded() : state_backoff_.refused(now);
  }
  const bool changed =
      last_ && (entry.state != last_->state || entry.physical_state != last_->physical_state);
  last_ = entry;
  if (changed) folder_.retry_refused();  // `rate` is refused while there is no cable

  const LabelsId labels = device.labels(out, port);
  if (entry.state) {
    out.add(kState, labels, *entry.state);
  } else {
    host::report_unreadable(out, device.title(), labels, "state");
  }
  if (entry.physical_state) out.add(kPhysicalState, labels, *entry.physical_state);
  if (link_layer_ == "Ethernet") carrier_.read(device, entry.netdev, labels, now, out);

  const auto rate_text = folder_.text("rate", now).value_or("");
  const auto rate = sysfs::parse_rate(rate_text);
  const auto lanes = rate ? rate->lanes : std::nullopt;
  if (rate) {
    out.add(kRate, labels, rate->bytes_per_second);
  } else if (folder_.find("rate")) {
    out.add(host::kUnreadable, out.labels(labels, {{"name", "rate"}}), 1);
  }
  if (lanes) out.add(kWidth, labels, *lanes);

  out.add(kPortInfo,
          out.labels(labels, {{"netdev", entry.netdev},
                              {"link_layer", link_layer_},
                              {"state", name_of(entry.state, kStateNames)},
                              {"phys_state", name_of(entry.physical_state, kPhysicalStateNames)},
                              {"link_width", lanes ? std::to_string(*lanes) + 'X' : ""},
                              {"link_speed", rate_text},
                              {"pci_addr", device.identity().function.pci_address},
                              {"is_vf", device.identity().function.is_virtual ? "true" : "false"},
                              {"pf_device", adapter.physical_function}}),
          1);
  return changed;
}

// Each file is a query of its own to the driver, where netlink needs one for all.
netlink::PortEntry Link::query(const host::Port& port, netlink::Session& session, TimePoint now) {
  if (port.address) {
    if (auto entry = netlink::query_port(session, *port.address)) return std::move(*entry);
  }
  const bool has_netdevs = link_layer_ == "Ethernet" && folder_.find("gid_attrs");
  if (has_netdevs) netdevs_.refresh(now);
  return {.state = sysfs::parse_state(folder_.text("state", now).value_or("")),
          .physical_state = sysfs::parse_state(folder_.text("phys_state", now).value_or("")),
          .netdev = std::string{netdevs_.text("0", now).value_or("")}};
}

}  // namespace collectors::ports
