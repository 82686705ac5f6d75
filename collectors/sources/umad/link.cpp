#include "collectors/sources/umad/link.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace collectors::umad {
namespace {

struct Width {
  std::uint8_t code;
  std::uint64_t lanes;
};

constexpr std::array kWidths{Width{1, 1}, Width{16, 2}, Width{2, 4}, Width{4, 8}, Width{8, 12}};

struct Speed {
  Speeds code;
  std::string_view name;
  std::uint64_t signalling;  // bits a second on one lane
  std::uint64_t data;
};

constexpr std::array kSpeeds{
    Speed{0x01, "SDR", 2'500'000'000, 2'000'000'000},
    Speed{0x02, "DDR", 5'000'000'000, 4'000'000'000},
    Speed{kQdr, "QDR", 10'000'000'000, 8'000'000'000},
    Speed{kFdr10, "FDR10", 10'312'500'000, 10'000'000'000},
    Speed{0x01 << kExtendedSpeedShift, "FDR", 14'062'500'000, 13'636'363'636},
    Speed{0x02 << kExtendedSpeedShift, "EDR", 25'781'250'000, 25'000'000'000},
    Speed{0x04 << kExtendedSpeedShift, "HDR", 53'125'000'000, 50'000'000'000},
    Speed{0x08 << kExtendedSpeedShift, "NDR", 106'250'000'000, 100'000'000'000},
    Speed{0x01 << kExtendedSpeed2Shift, "XDR", 212'500'000'000, 200'000'000'000},
};

template <class Row, std::size_t kRows>
const Row* row_of(const std::array<Row, kRows>& table, unsigned code) {
  const auto* const row = std::ranges::find(table, code, &Row::code);
  return row == table.end() ? nullptr : row;
}

// The tables are in rising order.
template <class Row, std::size_t kRows>
bool has_better(const std::array<Row, kRows>& table, const Row* present, unsigned possible) {
  return std::any_of(present + 1, table.end(), [&](const Row& row) { return (row.code & possible) != 0; });
}

std::optional<std::uint64_t> rate(const Link& link, std::uint64_t Speed::* per_lane) {
  const Width* const width = row_of(kWidths, link.width);
  const Speed* const speed = row_of(kSpeeds, link.speed);
  if (width == nullptr || speed == nullptr) return std::nullopt;
  return width->lanes * speed->*per_lane / 8;
}

}  // namespace

std::string Link::width_name() const {
  const Width* const known = row_of(kWidths, width);
  return known != nullptr ? fmt::format("{}x", known->lanes) : fmt::format("{:#x}", width);
}

std::string Link::speed_name() const {
  if (const Speed* const known = row_of(kSpeeds, speed)) return std::string{known->name};
  if (speed >> kExtendedSpeed2Shift != 0) return fmt::format("ext2:{:#x}", speed >> kExtendedSpeed2Shift);
  if (speed >> kExtendedSpeedShift != 0) return fmt::format("ext:{:#x}", speed >> kExtendedSpeedShift);
  return fmt::format("{:#x}", speed);
}

std::optional<std::uint64_t> Link::signalling_rate() const { return rate(*this, &Speed::signalling); }

std::optional<std::uint64_t> Link::data_rate() const { return rate(*this, &Speed::data); }

std::optional<bool> Link::degraded(const Link& other_end) const {
  const Width* const present_width = row_of(kWidths, width);
  const Speed* const present_speed = row_of(kSpeeds, speed);
  if (present_width == nullptr || present_speed == nullptr) return std::nullopt;
  return has_better(kWidths, present_width, possible_widths & other_end.possible_widths) ||
         has_better(kSpeeds, present_speed, possible_speeds & other_end.possible_speeds);
}

}  // namespace collectors::umad
