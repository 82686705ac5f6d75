#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace collectors::host {

inline constexpr std::uint64_t kLow32Bits = 0xFFFF'FFFF;

// How far a counter rose between two readings; empty if it fell. A 32-bit counter that falls by more than
// half its range has wrapped.
constexpr std::optional<std::uint64_t> rise(std::uint64_t before, std::uint64_t after, bool narrow) {
  if (after >= before) return after - before;
  const std::uint64_t around = (after - before) & kLow32Bits;
  if (narrow && around <= kLow32Bits / 2) return around;
  return std::nullopt;
}

// Keeps a driver counter's passing falls from Prometheus, which would take each for a reset and count the
// whole value again. The kernel's total dips whenever the query of one counter set fails.
class FallFilter {
 public:
  // The value to export, if any.
  [[nodiscard]] std::optional<std::uint64_t> admit(std::uint64_t raw, bool narrow) {
    constexpr int kDipsBeforeBelieving = 2;
    constexpr int kLongestDip = 20;  // readings; a fall that lasts longer was a reset
    const auto risen = rise(last_.value_or(raw), raw, narrow);
    if (!risen && dips_++ < kDipsBeforeBelieving) return std::nullopt;
    if (!risen) shortfall_ += narrow ? (*last_ - raw) & kLow32Bits : *last_ - raw;
    since_fall_ = risen ? std::min(since_fall_ + 1, kLongestDip) : 0;
    if (since_fall_ == kLongestDip) shortfall_ = 0;
    const std::uint64_t recovered = std::min(shortfall_, risen.value_or(0));
    shortfall_ -= recovered;
    total_rise_ += risen.value_or(0) - recovered;
    last_ = raw;
    dips_ = 0;
    return narrow ? raw & kLow32Bits : raw;  // the kernel adds up parts that wrap separately
  }

  // Since the first reading, through wraps. The way back from a fall is no rise, as the fall may have been a
  // long dip.
  [[nodiscard]] std::uint64_t total_rise() const { return total_rise_; }

 private:
  std::optional<std::uint64_t> last_;
  std::uint64_t total_rise_ = 0;
  std::uint64_t shortfall_ = 0;
  int dips_ = 0;
  int since_fall_ = 0;
};

}  // namespace collectors::host
