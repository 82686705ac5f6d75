#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "collectors/core/time.h"

namespace exporter {

// Runs jobs in order, one at a time within a lane. One thread does them all, as a hand-off costs more than
// most jobs; another joins only when those at work are stuck.
class Workers {
 public:
  static constexpr std::chrono::milliseconds kStuckAfter{20};

  explicit Workers(std::size_t max_threads) : max_threads_{max_threads} {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();  // waits for running jobs

  void submit(const void* lane, std::function<void()> job);
  // Call every kStuckAfter while jobs are waiting. False if one needs a thread and none can be had.
  bool relieve_stuck();
  // False if some job is still running after `patience`.
  [[nodiscard]] bool finish(collectors::Clock::duration patience);

 private:
  struct Job {
    const void* lane;
    std::function<void()> run;
  };
  // Shared with the threads, which are detached because one may never return.
  struct State {
    std::mutex mutex;
    std::condition_variable called;
    std::condition_variable thread_ended;
    std::deque<Job> queue;
    std::map<const void*, collectors::TimePoint> running;  // by lane, since when
    std::size_t threads = 0;
    std::size_t idle = 0;
    bool help_is_coming = false;
    bool finishing = false;

    [[nodiscard]] std::deque<Job>::iterator next_job();
    void work();
  };

  bool call_for_help_if_needed();

  std::size_t max_threads_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace exporter
