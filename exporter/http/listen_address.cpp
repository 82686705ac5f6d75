#include "exporter/http/listen_address.h"

#include "collectors/core/text.h"

namespace exporter::http {

std::optional<ListenAddress> parse_listen_address(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto host = text.substr(0, colon);
  const auto port = collectors::parse_number<std::uint16_t>(text.substr(colon + 1));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (!port || host.find_first_of(bracketed ? ", +" : ", +:[]") != std::string_view::npos)
    return std::nullopt;
  // A template that serves both kinds of address puts either in brackets.
  if (bracketed && host.size() > 2 && host.find(':') == std::string_view::npos) {
    return ListenAddress{std::string{host.substr(1, host.size() - 2)}, *port};
  }
  return ListenAddress{std::string{host == "[::]" ? "" : host}, *port};
}

}  // namespace exporter::http
