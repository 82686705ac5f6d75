#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "collectors/core/result.h"
#include "collectors/sources/netlink/attributes.h"

namespace collectors::netlink {

// One NETLINK_RDMA socket.
class Socket {
 public:
  virtual ~Socket() = default;
  [[nodiscard]] virtual Result<void> send(Bytes message) = 0;
  // One datagram, or an error after a few seconds of silence.
  [[nodiscard]] virtual Result<std::size_t> receive(std::span<std::byte> buffer) = 0;
};

// Where sockets come from. Tests replace this, so that everything above it is the real code.
class Transport {
 public:
  virtual ~Transport() = default;
  [[nodiscard]] virtual Result<std::unique_ptr<Socket>> open() const = 0;
};

// The kernel, in the calling thread's network namespace.
[[nodiscard]] std::shared_ptr<const Transport> kernel_transport();

}  // namespace collectors::netlink
