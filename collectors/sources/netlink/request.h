#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "collectors/sources/netlink/attributes.h"
#include "collectors/sources/netlink/protocol.h"

namespace collectors::netlink {

struct PortAddress {
  std::uint32_t device;  // the kernel's index
  std::uint32_t port;
};

// An nldev request under construction.
class Request {
 public:
  explicit Request(unsigned command);
  Request(unsigned command, std::uint32_t device);
  Request(unsigned command, PortAddress address);

  Request& u8(std::uint16_t type, std::uint8_t value);
  Request& u32(std::uint16_t type, std::uint32_t value);
  Request& nest(std::uint16_t type, std::uint16_t item_type, std::span<const std::uint32_t> items);

  [[nodiscard]] Bytes finish(std::uint16_t flags, std::uint32_t sequence);

 private:
  nlmsghdr* with_room_for(std::size_t attributes);

  std::vector<std::byte> bytes_;
};

}  // namespace collectors::netlink
