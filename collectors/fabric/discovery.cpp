#include "collectors/fabric/discovery.h"

#include <algorithm>

#include "collectors/fabric/walk.h"

namespace collectors::fabric {

using namespace std::chrono_literals;

Walked Discovery::walk_now(const umad::Supervisor& supervisor, TimePoint now) {
  const TimePoint begin = engine_.now();
  Result<Topology> topology = walk(engine_, supervisor, now);
  return {std::move(topology), now, engine_.now() - begin, engine_.take_traffic()};
}

// A walk that left gaps is repeated soon, and then ever more rarely: some gaps never close.
Clock::duration Discovery::period(const config::Fabric& settings) const {
  Clock::duration wanted = settings.discovery_interval;
  if (requested_) {
    wanted = std::min<Clock::duration>(wanted, settings.discovery_min_interval);
  } else if (unfinished_walks_ > 0) {
    const Clock::duration first = std::max<Clock::duration>(settings.discovery_min_interval, 1s);
    wanted = std::min(wanted, first * (1U << std::min(unfinished_walks_ - 1, 16U)));
  }
  return std::max(wanted, 5 * last_duration_);  // busy for a fifth of the time at most
}

void Discovery::start_if_due(const config::Fabric& settings, TimePoint now,
                             const std::function<void()>& done) {
  if (result_.valid() || now - last_start_ < period(settings)) return;
  requested_ = false;
  last_start_ = now;
  std::promise<Walked> promise;
  result_ = promise.get_future();
  thread_ =
      std::jthread{[this, now, done, promise = std::move(promise)](const std::stop_token& stop) mutable {
        Walked walked = walk_now({stop}, now);
        const bool succeeded = walked.topology.has_value();
        promise.set_value(std::move(walked));
        if (succeeded) done();  // a failure waits for the next poll, which would else start it again at once
      }};
}

std::optional<Walked> Discovery::take() {
  if (!result_.valid() || result_.wait_for(0s) != std::future_status::ready) return std::nullopt;
  Walked walked = result_.get();
  const bool finished = walked.topology && !walked.topology->nodes.empty() && walked.topology->complete &&
                        !walked.topology->settling();
  unfinished_walks_ = finished ? 0 : unfinished_walks_ + 1;
  last_duration_ = walked.duration;
  return walked;
}

}  // namespace collectors::fabric
