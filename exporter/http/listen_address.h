#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace exporter::http {

struct ListenAddress {
  std::string host;  // empty for every address; an IPv6 address keeps its brackets
  std::uint16_t port;
};

// ":9879", "192.0.2.1:9879", "localhost:9879" or "[::1]:9879".
[[nodiscard]] std::optional<ListenAddress> parse_listen_address(std::string_view text);

}  // namespace exporter::http
