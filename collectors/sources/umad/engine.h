#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "collectors/core/result.h"
#include "collectors/sources/umad/mad.h"
#include "collectors/sources/umad/transport.h"

namespace collectors::umad {

struct Limits {
  std::size_t window;           // requests in flight; at most 256
  std::size_t window_per_node;  // an agent serves one at a time, and its queue is short
  std::chrono::milliseconds timeout;
  unsigned retries;
};

struct Traffic {
  std::uint64_t sent = 0;
  std::uint64_t timeouts = 0;
  std::uint64_t bad_replies = 0;  // malformed, late, repeated, busy or refusing

  Traffic& operator+=(const Traffic& more);
};

struct Reply {
  Query query;
  Verdict verdict;  // kAnswered, kUnsupported or kRefused
  Payload payload;  // means something only if answered
};

struct Supervisor {
  std::stop_token stop;
  std::function<void(std::uint64_t sent)> progress = [](std::uint64_t) {};  // ten times a second
};

// Keeps a window of requests in flight, taking the nodes in turn, so that no slow node holds up the others.
class Engine {
 public:
  enum class Target : std::uint32_t {};
  using Handler = std::function<void(Target, const Reply&)>;

  Engine(std::unique_ptr<Transport> transport, const Sender& sender, const Limits& limits);

  // A node to ask. Targets last until the end of the next run. One that `was_silent` gets no retry until it
  // has answered.
  [[nodiscard]] Target add_target(Destination destination, bool was_silent = false);
  [[nodiscard]] const Destination& destination(Target target) const;
  void ask(Target target, const Query& query);

  // Sends all that was asked, and what `handle` asks meanwhile. A query that stays unanswered has no reply.
  // Fails if the transport does or a stop is requested; in the latter case nothing is left in flight.
  [[nodiscard]] Result<void> run(const Handler& handle, const Supervisor& supervisor);

  // What was counted since the last call.
  [[nodiscard]] Traffic take_traffic();
  [[nodiscard]] TimePoint now() const { return transport_->now(); }

 private:
  struct Node {
    Destination destination;
    bool was_silent;
    std::optional<Address> redirect{};  // not kept past the run: the LID may be another node's by then
    std::vector<Query> queries{};
    std::size_t next = 0;
    std::size_t in_flight = 0;
    unsigned abandoned = 0;  // queries whose retries ran out
    bool answered = false;
    bool waiting = false;  // is in turns_
  };

  struct Flight {
    enum class State { kFree, kSent, kToResend };

    State state = State::kFree;
    Target target{};
    Query query{};
    std::uint32_t transaction = 0;
    unsigned failures = 0;
    bool redirected = false;
    TimePoint due{};
  };

  [[nodiscard]] Node& node(Target target) { return nodes_[static_cast<std::size_t>(target)]; }
  [[nodiscard]] bool may_send(const Node& node) const;
  void offer_turn(Target target);
  [[nodiscard]] Result<void> step(const Handler& handle);
  void advance_clock();
  [[nodiscard]] Result<void> fill_window();
  [[nodiscard]] Result<void> serve_deadlines();
  [[nodiscard]] Result<void> send(Flight& flight);
  void dispatch(Arrival arrival, const Mad& mad, const Handler& handle);
  void redirect(Flight& flight, const Address& address);
  void retry(Flight& flight, Clock::duration pause);
  void resend_after(Flight& flight, Clock::duration pause);
  void land(Flight& flight);

  std::unique_ptr<Transport> transport_;
  Sender sender_;
  Limits limits_;
  std::deque<Node> nodes_;
  std::deque<Target> turns_;
  std::vector<Flight> flights_;
  std::vector<std::size_t> free_flights_;
  std::uint32_t serial_ = 0;
  TimePoint now_{};
  TimePoint next_due_{};  // no flight is due before this
  bool stopping_ = false;
  Traffic traffic_;
};

}  // namespace collectors::umad
