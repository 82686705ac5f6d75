#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>

namespace exporter::http {

// Admits `burst` requests at once, and one more for each `interval` that passes.
class RateLimit {
 public:
  using Clock = std::chrono::steady_clock;

  RateLimit(Clock::duration interval, int burst) : interval_{interval}, burst_{burst} {}

  [[nodiscard]] bool admit(Clock::time_point now) {
    const std::scoped_lock lock{mutex_};
    const Clock::time_point paid_off = std::max(paid_off_, now) + interval_;
    if (paid_off - now > burst_ * interval_) return false;
    paid_off_ = paid_off;
    return true;
  }

 private:
  Clock::duration interval_;
  int burst_;
  std::mutex mutex_;
  Clock::time_point paid_off_;  // when the whole burst is available again
};

}  // namespace exporter::http
