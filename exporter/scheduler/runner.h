#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>

#include "collectors/core/definition.h"
#include "exporter/registry/registry.h"
#include "exporter/scheduler/cadence.h"
#include "exporter/scheduler/workers.h"

namespace exporter {

// Holds the enabled collectors, runs the parts of their polls, and gives up waiting for those that hang.
// The scheduler says when. Every call but the constructor and join() is made with its mutex held.
class Runner {
 public:
  using Duration = collectors::Clock::duration;
  struct Options {
    std::span<const collectors::Definition* const> catalog;
    collectors::Environment environment;
    collectors::Purpose purpose = collectors::Purpose::kServe;
    Duration slow_after = std::chrono::seconds{5};  // a waiting scrape's patience decides instead
    Duration hung_after = std::chrono::seconds{30};
    std::size_t max_workers = 2048;  // each device that hangs holds one
    std::function<void(std::string_view)> progress = [](std::string_view) {};
  };
  struct Events {
    std::function<void()> polls_ended;
    std::function<void()> needs_supervision;
    std::function<void(const collectors::Definition*)> wants_a_poll;  // called without the mutex
  };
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
  using SlotPtr = std::shared_ptr<Slot>;

  Runner(Options options, Registry& registry, std::mutex& mutex, Events events);

  // Starts and stops collectors as `settings` says, and marks them all as woken.
  void configure(config::Settings settings);
  void start_poll(const SlotPtr& slot, collectors::TimePoint now);
  // Gives up on the reads that have been silent for `slow_after`, and finds workers for the parts behind
  // them.
  void supervise(collectors::TimePoint now, Duration slow_after);
  void disable_all();
  // False if a read is still running after `patience`.
  [[nodiscard]] bool join(Duration patience) { return workers_.finish(patience); }

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const std::vector<SlotPtr>& slots() const { return slots_; }
  [[nodiscard]] bool is_reading() const { return !reads_.empty(); }

 private:
  struct Read {
    collectors::TimePoint last_sign_of_life;
    bool is_slow = false;
  };
  using TaskPtr = std::shared_ptr<Task>;

  [[nodiscard]] SlotPtr enable(const collectors::Definition* definition);
  void disable(const SlotPtr& slot);
  void start_parts(const SlotPtr& slot, std::vector<collectors::Part> parts, collectors::TimePoint polled);
  template <class Work, class Then>
  void submit(const SlotPtr& slot, const TaskPtr& task, collectors::TimePoint polled, Work work, Then then);
  void finish(Slot& slot, const TaskPtr& task, Duration took);
  void stop_awaiting(Slot& slot, const TaskPtr& task);
  void give_up_on(const void* lane, bool has_hung);
  void give_up_on(const SlotPtr& slot, const TaskPtr& task, bool has_hung);

  Options options_;
  Registry& registry_;
  std::mutex& mutex_;
  Events events_;
  std::shared_ptr<const config::Settings> settings_;
  std::vector<SlotPtr> slots_;         // in the catalog's order
  std::map<const void*, Read> reads_;  // running now, by lane
  std::uint64_t last_serial_ = 0;
  Workers workers_;
};

}  // namespace exporter
