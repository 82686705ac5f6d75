#include "collectors/ports/carrier.h"

#include <algorithm>

#include "collectors/core/text.h"
#include "collectors/host/netdevs.h"
#include "collectors/ports/metrics.h"

namespace collectors::ports {

void Carrier::read(const host::Device& device, const std::string& netdev, LabelsId labels, TimePoint now,
                   Snapshot& out) {
  if (netdev != named_ || now >= found_ + std::chrono::minutes{1}) {
    named_ = netdev;
    found_ = now;
    find_cables(device);
  }
  for (auto& [name, folder] : cables_) {
    folder.refresh(now);
    if (const auto changes = parse_number<std::uint64_t>(folder.text("carrier_changes", now).value_or(""))) {
      out.add(kStateChanges, out.labels(labels, {{"netdev", name}}), *changes);
    } else if (folder.entries().empty()) {
      found_ = kNever;  // renamed or removed
    }
  }
}

void Carrier::find_cables(const host::Device& device) {
  auto known = std::exchange(cables_, {});
  for (const host::Netdev& netdev : host::find_netdevs(device.identity(), named_)) {
    const auto cable = std::ranges::find(known, netdev.name, &Cable::netdev);
    cables_.push_back(cable != known.end() ? std::move(*cable)
                                           : Cable{netdev.name, device.folder_at(netdev.path)});
  }
}

}  // namespace collectors::ports
