#include "exporter/text/escape.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace exporter {
namespace {

// The well-formed UTF-8 sequences of the Unicode standard's table 3-7, less the control characters.
struct Sequence {
  unsigned char first_min, first_max, second_min, second_max;
  std::size_t size;
};

constexpr auto kSequences = std::to_array<Sequence>({
    {0xC2, 0xC2, 0xA0, 0xBF, 2},
    {0xC3, 0xDF, 0x80, 0xBF, 2},
    {0xE0, 0xE0, 0xA0, 0xBF, 3},
    {0xE1, 0xEC, 0x80, 0xBF, 3},
    {0xED, 0xED, 0x80, 0x9F, 3},
    {0xEE, 0xEF, 0x80, 0xBF, 3},
    {0xF0, 0xF0, 0x90, 0xBF, 4},
    {0xF1, 0xF3, 0x80, 0xBF, 4},
    {0xF4, 0xF4, 0x80, 0x8F, 4},
});

constexpr bool within(char c, unsigned char min, unsigned char max) {
  return static_cast<unsigned char>(c) >= min && static_cast<unsigned char>(c) <= max;
}

// The size of the printable character that starts `bytes`, or 0.
std::size_t character_size(std::string_view bytes) {
  if (within(bytes[0], ' ', '~')) return 1;
  const auto* sequence = std::ranges::find_if(
      kSequences, [&](const Sequence& s) { return within(bytes[0], s.first_min, s.first_max); });
  const bool whole =
      sequence != kSequences.end() && bytes.size() >= sequence->size &&
      within(bytes[1], sequence->second_min, sequence->second_max) &&
      std::ranges::all_of(bytes.substr(2, sequence->size - 2), [](char c) { return within(c, 0x80, 0xBF); });
  return whole ? sequence->size : 0;
}

// Moves one character from `bytes` to `out`. An unprintable byte is written as `prefix` and two hex digits.
void move_character(std::string_view& bytes, std::string& out, std::string_view prefix) {
  const std::size_t size = character_size(bytes);
  if (size == 0) out += fmt::format("{}{:02x}", prefix, static_cast<unsigned char>(bytes[0]));
  out += bytes.substr(0, size);
  bytes.remove_prefix(std::max<std::size_t>(size, 1));
}

}  // namespace

std::string printable(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char c) { return within(c, ' ', '~'); })) return std::string{bytes};
  std::string out;
  while (!bytes.empty()) move_character(bytes, out, "\\x");
  return out;
}

void append_quoted(std::string& out, std::string_view bytes) {
  const auto is_plain = [](char c) { return within(c, ' ', '~') && c != '"' && c != '\\'; };
  out += '"';
  while (true) {
    const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(bytes, is_plain) - bytes.begin());
    out += bytes.substr(0, plain);
    bytes.remove_prefix(plain);
    if (bytes.empty()) break;
    if (const char c = bytes[0]; c == '"' || c == '\\' || c == '\n') {
      out += {'\\', c == '\n' ? 'n' : c};
      bytes.remove_prefix(1);
    } else {
      move_character(bytes, out, "\\\\x");
    }
  }
  out += '"';
}

}  // namespace exporter
