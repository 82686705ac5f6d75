#include "collectors/sources/netlink/device_events.h"

#include <linux/netlink.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <string_view>

namespace collectors::netlink {

using namespace std::string_view_literals;

DeviceEvents::DeviceEvents(std::function<void()> on_change)
    : socket_{::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_KOBJECT_UEVENT)},
      stop_{::eventfd(0, EFD_CLOEXEC)} {
  const sockaddr_nl from_kernel{.nl_family = AF_NETLINK, .nl_pad = 0, .nl_pid = 0, .nl_groups = 1};
  if (stop_ &&
      ::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&from_kernel), sizeof from_kernel) == 0) {
    thread_ = std::jthread{[this, on_change = std::move(on_change)] { listen(on_change); }};
  }
}

DeviceEvents::~DeviceEvents() { ::eventfd_write(stop_.get(), 1); }

void DeviceEvents::listen(const std::function<void()>& on_change) const {
  std::array<pollfd, 2> watched{{{socket_.get(), POLLIN, 0}, {stop_.get(), POLLIN, 0}}};
  std::array<char, 4096> event;
  while (watched[1].revents == 0) {
    if (::poll(watched.data(), watched.size(), -1) <= 0 || watched[0].revents == 0) continue;
    const ssize_t size = ::recv(socket_.get(), event.data(), event.size(), 0);
    const bool lost_events = size < 0;
    if (lost_events ||
        std::string_view(event.data(), size).find("\0SUBSYSTEM=infiniband\0"sv) != std::string_view::npos) {
      on_change();
    }
  }
}

}  // namespace collectors::netlink
