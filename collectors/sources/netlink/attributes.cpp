#include "collectors/sources/netlink/attributes.h"

#include <libmnl/libmnl.h>

#include <algorithm>

namespace collectors::netlink {

std::optional<Bytes> Attributes::next(Bytes& rest, std::uint16_t type) {
  while (true) {
    const auto* attribute = reinterpret_cast<const nlattr*>(rest.data());
    if (!mnl_attr_ok(attribute, static_cast<int>(rest.size()))) return std::nullopt;
    const Bytes payload = rest.first(attribute->nla_len).subspan(sizeof *attribute);
    rest = rest.subspan(std::min<std::size_t>(MNL_ALIGN(attribute->nla_len), rest.size()));
    if (mnl_attr_get_type(attribute) == type) return payload;
  }
}

std::string_view Attributes::text(std::uint16_t type) const {
  const Bytes payload = find(type).value_or(Bytes{});
  const std::string_view text{reinterpret_cast<const char*>(payload.data()), payload.size()};
  return text.substr(0, text.find('\0'));
}

}  // namespace collectors::netlink
