#include "exporter/http/listen_address.h"

#include <arpa/inet.h>

#include "collectors/core/text.h"

namespace exporter::http {
namespace {

// CivetWeb would take 192.0.2.256 for 192.0.3.0.
bool is_mistyped_ipv4(const std::string& host) {
  in_addr address{};
  return !host.empty() && host.find_first_not_of("0123456789.") == std::string::npos &&
         ::inet_pton(AF_INET, host.c_str(), &address) != 1;
}

}  // namespace

std::optional<ListenAddress> parse_listen_address(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string host{text.substr(0, colon)};
  const auto port = collectors::parse_number<std::uint16_t>(text.substr(colon + 1));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (!port || host.find_first_of(bracketed ? ", +" : ", +:[]") != std::string::npos) return std::nullopt;
  // A template that serves both kinds of address puts either in brackets.
  if (bracketed && host.size() > 2 && host.find(':') == std::string::npos)
    host = host.substr(1, host.size() - 2);
  if (is_mistyped_ipv4(host)) return std::nullopt;
  return ListenAddress{host == "[::]" ? "" : host, *port};
}

}  // namespace exporter::http
