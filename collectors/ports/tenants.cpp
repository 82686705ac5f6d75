#include "collectors/ports/tenants.h"

#include <ranges>

#include "collectors/ports/metrics.h"

namespace collectors::ports {
namespace {

// A pod gets its device before its containers start.
constexpr std::chrono::seconds kRetryInterval{5};

// From the last process, since the first is the pod's sandbox, which has no name.
host::Owner find_owner(host::Owners& owners, const std::vector<std::uint32_t>& pids, const Poll& poll) {
  for (const std::uint32_t pid : pids | std::views::reverse) {
    const host::Owner found = owners.of_thread(pid, poll).value_or(host::Identified{}).owner;
    if (!found.pod.empty() || !found.job.empty()) {
      return {.pod_namespace = found.pod_namespace, .pod = found.pod, .job = found.job};
    }
  }
  return {};
}

}  // namespace

void Tenants::describe(const host::Listing& listing, const Poll& poll, Snapshot& out) {
  auto known = std::exchange(tenants_, {});
  for (const auto& device : listing.devices) {
    const auto& space = device->identity().space;
    if (!space) continue;
    Tenant& tenant = tenants_[device] = std::move(known[device]);
    if (tenant.owner == host::Owner{} && poll.now >= tenant.looked_for + kRetryInterval) {
      tenant = {find_owner(*owners_, listing.pids_by_netns.at(space->inode), poll), poll.now};
    }
    out.add(kWorkloadInfo, tenant.owner.labels(out, device->labels(out)), 1);
  }
}

}  // namespace collectors::ports
