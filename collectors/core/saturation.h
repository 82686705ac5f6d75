#pragma once

#include "collectors/core/time.h"

namespace collectors {

// Follows a counter that stops at its maximum, where it would look like a healthy flat line.
class Saturation {
 public:
  // Whether to export this reading. A counter seen to reach its maximum stays for five minutes, so that its
  // last rise is counted. One found there goes at once.
  [[nodiscard]] bool admit(bool at_maximum, TimePoint now) {
    if (!at_maximum) {
      shown_until_ = kCounting;
    } else if (shown_until_ == kCounting) {
      shown_until_ = now + std::chrono::minutes{5};
    }
    return now < shown_until_;
  }

 private:
  static constexpr TimePoint kCounting = TimePoint::max();

  TimePoint shown_until_ = kNever;
};

}  // namespace collectors
