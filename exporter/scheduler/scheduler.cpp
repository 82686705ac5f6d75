#include "exporter/scheduler/scheduler.h"

#include <algorithm>

namespace exporter {

using collectors::Clock;
using collectors::Definition;
using collectors::TimePoint;
using Slot = Runner::Slot;
using SlotPtr = Runner::SlotPtr;
using namespace std::chrono_literals;

Scheduler::Scheduler(Options options, Registry& registry)
    : runner_{std::move(options),
              registry,
              mutex_,
              {.polls_ended = [this] { poll_ended_.notify_all(); },
               .needs_supervision = [this] { timer_called_.notify_one(); },
               .wants_a_poll = [this](const Definition* definition) { wake(definition); }}},
      timer_{[this] { keep_time(); }} {}

Scheduler::~Scheduler() { stop(0s); }

void Scheduler::configure(config::Settings settings) {
  const std::scoped_lock lock{mutex_};
  runner_.configure(std::move(settings));
  timer_called_.notify_one();
}

void Scheduler::refresh(const Selection& selection, Duration patience) {
  std::unique_lock lock{mutex_};
  const TimePoint start = Clock::now();
  for (const SlotPtr& slot : runner_.slots()) {
    const bool may_poll =
        start >= next_poll(*slot) || (runner_.options().purpose == collectors::Purpose::kServe &&
                                      start >= slot->cadence.after(slot->schedule.min_interval));
    if (may_poll && slot->awaited.empty() && is_selected(selection, *slot->definition))
      runner_.start_poll(slot, start);
  }
  const auto is_waiting = [&] {
    return std::ranges::any_of(runner_.slots(), [&](const SlotPtr& slot) {
      return !slot->awaited.empty() && is_selected(selection, *slot->definition);
    });
  };
  // The scrape supervises its own polls, which saves waking the timer for those that end at once.
  const auto waiting = waiting_scrapes_.insert(patience);
  while (is_waiting()) {
    if (poll_ended_.wait_for(lock, Workers::kStuckAfter, [&] { return !is_waiting(); })) break;
    const TimePoint now = Clock::now();
    const bool out_of_patience = now >= start + patience;
    const bool may_give_up =
        out_of_patience && patience == *waiting_scrapes_.rbegin();  // not for a more patient one
    runner_.supervise(now, may_give_up ? patience / 2 : runner_.options().hung_after);
    if (out_of_patience) break;
  }
  waiting_scrapes_.erase(waiting);
  if (next_duty(Clock::now()) < timer_sleeps_until_) timer_called_.notify_one();
}

bool Scheduler::stop(Duration patience) {
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
    runner_.disable_all();
    timer_called_.notify_one();
  }
  return runner_.join(patience);
}

void Scheduler::keep_time() {
  std::unique_lock lock{mutex_};
  while (!stopping_) {
    const TimePoint now = Clock::now();
    runner_.supervise(now,
                      waiting_scrapes_.empty() ? runner_.options().slow_after : runner_.options().hung_after);
    for (const SlotPtr& slot : runner_.slots()) {
      if (slot->awaited.empty() && now >= next_poll(*slot)) runner_.start_poll(slot, now);
    }
    timer_sleeps_until_ = next_duty(now);
    timer_called_.wait_until(lock, timer_sleeps_until_);
  }
}

void Scheduler::wake(const Definition* definition) {
  const std::scoped_lock lock{mutex_};
  const auto slot = std::ranges::find(runner_.slots(), definition, &Slot::definition);
  if (slot != runner_.slots().end()) (*slot)->woken = true;
  timer_called_.notify_one();
}

TimePoint Scheduler::next_poll(const Slot& slot) const {
  const bool has_polled = slot.cadence.started() != collectors::kNever;
  if (runner_.options().purpose == collectors::Purpose::kOnce && has_polled) return TimePoint::max();
  return slot.cadence.after(slot.woken ? Duration::zero() : slot.schedule.interval);
}

TimePoint Scheduler::next_duty(TimePoint now) const {
  TimePoint next =
      now + (runner_.is_reading() ? std::min<Duration>(runner_.options().hung_after / 4, 1s) : 1h);
  for (const SlotPtr& slot : runner_.slots()) {
    next = std::min(next, slot->awaited.empty() ? next_poll(*slot) : now + Workers::kStuckAfter);
  }
  return next;
}

}  // namespace exporter
