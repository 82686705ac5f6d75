#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <thread>

#include "collectors/core/definition.h"
#include "exporter/registry/registry.h"
#include "exporter/scheduler/cadence.h"
#include "exporter/scheduler/workers.h"

namespace exporter {

// Decides when each collector polls, runs its parts, and gives up waiting for those that hang.
class Scheduler {
 public:
  using Duration = collectors::Clock::duration;
  struct Options {
    std::span<const collectors::Definition* const> catalog;
    collectors::Environment environment;
    collectors::Purpose purpose = collectors::Purpose::kServe;
    Duration slow_after =
        std::chrono::seconds{5};  // while no scrape is waiting, whose patience decides instead
    Duration hung_after = std::chrono::seconds{30};
    std::size_t max_workers = 2048;  // each device that hangs holds one
    std::function<void(std::string_view)> progress = [](std::string_view) {};
  };

  Scheduler(Options options, Registry& registry);
  ~Scheduler();  // waits for hung reads: a process that must end calls stop() and exits

  // Starts and stops collectors as `settings` says, and polls them all.
  void configure(config::Settings settings);
  // For a scrape: starts the polls that may start, and waits for them at most `patience`.
  void refresh(const Selection& selection, Duration patience);
  // False if a read is still running after `patience`.
  bool stop(Duration patience);

 private:
  // A part, or the planning of a poll.
  struct Task {
    Registry::PartId id;
    const void* lane;
    bool in_flight = false;
    Cadence cadence{};
    Duration last_took{};
  };
  // An enabled collector.
  struct Slot {
    const collectors::Definition* definition;
    std::shared_ptr<collectors::Collector> collector;
    config::Schedule schedule;
    std::stop_source stop;
    std::shared_ptr<Task> planning;
    std::map<std::pair<std::string, const void*>, std::shared_ptr<Task>> parts;  // by device and lane
    std::set<std::shared_ptr<Task>> awaited;  // the poll lasts until none is left
    Duration busy{};
    Duration charged{};  // the part of `busy` that the whole collector rests for
    collectors::TimePoint last_progress = collectors::kNever;
    Cadence cadence;
    bool woken = false;
  };
  struct Read {
    collectors::TimePoint last_sign_of_life;
    bool is_slow = false;
  };
  using SlotPtr = std::shared_ptr<Slot>;
  using TaskPtr = std::shared_ptr<Task>;

  // All of these but keep_time and wake are called with the mutex held.
  void keep_time();
  void wake(const collectors::Definition* definition);
  [[nodiscard]] SlotPtr enable(const collectors::Definition* definition);
  void disable(const SlotPtr& slot);
  [[nodiscard]] collectors::TimePoint next_poll(const Slot& slot) const;
  [[nodiscard]] collectors::TimePoint next_duty(collectors::TimePoint now) const;
  void start_poll(const SlotPtr& slot, collectors::TimePoint now);
  void start_parts(const SlotPtr& slot, std::vector<collectors::Part> parts, collectors::TimePoint polled);
  template <class Work, class Then>
  void submit(const SlotPtr& slot, const TaskPtr& task, collectors::TimePoint polled, Work work, Then then);
  void finish(Slot& slot, const TaskPtr& task, Duration took);
  void stop_awaiting(Slot& slot, const TaskPtr& task);
  void supervise(collectors::TimePoint now, Duration slow_after);
  void give_up_on(const void* lane, bool has_hung);
  void give_up_on(const SlotPtr& slot, const TaskPtr& task, bool has_hung);

  Options options_;
  Registry& registry_;
  std::mutex mutex_;
  std::condition_variable poll_ended_;
  std::condition_variable timer_called_;
  std::shared_ptr<const config::Settings> settings_;
  std::vector<SlotPtr> slots_;         // in the catalog's order
  std::map<const void*, Read> reads_;  // running now, by lane
  std::uint64_t last_serial_ = 0;
  std::multiset<Duration> waiting_scrapes_;  // their patience
  collectors::TimePoint timer_sleeps_until_ = collectors::kNever;
  bool stopping_ = false;
  Workers workers_;
  std::jthread timer_;
};

}  // namespace exporter
