#include "exporter/http/doorman.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <optional>

#include "collectors/core/text.h"
#include "collectors/core/unique_fd.h"
#include "collectors/sources/sysfs/files.h"

namespace exporter::http {
namespace {

// A real client's request, or its next step in a handshake, comes sooner.
constexpr std::chrono::milliseconds kGrace{200};
// One in CivetWeb's queue and one about to join it: closing these frees no thread.
constexpr std::size_t kConnectionsWithoutThread = 2;

// The client's port, if `socket` is a connection on which we could send nothing for a while and have nothing
// to read.
std::optional<int> idle_client_port(int socket) {
  sockaddr_in6 peer{};  // has the port where sockaddr_in has it
  socklen_t peer_size = sizeof peer;
  tcp_info info{};
  socklen_t info_size = sizeof info;
  int unread = 0;
  const bool is_connection = ::getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &peer_size) == 0 &&
                             ::getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &info_size) == 0 &&
                             ::ioctl(socket, FIONREAD, &unread) == 0;
  if (!is_connection || unread > 0 || info.tcpi_last_data_sent < kGrace.count()) return std::nullopt;
  return ntohs(peer.sin6_port);
}

}  // namespace

void Doorman::arrive() {
  std::unique_lock lock{mutex_};
  if (!spared_port_.emplace(std::this_thread::get_id(), 0).second) return;
  const auto has_room = [&] { return spared_port_.size() < threads_; };
  if (has_room() || close_idle_connections()) return;
  // If none is idle after the grace either, all are at work and will leave when they are done.
  if (!left_.wait_for(lock, kGrace * 5 / 4, has_room)) close_idle_connections();
}

void Doorman::leave() {
  const std::scoped_lock lock{mutex_};
  spared_port_.erase(std::this_thread::get_id());
  left_.notify_all();
}

void Doorman::begin_work(int client_port) {
  const std::scoped_lock lock{mutex_};
  spared_port_[std::this_thread::get_id()] = client_port;
}

bool Doorman::is_crowded() const {
  const std::scoped_lock lock{mutex_};
  return spared_port_.size() > threads_ / 2;
}

// CivetWeb does not tell its sockets, but the process has no other TCP connections.
bool Doorman::close_idle_connections() const {
  const auto descriptors = collectors::sysfs::list("/proc/self/fd");
  if (!descriptors) return false;
  std::size_t closed = 0;
  for (const collectors::sysfs::Entry& entry : *descriptors) {
    const int number = collectors::parse_number<int>(entry.name).value_or(-1);
    if (number <= STDERR_FILENO || !idle_client_port(number)) continue;
    const collectors::UniqueFd socket{
        ::fcntl(number, F_DUPFD_CLOEXEC, 0)};  // the number may be reused meanwhile
    const auto port = idle_client_port(socket.get());
    const auto is_spared = [&](const auto& thread) { return thread.second == port; };
    if (port && std::ranges::none_of(spared_port_, is_spared) && ::shutdown(socket.get(), SHUT_RDWR) == 0)
      ++closed;
  }
  return closed > kConnectionsWithoutThread;
}

}  // namespace exporter::http
