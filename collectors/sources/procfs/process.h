#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collectors/sources/procfs/cgroup.h"

namespace collectors::procfs {

struct Process {
  std::uint32_t pid;
  std::uint64_t start_time;  // tells it from a later process with its pid
  std::string comm;
};

// These are empty once the thread or process is gone.
[[nodiscard]] std::optional<Process> read_process(const std::string& procfs, std::uint32_t pid);
[[nodiscard]] std::optional<Process> read_process_of_thread(const std::string& procfs, std::uint32_t thread);
[[nodiscard]] std::optional<Placement> read_placement(const std::string& procfs, std::uint32_t thread);

// A SLUID does not contain the job's id, but the title of the job's slurmstepd does: "slurmstepd: [3385.0]".
[[nodiscard]] std::optional<std::string> find_slurm_job_id(const std::string& procfs,
                                                           const std::string& job_cgroup);

}  // namespace collectors::procfs
