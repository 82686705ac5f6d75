#include "exporter/http/doorman.h"

#include <poll.h>
#include <sys/socket.h>

#include <vector>

namespace exporter::http {
namespace {

using Clock = std::chrono::steady_clock;

// A real client sends its request, takes its next step in a handshake, or reads a piece of a response sooner.
constexpr std::chrono::milliseconds kGrace{200};

bool is_ready(int socket, short events) {
  pollfd wanted{socket, events, 0};
  return ::poll(&wanted, 1, 0) > 0;
}

}  // namespace

Doorman::Doorman(std::size_t threads) : threads_{threads}, watcher_{[this] { watch(); }} {}

Doorman::~Doorman() {
  const std::scoped_lock lock{mutex_};
  stopping_ = true;
  called_.notify_one();
}

bool Doorman::arrive(int socket) {
  const std::scoped_lock lock{mutex_};
  const bool is_new = guests_.emplace(std::this_thread::get_id(), Guest{socket}).second;
  if (guests_.size() == threads_) called_.notify_one();
  return is_new;
}

void Doorman::leave() {
  const std::scoped_lock lock{mutex_};
  guests_.erase(std::this_thread::get_id());
}

void Doorman::set(Activity activity) {
  const std::scoped_lock lock{mutex_};
  const auto found = guests_.find(std::this_thread::get_id());
  if (found == guests_.end() || found->second.activity == activity) return;
  found->second = {found->second.socket, activity, Clock::now()};
}

bool Doorman::is_crowded() const {
  const std::scoped_lock lock{mutex_};
  return guests_.size() > threads_ / 2;
}

// Where the socket is ready, it is our thread that is late.
bool Doorman::Guest::keeps_us_waiting() const {
  return activity != Activity::kWorking && Clock::now() - since >= kGrace &&
         !is_ready(socket, activity == Activity::kSending ? POLLOUT : POLLIN);
}

void Doorman::watch() {
  std::unique_lock lock{mutex_};
  while (!stopping_) {
    if (guests_.size() < threads_) {
      called_.wait(lock);
      continue;
    }
    std::vector<int> late;
    for (const auto& [thread, guest] : guests_) {
      if (guest.keeps_us_waiting()) late.push_back(guest.socket);
    }
    // A few keep nobody out, and one may be a busy Prometheus amid a flood.
    if (late.size() > threads_ / 4) {
      for (const int socket : late) ::shutdown(socket, SHUT_RDWR);
    }
    called_.wait_for(lock, kGrace / 20);
  }
}

bool has_hung_up(int socket) { return is_ready(socket, POLLRDHUP); }

}  // namespace exporter::http
