#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace collectors::umad {

// PortInfo's three speed fields and Mellanox's side by side, a byte each, so that a faster speed is a higher
// bit. One bit is a speed; several are a set of them.
using Speeds = std::uint32_t;
inline constexpr Speeds kQdr = 0x04;
inline constexpr Speeds kFdr10 = 0x01 << 8;
inline constexpr unsigned kExtendedSpeedShift = 16;
inline constexpr unsigned kExtendedSpeed2Shift = 24;

// How a port's link runs, and how it could.
struct Link {
  std::uint8_t width = 0;  // PortInfo's code
  std::uint8_t possible_widths = 0;
  Speeds speed = 0;
  Speeds possible_speeds = 0;

  // "4x" and "HDR". A code that is not known here shows as it is, such as "ext2:0x2".
  [[nodiscard]] std::string width_name() const;
  [[nodiscard]] std::string speed_name() const;
  // In bytes a second, with and without the line code. Nothing if the width or the speed is not known.
  [[nodiscard]] std::optional<std::uint64_t> signalling_rate() const;
  [[nodiscard]] std::optional<std::uint64_t> data_rate() const;
  // Whether it is narrower or slower than both of its ends could be.
  [[nodiscard]] std::optional<bool> degraded(const Link& other_end) const;
};

}  // namespace collectors::umad
