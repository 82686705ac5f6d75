#include "exporter/scheduler/runner.h"

#include <algorithm>
#include <exception>

namespace exporter {
namespace {

using collectors::Clock;
using collectors::Definition;
using collectors::Part;
using collectors::Poll;
using collectors::Result;
using collectors::TimePoint;
using namespace std::chrono_literals;

// A device that takes longer rests by itself, and does not make the others' values old.
constexpr auto kLongRead = 250ms;

template <class Work>
auto without_throwing(const Work& work, const Poll& poll) -> decltype(work(poll)) {
  try {
    return work(poll);
  } catch (const std::exception& error) {
    return collectors::failed(error.what());
  }
}

}  // namespace

Runner::Runner(Options options, Registry& registry, std::mutex& mutex, Events events)
    : options_{std::move(options)},
      registry_{registry},
      mutex_{mutex},
      events_{std::move(events)},
      workers_{options_.max_workers} {}

void Runner::configure(config::Settings settings) {
  settings.generation = settings_ ? settings_->generation + 1 : 0;
  settings_ = std::make_shared<const config::Settings>(std::move(settings));
  const std::vector<SlotPtr> before = std::exchange(slots_, {});
  for (const Definition* definition : options_.catalog) {
    const config::Schedule schedule = definition->schedule(*settings_);
    const auto known = std::ranges::find(before, definition, &Slot::definition);
    if (schedule.enabled) {
      slots_.push_back(known != before.end() ? *known : enable(definition));
      slots_.back()->schedule = schedule;
      slots_.back()->woken = true;
    } else if (known != before.end()) {
      disable(*known);
      registry_.set_enabled(definition, false);
    }
  }
}

void Runner::disable_all() {
  for (const SlotPtr& slot : std::exchange(slots_, {})) disable(slot);
}

Runner::SlotPtr Runner::enable(const Definition* definition) {
  auto slot = std::make_shared<Slot>();
  slot->definition = definition;
  collectors::Environment environment = options_.environment;
  environment.wake = [this, definition] { events_.wants_a_poll(definition); };
  slot->collector = definition->make(environment);
  slot->planning = std::make_shared<Task>(Task{{definition, ++last_serial_, ""}, slot->collector.get()});
  registry_.set_enabled(definition, true);
  return slot;
}

void Runner::disable(const SlotPtr& slot) {
  slot->stop.request_stop();
  events_.polls_ended();
  // A collector's destructor may wait for a thread of its own, so a worker runs it.
  workers_.submit(slot->planning->lane, [collector = std::move(slot->collector)] {});
}

// Runs `work` on a worker, and then gives its result to `then` with the mutex held.
template <class Work, class Then>
void Runner::submit(const SlotPtr& slot, const TaskPtr& task, TimePoint polled, Work work, Then then) {
  task->in_flight = true;
  const auto ahead = reads_.find(task->lane);
  if (ahead != reads_.end() && ahead->second.is_slow) {
    registry_.mark_slow(task->id);
  } else {
    slot->awaited.insert(task);
  }
  workers_.submit(task->lane, [=, this, work = std::move(work), then = std::move(then)] {
    std::unique_lock lock{mutex_};
    if (slot->stop.stop_requested()) return;
    const auto settings = settings_;
    const Poll poll{*settings,
                    polled,
                    registry_.served(task->id),
                    options_.purpose,
                    slot->stop.get_token(),
                    [&](std::string_view text) {
                      options_.progress(text);
                      const std::scoped_lock relock{mutex_};
                      reads_[task->lane].last_sign_of_life = Clock::now();
                    }};
    const TimePoint began = Clock::now();
    task->cadence.start(polled);
    reads_[task->lane] = {began};
    lock.unlock();
    auto result = without_throwing(work, poll);
    lock.lock();
    reads_.erase(task->lane);
    if (slot->stop.stop_requested()) return;
    const Duration took = Clock::now() - began;
    then(std::move(result));
    finish(*slot, task, took);
  });
}

void Runner::start_poll(const SlotPtr& slot, TimePoint now) {
  slot->cadence.start(now);
  slot->woken = false;
  slot->busy = slot->charged = {};
  slot->last_progress = now;
  if (slot->planning->in_flight) return;
  submit(
      slot, slot->planning, now,
      [collector = slot->collector](const Poll& poll) { return collector->plan(poll); },
      [this, slot, now](Result<std::vector<Part>> parts) {
        if (parts) {
          registry_.remove(slot->planning->id);
        } else {
          registry_.publish(slot->planning->id, tl::unexpected{parts.error()}, now);
        }
        start_parts(slot, std::move(parts).value_or(std::vector<Part>{}), now);
      });
}

void Runner::start_parts(const SlotPtr& slot, std::vector<Part> parts, TimePoint polled) {
  auto unlisted = std::exchange(slot->parts, {});
  for (Part& part : parts) {
    const std::pair key{part.device, part.lane};
    if (auto known = unlisted.extract(key)) slot->parts.insert(std::move(known));
    TaskPtr& task = slot->parts[key];
    if (!task)
      task = std::make_shared<Task>(Task{{slot->definition, ++last_serial_, part.device}, part.lane});
    if (task->in_flight) continue;
    if (polled < task->cadence.after(0s)) {
      registry_.mark_slow(task->id);
      continue;
    }
    submit(slot, task, polled, std::move(part.read),
           [this, slot, task, polled](Result<collectors::Snapshot> outcome) {
             if (task->in_flight) registry_.publish(task->id, std::move(outcome), polled);
           });
  }
  for (const auto& [key, task] : unlisted) {
    registry_.remove(task->id);
    task->in_flight = false;  // whatever becomes of it is no longer of interest
  }
}

void Runner::finish(Slot& slot, const TaskPtr& task, Duration took) {
  task->in_flight = false;
  const bool was_awaited = slot.awaited.contains(task);
  const bool is_long = took > kLongRead && !task->id.device.empty();
  const Duration usual = std::min({took, std::exchange(task->last_took, took), options_.hung_after});
  // One stall alone earns no rest.
  task->cadence.end(!was_awaited ? usual : is_long ? took : 0s);
  slot.last_progress = Clock::now();
  if (was_awaited) {
    slot.busy += took;
    slot.charged += is_long ? 0s : took;
    stop_awaiting(slot, task);
    return;
  }
  registry_.conclude_poll(slot.definition, took);
  events_.needs_supervision();  // it may have started parts that no scrape supervises
}

void Runner::stop_awaiting(Slot& slot, const TaskPtr& task) {
  if (slot.awaited.erase(task) == 0 || !slot.awaited.empty()) return;
  const Duration lasted = Clock::now() - slot.cadence.started();  // less than the sum where parts overlap
  slot.cadence.end(std::min({slot.charged, lasted, options_.hung_after}));
  registry_.conclude_poll(slot.definition, std::min(slot.busy, lasted));
  // A scrape of some collectors only notices within kStuckAfter.
  if (std::ranges::all_of(slots_, [](const SlotPtr& other) { return other->awaited.empty(); }))
    events_.polls_ended();
}

void Runner::supervise(TimePoint now, Duration slow_after) {
  for (auto& [lane, read] : reads_) {
    const Duration silent = now - read.last_sign_of_life;
    const bool has_hung = silent >= options_.hung_after;
    if (!has_hung && (read.is_slow || silent < slow_after)) continue;
    read.is_slow = true;
    give_up_on(lane, has_hung);
  }
  if (workers_.relieve_stuck()) return;
  // No worker is left, so parts that wait for one have hung as well.
  for (const SlotPtr& slot : slots_) {
    if (now - slot->last_progress < options_.hung_after) continue;
    for (const TaskPtr& task : std::set{slot->awaited}) give_up_on(slot, task, true);
  }
}

void Runner::give_up_on(const void* lane, bool has_hung) {
  for (const SlotPtr& slot : slots_) {
    for (const auto& [key, task] : slot->parts) {
      if (task->lane == lane) give_up_on(slot, task, has_hung);
    }
    if (slot->planning->lane == lane) give_up_on(slot, slot->planning, has_hung);
  }
}

void Runner::give_up_on(const SlotPtr& slot, const TaskPtr& task, bool has_hung) {
  if (!task->in_flight) return;
  has_hung ? registry_.mark_hung(task->id) : registry_.mark_slow(task->id);
  stop_awaiting(*slot, task);
  if (has_hung && task == slot->planning) start_parts(slot, {}, collectors::kNever);  // no part can be read
}

}  // namespace exporter
