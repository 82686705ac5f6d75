#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "collectors/core/result.h"
#include "config/settings.h"

// Network namespaces. Nothing here keeps one open: that would keep a deleted pod's devices from the host.
namespace collectors::netns {

struct Namespace {
  std::uint64_t inode = 0;
  std::string path;                   // a file that stands for it
  std::vector<std::uint32_t> pids{};  // in rising order; none if only a mount holds it
};

// Every namespace but this process's that a process is in, or that has a name in run/netns. By inode.
[[nodiscard]] std::map<std::uint64_t, Namespace> find_others(const config::Paths& paths);
[[nodiscard]] Namespace own();

// False once the process or the mount behind `path` is gone.
[[nodiscard]] bool is_reachable(const Namespace& space);
// The sysfs that was mounted inside `space`, which alone shows its devices; empty if there is none.
[[nodiscard]] std::string find_sysfs(const Namespace& space, const config::Paths& paths);
[[nodiscard]] bool is_in_host_pid_namespace();
// Whether `procfs` shows the whole host's processes. Fails without CAP_SYS_PTRACE.
[[nodiscard]] Result<bool> shows_all_processes(const std::string& procfs);

// Sockets that `work` opens belong to `space`, whichever thread uses them later. Needs CAP_SYS_ADMIN.
[[nodiscard]] Result<void> run_inside(const Namespace& space, const std::function<void()>& work);

}  // namespace collectors::netns
