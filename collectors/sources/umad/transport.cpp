#include "collectors/sources/umad/transport.h"

#include <fmt/core.h>
#include <infiniband/umad.h>

#include <cerrno>
#include <cstring>

namespace collectors::umad {
namespace {

class UmadTransport final : public Transport {
 public:
  UmadTransport(const LocalPort& port, int descriptor, int agent)
      : name_{port.name.text()}, p_key_index_{port.p_key_index}, descriptor_{descriptor}, agent_{agent} {}
  UmadTransport(const UmadTransport&) = delete;
  UmadTransport& operator=(const UmadTransport&) = delete;
  ~UmadTransport() override {
    umad_unregister(descriptor_, agent_);
    umad_close_port(descriptor_);
  }

  Result<void> send(const Address& to, const Mad& mad, std::chrono::milliseconds timeout) override {
    Buffer buffer;
    umad_set_addr(&buffer, to.lid, static_cast<int>(to.queue_pair), to.service_level,
                  static_cast<int>(to.q_key));
    if (to.queue_pair != 0) umad_set_pkey(&buffer, p_key_index_);
    std::memcpy(umad_get_mad(&buffer), mad.data(), mad.size());
    // No retries here: the engine's own take a new id each, so that a late reply is never taken for a fresh
    // one.
    if (umad_send(descriptor_, agent_, &buffer, sizeof mad, static_cast<int>(timeout.count()), 0) < 0) {
      const int cause = errno;
      return failed("send a MAD through " + name_, cause);
    }
    return {};
  }

  Result<Arrival> receive(Mad& mad, std::chrono::milliseconds wait) override {
    Buffer buffer;
    int length = sizeof mad;
    if (umad_recv(descriptor_, &buffer, &length, static_cast<int>(wait.count())) < 0) {
      const int cause = errno;
      if (cause == ETIMEDOUT || cause == EAGAIN || cause == EINTR) return Arrival::kNothing;
      return failed("receive a MAD through " + name_, cause);
    }
    std::memcpy(mad.data(), umad_get_mad(&buffer), mad.size());
    if (umad_status(&buffer) != 0) return Arrival::kTimeout;
    return length < static_cast<int>(sizeof mad) ? Arrival::kTruncated : Arrival::kReply;
  }

 private:
  struct alignas(ib_user_mad) Buffer {
    std::array<std::uint8_t, sizeof(ib_user_mad) + sizeof(Mad)> bytes{};
  };

  std::string name_;
  int p_key_index_;
  int descriptor_;
  int agent_;
};

std::string_view cure_for_open(int cause) {
  if (cause == EACCES || cause == EPERM) {
    return "run as root, or give this user or container read and write access to /dev/infiniband/umad*";
  }
  return "run `modprobe ib_umad`, and give a container /dev/infiniband";
}

}  // namespace

Result<std::unique_ptr<Transport>> open_umad(const LocalPort& port, MadClass mad_class) {
  const int descriptor = umad_open_port(port.name.device.c_str(), port.name.port.value_or(0));
  if (descriptor < 0) {
    const int cause = descriptor == -EIO ? errno : ENODEV;  // EIO stands for any failure of open()
    auto error = failed("open the umad device of " + port.name.text(), cause);
    error.value().message += fmt::format("; {}", cure_for_open(cause));
    return error;
  }
  const int agent = umad_register(descriptor, static_cast<int>(mad_class), 1, 0, nullptr);
  if (agent < 0) {
    umad_close_port(descriptor);
    return failed(fmt::format("{} may not send management datagrams of class {:#04x}; {}", port.name.text(),
                              static_cast<int>(mad_class),
                              port.virtual_function ? "it is a virtual function: use a physical one"
                                                    : "on a multi-plane adapter, set smp_port"));
  }
  return std::make_unique<UmadTransport>(port, descriptor, agent);
}

}  // namespace collectors::umad
