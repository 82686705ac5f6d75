#include "collectors/sources/ethtool/transport.h"

#include <fmt/format.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <span>

#include "collectors/core/unique_fd.h"

namespace collectors::ethtool {
namespace {

Result<ifreq> control(const std::string& netdev, unsigned long command, void* data) {
  ifreq request{};
  if (netdev.size() >= sizeof request.ifr_name) return failed("ethtool", ENODEV);
  netdev.copy(request.ifr_name, netdev.size());
  request.ifr_data = static_cast<char*>(data);
  const UniqueFd socket{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  if (!socket) return failed("open a socket for ethtool", errno);
  if (::ioctl(socket.get(), command, &request) != 0) return failed("ethtool", errno);
  return request;
}

// The kernel writes as many entries as the driver has at that moment, whatever room there is. So the room is
// far more than any driver needs, which costs nothing until it is written, and ends where writing fails.
class Room {
 public:
  Room() : start_{::mmap(nullptr, 2 * kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)} {}
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() {
    if (start_ != MAP_FAILED) ::munmap(start_, 2 * kSize);
  }

  // The reply lasts as long as the room.
  template <class Message>
  Result<const Message*> ask(const std::string& netdev, const Message& request) {
    if (start_ == MAP_FAILED || ::mprotect(start_, kSize, PROT_READ | PROT_WRITE) != 0) {
      return failed("make room for ethtool", errno);
    }
    std::memcpy(start_, &request, sizeof request);
    return control(netdev, SIOCETHTOOL, start_).map([&](const ifreq&) {
      return static_cast<const Message*>(start_);
    });
  }

 private:
  static constexpr std::size_t kSize = 1 << 20;  // 32,767 names

  void* start_;
};

template <class Message>
Message message(std::uint32_t command) {
  Message made{};
  made.cmd = command;
  return made;
}

class KernelTransport final : public Transport {
 public:
  [[nodiscard]] Result<std::string> address(const std::string& netdev) const override {
    return control(netdev, SIOCGIFHWADDR, nullptr).map([](const ifreq& reply) {
      std::array<unsigned char, ETH_ALEN> bytes;
      std::memcpy(bytes.data(), reply.ifr_hwaddr.sa_data, bytes.size());
      return fmt::format("{:02x}", fmt::join(bytes, ":"));
    });
  }

  [[nodiscard]] Result<std::vector<std::string>> names(const std::string& netdev) const override {
    Room room;
    // Asking a driver that has no statistics for their names makes the kernel log a warning.
    auto count = message<ethtool_sset_info>(ETHTOOL_GSSET_INFO);
    count.sset_mask = 1U << ETH_SS_STATS;
    const auto counted = room.ask(netdev, count);
    if (!counted) return tl::unexpected{counted.error()};
    if ((*counted)->sset_mask == 0 || (*counted)->data[0] == 0) return {};

    auto request = message<ethtool_gstrings>(ETHTOOL_GSTRINGS);
    request.string_set = ETH_SS_STATS;
    return room.ask(netdev, request).map([](const ethtool_gstrings* reply) {
      std::vector<std::string> names(reply->len);
      for (std::size_t i = 0; i < names.size(); ++i) {
        const char* name = reinterpret_cast<const char*>(reply->data) + i * ETH_GSTRING_LEN;
        names[i].assign(name, ::strnlen(name, ETH_GSTRING_LEN));
      }
      return names;
    });
  }

  [[nodiscard]] Result<std::vector<std::uint64_t>> values(const std::string& netdev) const override {
    Room room;
    return room.ask(netdev, message<ethtool_stats>(ETHTOOL_GSTATS)).map([](const ethtool_stats* reply) {
      return std::vector<std::uint64_t>(reply->data, reply->data + reply->n_stats);
    });
  }
};

}  // namespace

std::shared_ptr<const Transport> kernel_transport() { return std::make_shared<KernelTransport>(); }

}  // namespace collectors::ethtool
