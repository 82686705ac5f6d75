#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/result.h"
#include "collectors/core/snapshot.h"
#include "collectors/core/time.h"
#include "config/settings.h"

namespace collectors {

enum class Purpose {
  kServe,
  kOnce,  // `once` and `doctor`: the only poll. It writes nothing, and finishes what serving leaves for
          // later.
};

// All that a collector knows of the world besides its sources.
struct Poll {
  const config::Settings& settings;  // a reload changes them between polls, and keeps the collector
  TimePoint now{};                   // the same for all polls that one scrape starts
  TimePoint served = kNever;         // `now` of this part's newest snapshot that every scraper has received
  Purpose purpose = Purpose::kServe;
  std::stop_token stop{};
  // For long work: shows on a terminal under `once`, and tells the scheduler that the read has not hung.
  std::function<void(std::string_view)> progress = [](std::string_view) {};
};

// A piece of a poll that succeeds, fails or hangs by itself.
struct Part {
  std::string device;  // empty for what belongs to no device
  // The address of the state that `read` uses and keeps alive. Parts of one lane run one at a time, in order,
  // even across collectors: that state needs no lock, and a hang in it holds one worker only.
  const void* lane;
  std::function<Result<Snapshot>(const Poll&)> read;
};

class Collector {
 public:
  virtual ~Collector() = default;
  // Lists the parts of one poll, without touching hardware. Runs in the lane `this`.
  // A part that is no longer listed loses its series.
  [[nodiscard]] virtual Result<std::vector<Part>> plan(const Poll& poll) = 0;
};

}  // namespace collectors
