#pragma once

#include <chrono>

namespace collectors {

// Monotonic, so that a step of the wall clock changes no schedule.
using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;

// Before every real moment, and far enough from the type's limit to subtract from one.
inline constexpr TimePoint kNever{-std::chrono::hours{24 * 365}};

}  // namespace collectors
