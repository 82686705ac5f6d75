#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/unique_fd.h"
#include "exporter/registry/report.h"

namespace exporter {

[[nodiscard]] std::string_view version();

// What the exporter says of itself. Any thread may call it.
class OwnMetrics {
 public:
  OwnMetrics();

  [[nodiscard]] static std::vector<collectors::Metric> reference();
  // The collectors' health and the build.
  [[nodiscard]] std::string health(const Report& report) const;
  // The same, with what only a daemon has.
  [[nodiscard]] std::string all(const Report& report);

  // A reload reads both configurations; the web's also follows its files by itself.
  void record_reload(bool succeeded) { reload_succeeded_ = web_change_succeeded_ = succeeded; }
  void record_web_change(bool succeeded) { web_change_succeeded_ = succeeded; }

 private:
  [[nodiscard]] std::size_t open_descriptors();

  std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  collectors::UniqueFd memory_file_;
  std::atomic<bool> reload_succeeded_ = true;
  std::atomic<bool> web_change_succeeded_ = true;
  std::mutex mutex_;
  collectors::TimePoint descriptors_counted_ = collectors::kNever;
  std::size_t descriptors_ = 0;
};

}  // namespace exporter
