#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "collectors/core/collector.h"
#include "collectors/host/owner.h"
#include "collectors/sources/procfs/container_names.h"
#include "collectors/sources/procfs/process.h"

namespace collectors::host {

struct Identified {
  Owner owner;
  std::uint32_t pid = 0;
  std::uint64_t start_time = 0;  // tells the process from a later one with its pid
  bool lacks_pod_name = false;   // it is in a pod
  bool is_final =
      true;  // else ask again at the next poll: the kubelet links a log after the container starts

  [[nodiscard]] Owner shown(const config::Settings& settings) const;
};

inline constexpr Metric kPodLookupErrors = counter(
    "rdma_pod_lookup_errors_total", "", "Times a process in a pod could not be given its pod's name.");

// Names the workload of a thread, from files alone. Shared by all collectors and threads, so that they agree.
class Owners {
 public:
  // Empty if the thread is gone. Callers keep the answer for as long as the thread's objects live.
  [[nodiscard]] std::optional<Identified> of_thread(std::uint32_t thread, const Poll& poll);
  [[nodiscard]] std::uint64_t pod_lookup_errors() const { return pod_lookup_errors_; }

 private:
  using Names = std::vector<procfs::ContainerName>;

  [[nodiscard]] std::string first_comm(const procfs::Process& process, const Poll& poll);
  [[nodiscard]] std::optional<procfs::ContainerName> name_container(const std::string& id, const Poll& poll);

  std::mutex processes_mutex_;
  std::map<std::uint32_t, procfs::Process> processes_;
  std::size_t sweep_at_size_ = 0;
  std::mutex names_mutex_;
  Names names_;
  TimePoint names_listed_ = kNever;
  std::atomic<std::uint64_t> pod_lookup_errors_ = 0;
};

[[nodiscard]] bool has_ended(const Identified& process, const Poll& poll);

// Says why `owner` lacks labels, if it does.
void explain_missing_labels(const std::optional<Identified>& owner, Snapshot& out);

}  // namespace collectors::host
