#pragma once

#include <functional>
#include <future>
#include <optional>
#include <thread>

#include "collectors/core/result.h"
#include "collectors/fabric/topology.h"
#include "collectors/sources/umad/engine.h"
#include "config/fabric.h"

namespace collectors::fabric {

struct Walked {
  Result<Topology> topology;
  TimePoint started;
  Clock::duration duration;
  umad::Traffic traffic;
};

// Decides when the fabric is walked, and walks it on a thread of its own, so that no poll waits.
class Discovery {
 public:
  explicit Discovery(umad::Engine engine) : engine_{std::move(engine)} {}
  Discovery(const Discovery&) = delete;
  Discovery& operator=(const Discovery&) = delete;

  // Walks on the caller's thread. Not while a walk is under way.
  [[nodiscard]] Walked walk_now(const umad::Supervisor& supervisor, TimePoint now);

  // Something has changed: walk as soon as the settings allow.
  void request() { requested_ = true; }
  // `done` is called on the walk's thread once a topology can be taken.
  void start_if_due(const config::Fabric& settings, TimePoint now, const std::function<void()>& done);
  // The walk that has ended since the last call.
  [[nodiscard]] std::optional<Walked> take();

 private:
  [[nodiscard]] Clock::duration period(const config::Fabric& settings) const;

  umad::Engine engine_;
  bool requested_ = false;
  unsigned unfinished_walks_ = 0;  // in a row
  TimePoint last_start_ = kNever;
  Clock::duration last_duration_{};
  std::future<Walked> result_;
  std::jthread thread_;  // last, so that it is stopped and joined first
};

}  // namespace collectors::fabric
