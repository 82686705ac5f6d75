#include "collectors/host/owners.h"

#include <algorithm>

#include "collectors/sources/sysfs/files.h"

namespace collectors::host {

Owner Identified::shown(const config::Settings& settings) const {
  Owner result = owner;
  if (settings.owners.pid_label) result.pid = std::to_string(pid);
  return result;
}

std::optional<Identified> Owners::of_thread(std::uint32_t thread, const Poll& poll) {
  const config::Paths& paths = poll.settings.paths;
  const auto process = procfs::read_process_of_thread(paths.procfs, thread);
  if (!process) return std::nullopt;
  auto placement = procfs::read_placement(paths.procfs, thread);
  if (!placement) placement = procfs::read_placement(paths.procfs, process->pid);

  Identified found{
      .owner = {.comm = first_comm(*process, poll)}, .pid = process->pid, .start_time = process->start_time};
  if (found.owner.comm.empty()) found.owner.comm = Owner::unknown().comm;
  if (!placement) return found;
  found.owner.job = placement->job;
  if (!placement->sluid_cgroup.empty()) {
    const std::string cgroup = paths.sysfs + "/fs/cgroup" + placement->sluid_cgroup;
    found.owner.job = procfs::find_slurm_job_id(paths.procfs, cgroup).value_or(placement->job);
  }
  if (placement->container_id.empty()) return found;
  if (const auto name = name_container(placement->container_id, poll)) {
    found.owner.pod_namespace = name->pod_namespace;
    found.owner.pod = name->pod;
    found.owner.container = name->container;
  } else {
    found.is_final = false;
    found.lacks_pod_name = placement->is_in_pod;
    pod_lookup_errors_ += found.lacks_pod_name ? 1 : 0;
  }
  return found;
}

// A process that renames itself stays one workload.
std::string Owners::first_comm(const procfs::Process& process, const Poll& poll) {
  const std::scoped_lock lock{processes_mutex_};
  if (processes_.size() >= sweep_at_size_) {
    // Reads no file: `stat` waits while its process is in exec, and every device would wait for this lock.
    std::erase_if(processes_, [&](const auto& known) {
      return !sysfs::exists(poll.settings.paths.procfs + '/' + std::to_string(known.first));
    });
    sweep_at_size_ = 2 * processes_.size() + 256;
  }
  procfs::Process& known = processes_.try_emplace(process.pid, process).first->second;
  if (known.start_time != process.start_time) known = process;
  return known.comm;
}

std::optional<procfs::ContainerName> Owners::name_container(const std::string& id, const Poll& poll) {
  const std::scoped_lock lock{names_mutex_};
  const auto find = [&] {
    return std::ranges::find_if(
        names_, [&](const procfs::ContainerName& name) { return id.starts_with(name.id_prefix); });
  };
  if (find() == names_.end() && names_listed_ < poll.now) {
    names_listed_ = poll.now;
    if (auto names = procfs::list_container_names(poll.settings.paths.rootfs + "/var/log/containers"))
      names_ = std::move(*names);
  }
  const auto name = find();
  return name != names_.end() ? std::optional{*name} : std::nullopt;
}

bool has_ended(const Identified& process, const Poll& poll) {
  const auto now = procfs::read_process(poll.settings.paths.procfs, process.pid);
  return !now || now->start_time != process.start_time;
}

void explain_missing_labels(const std::optional<Identified>& owner, Snapshot& out) {
  if (!owner) {
    out.report({Finding::Level::kWarning, "",
                "some RDMA objects have no visible owner: their threads have exited, or are outside this pid "
                "namespace",
                "run in the host's pid namespace (hostPID: true), with a /proc that shows all processes"});
  } else if (owner->lacks_pod_name) {
    out.report({Finding::Level::kWarning, "",
                "some pods have no name in var/log/containers, so their series have only comm",
                "mount the host's /var/log/containers, readable, under --path.rootfs"});
  }
}

}  // namespace collectors::host
