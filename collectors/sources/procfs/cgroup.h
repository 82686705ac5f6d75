#pragma once

#include <string>
#include <string_view>

namespace collectors::procfs {

// What a process's cgroups say of it. Slurm inside a pod gives both a container and a job.
struct Placement {
  std::string container_id;  // 64 hex digits
  bool is_in_pod = false;    // may be false in a private cgroup namespace, which hides the start of the path
  std::string job;           // Slurm's job id, or else its SLUID
  std::string sluid_cgroup;  // set where `job` is a SLUID: the job's cgroup, from the hierarchy's root
};

// The text of /proc/PID/cgroup, for v1, v2 or both.
[[nodiscard]] Placement parse_cgroups(std::string_view text);

}  // namespace collectors::procfs
