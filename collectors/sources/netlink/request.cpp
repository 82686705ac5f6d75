#include "collectors/sources/netlink/request.h"

#include <libmnl/libmnl.h>

namespace collectors::netlink {

Request::Request(unsigned command) : bytes_(MNL_NLMSG_HDRLEN) {
  mnl_nlmsg_put_header(bytes_.data())->nlmsg_type =
      static_cast<std::uint16_t>(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command));
}

Request::Request(unsigned command, std::uint32_t device) : Request{command} {
  u32(RDMA_NLDEV_ATTR_DEV_INDEX, device);
}

Request::Request(unsigned command, PortAddress address) : Request{command, address.device} {
  u32(RDMA_NLDEV_ATTR_PORT_INDEX, address.port);
}

Request& Request::u8(std::uint16_t type, std::uint8_t value) {
  mnl_attr_put_u8(with_room_for(1), type, value);
  return *this;
}

Request& Request::u32(std::uint16_t type, std::uint32_t value) {
  mnl_attr_put_u32(with_room_for(1), type, value);
  return *this;
}

Request& Request::nest(std::uint16_t type, std::uint16_t item_type, std::span<const std::uint32_t> items) {
  nlmsghdr* header = with_room_for(items.size() + 1);
  nlattr* start = mnl_attr_nest_start(header, type);
  for (const std::uint32_t item : items) mnl_attr_put_u32(header, item_type, item);
  mnl_attr_nest_end(header, start);
  return *this;
}

Bytes Request::finish(std::uint16_t flags, std::uint32_t sequence) {
  nlmsghdr* header = with_room_for(0);
  header->nlmsg_flags = flags;
  header->nlmsg_seq = sequence;
  return Bytes{bytes_}.first(header->nlmsg_len);
}

nlmsghdr* Request::with_room_for(std::size_t attributes) {
  bytes_.resize(bytes_.size() + attributes * (sizeof(nlattr) + sizeof(std::uint32_t)));
  return reinterpret_cast<nlmsghdr*>(bytes_.data());
}

}  // namespace collectors::netlink
