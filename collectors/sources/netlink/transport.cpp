#include "collectors/sources/netlink/transport.h"

#include <libmnl/libmnl.h>

#include <cerrno>

namespace collectors::netlink {
namespace {

class KernelSocket final : public Socket {
 public:
  explicit KernelSocket(mnl_socket* socket) : socket_{socket, mnl_socket_close} {}

  Result<void> send(Bytes message) override {
    if (mnl_socket_sendto(socket_.get(), message.data(), message.size()) < 0) {
      return failed("send on RDMA netlink", errno);
    }
    return {};
  }

  Result<std::size_t> receive(std::span<std::byte> buffer) override {
    ssize_t size = 0;
    do {  // with a timeout set, stopping and continuing the process interrupts the call
      size = mnl_socket_recvfrom(socket_.get(), buffer.data(), buffer.size());
    } while (size < 0 && errno == EINTR);
    if (size < 0) return failed("receive on RDMA netlink", errno);
    return size;
  }

 private:
  std::unique_ptr<mnl_socket, int (*)(mnl_socket*)> socket_;
};

class KernelTransport final : public Transport {
 public:
  [[nodiscard]] Result<std::unique_ptr<Socket>> open() const override {
    mnl_socket* socket = mnl_socket_open2(NETLINK_RDMA, SOCK_CLOEXEC);
    if (socket == nullptr) return failed("open an RDMA netlink socket", errno);
    const timeval patience{.tv_sec = 5, .tv_usec = 0};
    ::setsockopt(mnl_socket_get_fd(socket), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    return std::make_unique<KernelSocket>(socket);
  }
};

}  // namespace

std::shared_ptr<const Transport> kernel_transport() { return std::make_shared<KernelTransport>(); }

}  // namespace collectors::netlink
