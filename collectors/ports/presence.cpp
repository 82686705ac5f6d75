#include "collectors/ports/presence.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/ports/metrics.h"

namespace collectors::ports {
namespace {

constexpr int kMissesOfAVanishedAdapter = 3;

bool has_bond_member(const std::string& function_path) {
  const auto netdevs = sysfs::list(function_path + "/net");
  return netdevs && std::ranges::any_of(*netdevs, [&](const sysfs::Entry& netdev) {
           return sysfs::exists(fmt::format("{}/net/{}/master/bonding", function_path, netdev.name));
         });
}

}  // namespace

void Presence::describe(const host::Listing& listing, const config::Devices& selection, Snapshot& out) {
  for (auto& [address, adapter] : seen_) adapter.is_listed = false;
  for (const auto& device : listing.devices) {
    const host::Identity& identity = device->identity();
    if (identity.function.pci_address.empty() || identity.function.is_made_here) continue;
    Seen& adapter = seen_[identity.function.pci_address];
    if (adapter.is_listed) continue;  // a function can have several devices
    if (adapter.function_path.empty() && !identity.space)
      adapter.function_path = sysfs::real_path(identity.path + "/device");
    adapter.device = identity.name;
    adapter.is_listed = true;
  }

  for (auto entry = seen_.begin(); entry != seen_.end();) {
    auto& [address, adapter] = *entry;
    const auto whereabouts = adapter.is_listed ? Whereabouts::kThere : look_for(address, listing, selection);
    if (whereabouts == Whereabouts::kNoLongerWatched) {
      entry = seen_.erase(entry);
      continue;
    }
    adapter.misses =
        whereabouts == Whereabouts::kThere ? 0 : std::min(adapter.misses + 1, kMissesOfAVanishedAdapter);
    const bool has_vanished = adapter.misses == kMissesOfAVanishedAdapter;
    out.add(kPresent, out.labels({{"device", adapter.device}, {"pci_addr", address}}), !has_vanished);
    if (has_vanished) {
      out.report(
          {Finding::Level::kWarning, adapter.device, fmt::format("the adapter at {} has vanished", address),
           fmt::format("see `lspci -s {}` and the kernel log; if it was removed on purpose, restart the "
                       "exporter",
                       address)});
    }
    ++entry;
  }
}

Presence::Whereabouts Presence::look_for(const std::string& pci_address, const host::Listing& listing,
                                         const config::Devices& selection) const {
  const Seen& adapter = seen_.at(pci_address);
  const bool was_only_in_a_pod = adapter.function_path.empty();
  if (was_only_in_a_pod || !selection.selects(adapter.device)) return Whereabouts::kNoLongerWatched;

  // The kernel removes this folder with the function's last device, and hides those of other namespaces in
  // it.
  const auto devices = sysfs::list(adapter.function_path + "/infiniband");
  if (devices && !devices->empty()) {
    return selection.selects(devices->front().name) ? Whereabouts::kThere : Whereabouts::kNoLongerWatched;
  }
  if (devices && listing.is_exclusive == true) return Whereabouts::kThere;

  // Bonding a card's ports leaves one RDMA device for them all.
  const bool card_is_listed = std::ranges::any_of(seen_, [&](const auto& other) {
    return other.second.is_listed && sysfs::share_a_card(other.first, pci_address);
  });
  if (card_is_listed && has_bond_member(adapter.function_path)) return Whereabouts::kNoLongerWatched;
  return Whereabouts::kGone;
}

}  // namespace collectors::ports
