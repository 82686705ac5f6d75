#pragma once

#include <linux/netlink.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

namespace collectors::netlink {

using Bytes = std::span<const std::byte>;

// A view of a run of netlink attributes. One that is cut short or has the wrong size counts as missing.
class Attributes {
 public:
  Attributes() = default;
  explicit Attributes(Bytes bytes) : bytes_{bytes} {}

  template <std::unsigned_integral T>
  [[nodiscard]] std::optional<T> get(std::uint16_t type) const {
    const auto payload = find(type);
    if (!payload || payload->size() != sizeof(T)) return std::nullopt;
    T value{};
    std::memcpy(&value, payload->data(), sizeof value);
    return value;
  }
  [[nodiscard]] std::optional<std::uint32_t> u32(std::uint16_t type) const {
    return get<std::uint32_t>(type);
  }
  // Empty if missing.
  [[nodiscard]] std::string_view text(std::uint16_t type) const {
    const Bytes payload = find(type).value_or(Bytes{});
    const std::string_view text{reinterpret_cast<const char*>(payload.data()), payload.size()};
    return text.substr(0, text.find('\0'));
  }
  [[nodiscard]] bool has(std::uint16_t type) const { return find(type).has_value(); }

  // Visits each `entry` in the nest `table`, and returns how many there were.
  std::size_t for_each(std::uint16_t table, std::uint16_t entry,
                       std::invocable<Attributes> auto&& visit) const {
    std::size_t count = 0;
    for (Bytes rest = find(table).value_or(Bytes{}); const auto payload = next(rest, entry); ++count) {
      visit(Attributes{*payload});
    }
    return count;
  }

 private:
  // Advances `rest` past its first attribute of `type`, and returns that one's payload.
  // Inline, and not by libmnl's calls, since it runs twice for each bound QP.
  [[nodiscard]] static std::optional<Bytes> next(Bytes& rest, std::uint16_t type) {
    for (nlattr header{}; rest.size() >= sizeof header;) {
      std::memcpy(&header, rest.data(), sizeof header);
      if (header.nla_len < sizeof header || header.nla_len > rest.size()) break;
      const Bytes payload = rest.first(header.nla_len).subspan(sizeof header);
      rest = rest.subspan(std::min<std::size_t>(NLA_ALIGN(header.nla_len), rest.size()));
      if ((header.nla_type & NLA_TYPE_MASK) == type) return payload;
    }
    return std::nullopt;
  }
  [[nodiscard]] std::optional<Bytes> find(std::uint16_t type) const {
    Bytes rest = bytes_;
    return next(rest, type);
  }

  Bytes bytes_;
};

}  // namespace collectors::netlink
