#include "collectors/ports/adapter.h"

#include <fmt/core.h>

#include "collectors/core/text.h"
#include "collectors/ports/metrics.h"

namespace collectors::ports {
namespace {

// A live update changes it, so the listing's is not to be kept.
std::string firmware_version_of(const host::Device& device) {
  const host::Identity& identity = device.identity();
  const auto text = sysfs::read_text(identity.path + "/fw_ver");
  if (text || !identity.kernel) return text.value_or("");
  netlink::Session session = device.session();
  const auto entry = netlink::find_device(session, identity.kernel->index).value_or(std::nullopt);
  return entry.value_or(*identity.kernel).firmware_version;
}

}  // namespace

Adapter read_adapter(const host::Device& device) {
  const host::Identity& identity = device.identity();
  const auto file = [&](const char* name) { return sysfs::read_text(identity.path + name).value_or(""); };
  Adapter adapter;
  if (identity.kernel && identity.kernel->node_guid) {
    adapter.node_guid = fmt::format("{:#018x}", *identity.kernel->node_guid);
  } else if (std::string groups = file("/node_guid"); !groups.empty()) {
    std::erase(groups, ':');
    adapter.node_guid = "0x" + groups;
  }
  adapter.firmware_version = firmware_version_of(device);
  adapter.board_id = file("/board_id");
  adapter.hca_type = file("/hca_type");

  if (identity.function.pci_address.empty()) return adapter;
  adapter.numa_node = parse_number<std::uint64_t>(file("/device/numa_node"));  // -1 where it is unknown
  if (identity.function.is_made_here) return adapter;
  adapter.pcie = sysfs::read_pcie_link(identity.path + "/device", "current");
  adapter.pcie_maximum = sysfs::read_pcie_link(identity.path + "/device", "max");
  return adapter;
}

void describe(const host::Device& device, const Adapter& adapter, Snapshot& out) {
  const LabelsId labels = device.labels(out);
  out.add(kDeviceInfo,
          out.labels(labels, {{"node_guid", adapter.node_guid},
                              {"firmware_version", adapter.firmware_version},
                              {"board_id", adapter.board_id},
                              {"hca_type", adapter.hca_type},
                              {"pci_addr", device.identity().function.pci_address}}),
          1);
  const auto add = [&](const Metric& metric, std::optional<std::uint64_t> value) {
    if (value) out.add(metric, labels, *value);
  };
  add(kNumaNode, adapter.numa_node);
  add(kPcieWidth, adapter.pcie.lanes);
  add(kPcieSpeed, adapter.pcie.transfers_per_second);
  add(kPcieMaxWidth, adapter.pcie_maximum.lanes);
  add(kPcieMaxSpeed, adapter.pcie_maximum.transfers_per_second);
}

}  // namespace collectors::ports
