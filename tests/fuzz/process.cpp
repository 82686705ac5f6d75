#include "collectors/sources/procfs/process.h"

#include "tests/fakes/fake_host.h"
#include "tests/fuzz/fuzz.h"

using namespace collectors::procfs;

void fuzz(std::string_view input) {
  static const fakes::Tree proc;
  for (const char* file : {"1/stat", "1/status", "1/cmdline", "job/step_0/slurm/cgroup.procs"})
    proc.write(file, std::string{input});
  (void)read_process_of_thread(proc.path(""), 1);
  (void)find_slurm_job_id(proc.path(""), proc.path("job"));

  // A process chooses its own name, which must not shift the fields behind it.
  proc.write("1/stat", "1 (" + std::string{input} + ") S 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 77 0 0\n");
  const auto process = read_process(proc.path(""), 1);
  require(process && process->comm == input && process->start_time == 77);
}
