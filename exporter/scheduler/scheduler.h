#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "exporter/scheduler/runner.h"

namespace exporter {

// Decides when each collector polls, and how long a scrape waits for it.
class Scheduler {
 public:
  using Duration = Runner::Duration;
  using Options = Runner::Options;

  Scheduler(Options options, Registry& registry);
  ~Scheduler();  // waits for hung reads: a process that must end calls stop() and exits

  // Starts and stops collectors as `settings` says, and polls them all.
  void configure(config::Settings settings);
  // For a scrape: starts the polls that may start, and waits for them at most `patience`.
  void refresh(const Selection& selection, Duration patience);
  // False if a read is still running after `patience`.
  bool stop(Duration patience);

 private:
  void keep_time();
  void wake(const collectors::Definition* definition);
  // These two are called with the mutex held.
  [[nodiscard]] collectors::TimePoint next_poll(const Runner::Slot& slot) const;
  [[nodiscard]] collectors::TimePoint next_duty(collectors::TimePoint now) const;

  std::mutex mutex_;
  std::condition_variable poll_ended_;
  std::condition_variable timer_called_;
  std::multiset<Duration> waiting_scrapes_;  // their patience
  collectors::TimePoint timer_sleeps_until_ = collectors::kNever;
  bool stopping_ = false;
  Runner runner_;
  std::jthread timer_;
};

}  // namespace exporter
