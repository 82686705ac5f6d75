#pragma once

#include <algorithm>

#include "collectors/core/time.h"

namespace exporter {

// When work may start again, so that it is busy at most a fifth of the time.
//
// Rest beyond that share is saved up, to the price of one run. With a strict spacing instead, the second of
// two scrapers could fall now before the limit and now after it, and its rate() would swing.
class Cadence {
 public:
  using Duration = collectors::Clock::duration;

  void start(collectors::TimePoint now) {
    if (started_ == collectors::kNever) rested_ = now;
    started_ = now;
  }
  void end(Duration busy) { rested_ = std::max(rested_ + kDutyCycle * busy, started_); }

  [[nodiscard]] collectors::TimePoint started() const { return started_; }
  [[nodiscard]] collectors::TimePoint after(Duration pause) const {
    return std::max(started_ + pause, rested_);
  }

 private:
  static constexpr int kDutyCycle = 5;

  collectors::TimePoint started_ = collectors::kNever;
  collectors::TimePoint rested_ = collectors::kNever;
};

}  // namespace exporter
