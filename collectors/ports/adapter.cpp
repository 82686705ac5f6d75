#include "collectors/ports/adapter.h"

#include <fmt/core.h>

#include "collectors/core/text.h"
#include "collectors/ports/metrics.h"

namespace collectors::ports {

Adapter read_adapter(const host::Identity& device) {
  const auto file = [&](const char* name) { return sysfs::read_text(device.path + name).value_or(""); };
  Adapter adapter;
  if (device.kernel && device.kernel->node_guid) {
    adapter.node_guid = fmt::format("{:#018x}", *device.kernel->node_guid);
  } else if (std::string groups = file("/node_guid"); !groups.empty()) {
    std::erase(groups, ':');
    adapter.node_guid = "0x" + groups;
  }
  adapter.firmware_version = file("/fw_ver");  // a live update changes it
  if (adapter.firmware_version.empty() && device.kernel)
    adapter.firmware_version = device.kernel->firmware_version;
  adapter.board_id = file("/board_id");
  adapter.hca_type = file("/hca_type");

  if (device.function.pci_address.empty()) return adapter;
  adapter.numa_node = parse_number<std::uint64_t>(file("/device/numa_node"));  // -1 where it is unknown
  if (device.function.is_made_here) {
    const auto siblings = sysfs::list(device.path + "/device/physfn/infiniband");
    if (siblings && !siblings->empty()) adapter.physical_function = siblings->front().name;
  } else {
    adapter.pcie = sysfs::read_pcie_link(device.path + "/device", "current");
    adapter.pcie_maximum = sysfs::read_pcie_link(device.path + "/device", "max");
  }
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
