#include "config/fabric_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/number.h"

namespace config {
namespace {

using Refusal = tl::unexpected<std::string>;

constexpr std::string_view kBlank = " \t\r\n\f\v\x1a";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::size_t kMaxNameBytes = 256;  // a name is repeated in the series of every cable

std::string_view trimmed(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

Parsed<std::string_view> parse_name(std::string_view text) {
  if (!text.starts_with('"')) {
    const std::string_view word = trimmed(text.substr(0, text.find('#')));
    const bool plain = std::ranges::all_of(
        word, [](unsigned char c) { return c > ' ' && c < 0x7f && c != '"' && c != '\''; });
    if (!plain) return Refusal{R"(put the name in plain double quotes: "name")"};
    return word;
  }
  const std::size_t end = text.find('"', 1);
  if (end == std::string_view::npos) return Refusal{"the name's closing quote is missing"};
  const std::string_view rest = trimmed(text.substr(end + 1));
  if (!rest.empty() && !rest.starts_with('#')) return Refusal{"text after the name's closing quote"};
  return text.substr(1, end - 1);
}

Parsed<void> add_entry(std::string_view line, NodeNames& names) {
  if (line.find('\0') != std::string_view::npos) return Refusal{"not plain text; save it as UTF-8"};
  if (line.empty() || line.starts_with('#')) return {};
  const std::string_view word = line.substr(0, line.find_first_of(" \t\""));
  // The prefix is a must: infiniband-diags and OpenSM would read the same digits without it as another
  // number.
  const std::optional<std::uint64_t> guid = parse_hex(word);
  if (!guid) {
    return Refusal{
        fmt::format(R"(expected a GUID and a name, such as 0x0002c90300a1b2c3 "leaf 1", found "{}")",
                    word.substr(0, 40))};
  }
  return parse_name(trimmed(line.substr(word.size()))).and_then([&](std::string_view name) -> Parsed<void> {
    if (name.empty()) return Refusal{"the GUID has no name"};
    if (name.size() > kMaxNameBytes) {
      return Refusal{fmt::format("the name is longer than {} bytes", kMaxNameBytes)};
    }
    names.try_emplace(*guid, name);
    return {};
  });
}

}  // namespace

Parsed<NodeNames> parse_node_names(const std::string& name, std::string_view text) {
  NodeNames names;
  for (std::size_t line = 1; !text.empty(); ++line) {
    if (const Parsed<void> added = add_entry(trimmed(take_line(text)), names); !added) {
      return Refusal{fmt::format("{}:{}: {}", name, line, added.error())};
    }
  }
  return names;
}

Parsed<std::uint64_t> parse_m_key(const std::string& name, std::string_view text) {
  if (const std::optional<std::uint64_t> key = parse_hex(trimmed(text))) return *key;
  return Refusal{fmt::format("{}: expected 0x and up to 16 hexadecimal digits, and nothing else", name)};
}

}  // namespace config
