#pragma once

#include <algorithm>

#include "collectors/core/time.h"

namespace collectors {

// Spaces out the retries of a refused read: on some firmware each refusal writes to the kernel log.
class Backoff {
 public:
  static constexpr std::chrono::milliseconds kSoon{500};

  Backoff() = default;
  explicit Backoff(Clock::duration first_delay) : delay_{first_delay} {}

  [[nodiscard]] bool due(TimePoint now) const { return now >= retry_at_; }

  // What has worked before is probably out for a moment.
  void succeeded() { *this = Backoff{kSoon}; }

  void refused(TimePoint now) {
    retry_at_ = now + delay_;
    delay_ = std::min<Clock::duration>(delay_ * 2, std::chrono::hours{2});
  }

  void retry_now() { retry_at_ = kNever; }

 private:
  TimePoint retry_at_ = kNever;
  Clock::duration delay_ = std::chrono::minutes{30};
};

}  // namespace collectors
