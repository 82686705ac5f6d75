#include "exporter/scheduler/workers.h"

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

namespace exporter {
namespace {

using collectors::Clock;

constexpr std::size_t kMaxIdle = 2;

}  // namespace

Workers::~Workers() {
  while (!finish(std::chrono::hours{1})) {
  }
}

void Workers::submit(const void* lane, std::function<void()> job) {
  const std::scoped_lock lock{state_->mutex};
  state_->queue.push_back({lane, std::move(job)});
  call_for_help_if_needed();
}

bool Workers::relieve_stuck() {
  const std::scoped_lock lock{state_->mutex};
  return call_for_help_if_needed();
}

bool Workers::finish(Clock::duration patience) {
  std::unique_lock lock{state_->mutex};
  state_->finishing = true;
  state_->called.notify_all();
  return state_->thread_ended.wait_for(lock, patience, [&] { return state_->threads == 0; });
}

bool Workers::call_for_help_if_needed() {
  State& state = *state_;
  const auto stuck_since = Clock::now() - kStuckAfter;
  const bool all_stuck =
      std::ranges::all_of(state.running, [&](const auto& job) { return job.second <= stuck_since; });
  if (!all_stuck || state.help_is_coming || state.next_job() == state.queue.end()) return true;
  if (state.idle > 0) {
    state.called.notify_one();
  } else {
    if (state.threads == max_threads_) return false;
    try {
      std::thread{[shared = state_] { shared->work(); }}.detach();
    } catch (const std::system_error&) {
      return false;  // at the process's limit on threads
    }
    ++state.threads;
  }
  state.help_is_coming = true;
  return true;
}

std::deque<Workers::Job>::iterator Workers::State::next_job() {
  return std::ranges::find_if(queue, [&](const Job& job) { return !running.contains(job.lane); });
}

void Workers::State::work() {
  std::unique_lock lock{mutex};
  while (true) {
    help_is_coming = false;
    for (auto next = next_job(); next != queue.end(); next = next_job()) {
      Job job = std::move(*next);
      queue.erase(next);
      running.emplace(job.lane, Clock::now());
      lock.unlock();
      std::exchange(job.run, nullptr)();  // what the job holds is released outside the lock too
      lock.lock();
      running.erase(job.lane);
    }
    if (finishing || idle >= kMaxIdle) break;
    ++idle;
    called.wait(lock, [&] { return help_is_coming || finishing; });
    --idle;
  }
  --threads;
  thread_ended.notify_all();
}

}  // namespace exporter
