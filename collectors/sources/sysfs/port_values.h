#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace collectors::sysfs {

// The number of "4: ACTIVE".
[[nodiscard]] std::optional<std::uint8_t> parse_state(std::string_view text);

struct Rate {
  std::uint64_t bytes_per_second;
  std::optional<unsigned> lanes;
};

// "400 Gb/sec (4X NDR)", "2.5 Gb/sec (1X)", or an empty cage's "0 GB/sec".
[[nodiscard]] std::optional<Rate> parse_rate(std::string_view text);

}  // namespace collectors::sysfs
