#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace config {

// The number that is the whole of `text`: decimal, unless an integer is given a `base`.
template <class T>
[[nodiscard]] std::optional<T> parse_number(std::string_view text, auto... base) {
  T number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

// 0x and hexadecimal digits.
template <class T = std::uint64_t>
[[nodiscard]] std::optional<T> parse_hex(std::string_view text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return std::nullopt;
  return parse_number<T>(text.substr(2), 16);
}

}  // namespace config
