#include "collectors/sources/umad/engine.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace collectors::umad {
namespace {

using namespace std::chrono_literals;

// A transaction id is a serial number, with the place of its flight in the low byte.
constexpr std::uint32_t kMaxFlights = 256;
// The kernel reports a timeout itself, but not a send that failed later. This is how long we wait for its
// word.
constexpr auto kGrace = 500ms;
constexpr auto kTick = 100ms;
// A node that has answered is lossy rather than gone, and gets this many chances.
constexpr unsigned kMaxAbandoned = 3;

}  // namespace

Traffic& Traffic::operator+=(const Traffic& more) {
  sent += more.sent;
  timeouts += more.timeouts;
  bad_replies += more.bad_replies;
  return *this;
}

Engine::Engine(std::unique_ptr<Transport> transport, const Sender& sender, const Limits& limits)
    : transport_{std::move(transport)},
      sender_{sender},
      limits_{limits},
      flights_(std::min<std::size_t>(limits.window, kMaxFlights)),
      free_flights_(flights_.size()) {
  std::iota(free_flights_.begin(), free_flights_.end(), 0);
}

Engine::Target Engine::add_target(Destination destination, bool was_silent) {
  nodes_.push_back({std::move(destination), was_silent});
  return static_cast<Target>(nodes_.size() - 1);
}

const Destination& Engine::destination(Target target) const {
  return nodes_[static_cast<std::size_t>(target)].destination;
}

void Engine::ask(Target target, const Query& query) {
  node(target).queries.push_back(query);
  offer_turn(target);
}

Traffic Engine::take_traffic() { return std::exchange(traffic_, {}); }

Result<void> Engine::run(const Handler& handle, const Supervisor& supervisor) {
  const std::uint64_t sent_before = traffic_.sent;
  now_ = transport_->now();
  TimePoint next_report = now_ + kTick;
  Result<void> result;
  while (result && (!turns_.empty() || free_flights_.size() < flights_.size())) {
    stopping_ = supervisor.stop.stop_requested();
    result = step(handle);
    if (now_ >= next_report) {
      supervisor.progress(traffic_.sent - sent_before);
      next_report = now_ + kTick;
    }
  }
  for (Flight& flight : flights_) {
    if (flight.state != Flight::State::kFree) land(flight);
  }
  turns_.clear();
  nodes_.clear();
  if (std::exchange(stopping_, false)) return failed("stopped before the fabric was read");
  return result;
}

// A node's first query goes alone, so that a silent node holds one place in the window and no more.
bool Engine::may_send(const Node& node) const {
  return !stopping_ && node.next < node.queries.size() &&
         node.abandoned < (node.answered ? kMaxAbandoned : 1) &&
         node.in_flight < (node.answered ? limits_.window_per_node : 1);
}

void Engine::offer_turn(Target target) {
  Node& next = node(target);
  if (next.waiting || !may_send(next)) return;
  next.waiting = true;
  turns_.push_back(target);
}

Result<void> Engine::step(const Handler& handle) {
  if (auto sent = serve_deadlines().and_then([&] { return fill_window(); }); !sent) return sent;
  if (free_flights_.size() == flights_.size()) return {};

  Mad mad;
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(next_due_ - now_);
  const Result<Arrival> arrival = transport_->receive(mad, std::clamp(wait, 1ms, kTick));
  if (!arrival) return tl::unexpected{arrival.error()};
  advance_clock();
  if (*arrival != Arrival::kNothing) dispatch(*arrival, mad, handle);
  return {};
}

// While the process was stopped, or a send blocked, replies have queued up: their flights are not overdue.
void Engine::advance_clock() {
  const TimePoint before = std::exchange(now_, transport_->now());
  if (now_ - before < kGrace) return;
  for (Flight& flight : flights_) flight.due += now_ - before;
}

Result<void> Engine::fill_window() {
  while (!free_flights_.empty() && !turns_.empty()) {
    const Target target = turns_.front();
    turns_.pop_front();
    Node& next = node(target);
    next.waiting = false;
    if (!may_send(next)) continue;

    Flight& flight = flights_[free_flights_.back()];
    free_flights_.pop_back();
    flight = {.target = target, .query = next.queries[next.next++]};
    ++next.in_flight;
    offer_turn(target);
    if (auto sent = send(flight); !sent) return sent;
  }
  return {};
}

Result<void> Engine::serve_deadlines() {
  if (now_ < next_due_) return {};
  next_due_ = TimePoint::max();
  for (Flight& flight : flights_) {
    if (flight.state == Flight::State::kSent && flight.due <= now_) {
      ++traffic_.timeouts;
      retry(flight, 0s);
    }
    if (flight.state == Flight::State::kToResend && flight.due <= now_) {
      if (auto sent = send(flight); !sent) return sent;
    }
    if (flight.state != Flight::State::kFree) next_due_ = std::min(next_due_, flight.due);
  }
  return {};
}

Result<void> Engine::send(Flight& flight) {
  const Node& to = node(flight.target);
  flight.state = Flight::State::kSent;
  flight.transaction = (++serial_ * kMaxFlights) + static_cast<std::uint32_t>(&flight - flights_.data());
  flight.due = now_ + limits_.timeout + kGrace;
  next_due_ = std::min(next_due_, flight.due);
  ++traffic_.sent;
  Result<void> sent =
      transport_->send(to.redirect.value_or(address_of(sender_, to.destination)),
                       encode(sender_, to.destination, flight.query, flight.transaction), limits_.timeout);
  // This is how the kernel tells that our own port will not answer a directed route, as with a wrong M_Key.
  if (!sent && sent.error().is(std::errc::invalid_argument) &&
      sender_.mad_class == MadClass::kSubnetByRoute) {
    return {};
  }
  return sent;
}

void Engine::dispatch(Arrival arrival, const Mad& mad, const Handler& handle) {
  const std::uint32_t transaction = transaction_of(mad);
  Flight& flight = flights_[transaction % kMaxFlights % flights_.size()];
  if (flight.state != Flight::State::kSent || flight.transaction != transaction) {
    ++traffic_.bad_replies;
    return;
  }
  if (arrival == Arrival::kTimeout) {
    ++traffic_.timeouts;
    retry(flight, 0s);
    return;
  }
  const Verdict verdict =
      arrival == Arrival::kTruncated ? Verdict::kMalformed : judge(mad, sender_.mad_class, flight.query);
  if (verdict == Verdict::kRedirected) {
    redirect(flight, redirection(mad));
    return;
  }
  if (verdict != Verdict::kAnswered) ++traffic_.bad_replies;
  if (verdict == Verdict::kBusy || verdict == Verdict::kMalformed) {
    retry(flight, verdict == Verdict::kBusy ? limits_.timeout / 2 : 0ms);
    return;
  }
  node(flight.target).answered = true;
  land(flight);
  handle(flight.target, Reply{flight.query, verdict, payload_of(mad)});
}

// Followed once, and only to a LID: a redirect by GID has none.
void Engine::redirect(Flight& flight, const Address& address) {
  if (flight.redirected || sender_.mad_class != MadClass::kPerformance || !is_unicast(address.lid) ||
      address.queue_pair == 0) {
    ++traffic_.bad_replies;
    retry(flight, 0s);
    return;
  }
  flight.redirected = true;
  node(flight.target).redirect = address;
  resend_after(flight, 0s);
}

void Engine::retry(Flight& flight, Clock::duration pause) {
  Node& to = node(flight.target);
  if (++flight.failures > limits_.retries || (to.was_silent && !to.answered) || stopping_) {
    ++to.abandoned;
    land(flight);
  } else {
    resend_after(flight, pause);
  }
}

void Engine::resend_after(Flight& flight, Clock::duration pause) {
  flight.state = Flight::State::kToResend;
  flight.due = now_ + pause;
  next_due_ = std::min(next_due_, flight.due);
}

void Engine::land(Flight& flight) {
  flight.state = Flight::State::kFree;
  free_flights_.push_back(static_cast<std::size_t>(&flight - flights_.data()));
  --node(flight.target).in_flight;
  offer_turn(flight.target);
}

}  // namespace collectors::umad
