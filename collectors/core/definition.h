#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "collectors/core/collector.h"
#include "collectors/core/metric.h"
#include "config/settings.h"

namespace collectors {

namespace host {
class Host;
class Owners;
}  // namespace host

// What a collector is made with.
struct Environment {
  std::shared_ptr<host::Host> host;
  std::shared_ptr<host::Owners> owners;
  std::function<void()> wake{};  // asks for a poll now; any thread may call it while the collector lives
};

// Sections share no family, so each is rendered by itself: a host's poll does not render the fabric again.
enum class Section { kHost, kFabric };

// A collector's line in the catalog.
struct Definition {
  std::string_view name;
  std::string_view summary;
  config::Schedule defaults;
  Section section;
  std::unique_ptr<Collector> (*make)(const Environment&);
  std::vector<Metric> (*metrics)();  // for the reference
  // Set where the settings themselves call for the collector, which then has no flag and no section in the
  // file.
  bool (*is_needed)(const config::Settings&) = nullptr;

  [[nodiscard]] config::Schedule schedule(const config::Settings& settings) const {
    if (is_needed != nullptr) return {is_needed(settings), defaults.interval, defaults.min_interval};
    return settings.collectors.find(name)->second;
  }
};

}  // namespace collectors
