#include "collectors/ports/adapter.h"

#include <fmt/core.h>

#include "config/settings.h"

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
  adapter.firmware_version = device.kernel ? device.kernel->firmware_version : file("/fw_ver");
  adapter.board_id = file("/board_id");
  adapter.hca_type = file("/hca_type");

  const std::string parent = sysfs::link_name(device.path + "/device");
  if (config::matches({"????*:??:??.?"}, parent)) adapter.pci_address = parent;
  adapter.is_virtual_function = !sysfs::link_name(device.path + "/device/physfn").empty();
  if (adapter.is_virtual_function) {
    const auto siblings = sysfs::list(device.path + "/device/physfn/infiniband");
    if (siblings && !siblings->empty()) adapter.physical_function = siblings->front().name;
  }
  return adapter;
}

}  // namespace collectors::ports
