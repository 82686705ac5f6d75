#include "collectors/sources/procfs/process.h"

#include <fmt/core.h>

#include "collectors/core/text.h"
#include "collectors/sources/sysfs/files.h"

namespace collectors::procfs {
namespace {

std::string read_file(const std::string& procfs, std::uint32_t pid, std::string_view name) {
  return sysfs::read_text(fmt::format("{}/{}/{}", procfs, pid, name)).value_or("");
}

// The number that follows `marker` in `text`.
std::optional<std::uint32_t> number_after(std::string_view text, std::string_view marker) {
  const auto found = text.find(marker);
  if (found == std::string_view::npos) return std::nullopt;
  text.remove_prefix(found + marker.size());
  return parse_number<std::uint32_t>(text.substr(0, text.find_first_not_of("0123456789")));
}

}  // namespace

std::optional<Process> read_process(const std::string& procfs, std::uint32_t pid) {
  constexpr std::size_t kStartTimeAfterName = 19;
  // "PID (NAME) STATE ...", where the name can hold anything, brackets too.
  const std::string stat = read_file(procfs, pid, "stat");
  const auto open = stat.find('(');
  const auto close = stat.rfind(')');
  if (close == std::string::npos || open > close) return std::nullopt;
  const auto fields = split(std::string_view{stat}.substr(close + 1), " ");
  if (fields.size() <= kStartTimeAfterName + 1) return std::nullopt;  // the last field may be cut
  const auto start_time = parse_number<std::uint64_t>(fields[kStartTimeAfterName]);
  if (!start_time) return std::nullopt;
  return Process{pid, *start_time, stat.substr(open + 1, close - open - 1)};
}

std::optional<Process> read_process_of_thread(const std::string& procfs, std::uint32_t thread) {
  const auto pid = number_after(read_file(procfs, thread, "status"), "\nTgid:\t");
  return pid ? read_process(procfs, *pid) : std::nullopt;
}

std::optional<Placement> read_placement(const std::string& procfs, std::uint32_t thread) {
  const std::string text = read_file(procfs, thread, "cgroup");
  if (text.empty()) return std::nullopt;
  return parse_cgroups(text);
}

std::optional<std::string> find_slurm_job_id(const std::string& procfs, const std::string& job_cgroup) {
  for (const sysfs::Entry& step : sysfs::entries_of(job_cgroup)) {
    if (!step.name.starts_with("step_")) continue;
    const std::string pids =
        sysfs::read_text(fmt::format("{}/{}/slurm/cgroup.procs", job_cgroup, step.name)).value_or("");
    for (const std::string_view pid : split(pids, "\n")) {
      const std::string title = read_file(procfs, parse_number<std::uint32_t>(pid).value_or(0), "cmdline");
      if (const auto job = number_after(title, "slurmstepd: [")) return std::to_string(*job);
    }
  }
  return std::nullopt;
}

}  // namespace collectors::procfs
