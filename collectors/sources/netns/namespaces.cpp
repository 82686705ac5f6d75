#include "collectors/sources/netns/namespaces.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>
#include <future>

#include "collectors/core/text.h"
#include "collectors/core/unique_fd.h"
#include "collectors/sources/sysfs/files.h"

namespace collectors::netns {
namespace {

constexpr std::uint64_t kFirstPidNamespace = 0xEFFF'FFFC;  // the kernel's PROC_PID_INIT_INO

Result<struct stat> status_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return failed("look at " + path, errno);
  return status;
}

Result<std::uint64_t> inode_of(const std::string& path) {
  return status_of(path).map([](const struct stat& status) { return std::uint64_t{status.st_ino}; });
}

Result<void> enter(const Namespace& space) {
  const UniqueFd file{::open(space.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return failed("open a network namespace", errno);
  if (status.st_ino != space.inode) return failed("open a network namespace", ESTALE);  // a reused pid
  if (::setns(file.get(), CLONE_NEWNET) != 0) return failed("enter a network namespace", errno);
  return {};
}

}  // namespace

std::map<std::uint64_t, Namespace> find_others(const config::Paths& paths) {
  std::vector<std::uint32_t> pids;
  for (const sysfs::Entry& entry : sysfs::entries_of(paths.procfs)) {
    if (const auto pid = parse_number<std::uint32_t>(entry.name)) pids.push_back(*pid);
  }
  std::ranges::sort(pids);  // a pod's first process lives as long as the pod

  std::map<std::uint64_t, Namespace> found;
  const auto note = [&](const std::string& path) -> Namespace* {
    const auto inode = inode_of(path);
    return inode ? &found.try_emplace(*inode, Namespace{*inode, path}).first->second : nullptr;
  };
  for (const std::uint32_t pid : pids) {
    if (Namespace* space = note(fmt::format("{}/{}/ns/net", paths.procfs, pid))) space->pids.push_back(pid);
  }
  const std::string named = paths.rootfs + "/run/netns/";
  for (const sysfs::Entry& entry : sysfs::entries_of(named)) note(named + entry.name);
  found.erase(own().inode);
  return found;
}

Namespace own() {
  const std::string path = "/proc/self/ns/net";
  return {inode_of(path).value_or(0), path};
}

bool is_reachable(const Namespace& space) { return inode_of(space.path) == space.inode; }

std::string find_sysfs(const Namespace& space, const config::Paths& paths) {
  const auto ours = status_of(paths.sysfs);
  for (const std::uint32_t pid : space.pids) {
    std::string path = fmt::format("{}/{}/root/sys", paths.procfs, pid);
    struct statfs system{};
    if (::statfs(path.c_str(), &system) != 0 || system.f_type != SYSFS_MAGIC) continue;
    // Each namespace's sysfs has a device number of its own.
    if (const auto theirs = status_of(path); theirs && (!ours || ours->st_dev != theirs->st_dev)) return path;
  }
  return "";
}

bool is_in_host_pid_namespace() { return inode_of("/proc/self/ns/pid") == kFirstPidNamespace; }

Result<bool> shows_all_processes(const std::string& procfs) {
  return inode_of(procfs + "/1/ns/pid").map([](std::uint64_t inode) { return inode == kFirstPidNamespace; });
}

Result<void> run_inside(const Namespace& space, const std::function<void()>& work) {
  // In a thread that then ends: a worker that failed to come back would read the wrong devices for ever.
  return std::async(std::launch::async, [&] { return enter(space).map(work); }).get();
}

}  // namespace collectors::netns
