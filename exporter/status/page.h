#pragma once

#include <mutex>
#include <string>

#include "exporter/registry/registry.h"
#include "exporter/scheduler/scheduler.h"
#include "exporter/status/rates.h"

namespace exporter::status {

// The page at /. All its work is done when it is viewed, and none when metrics are scraped.
class Page {
 public:
  Page(Scheduler& scheduler, const Registry& registry) : scheduler_{scheduler}, registry_{registry} {}

  // The first view for some minutes takes a second, to read the counters twice. Any thread may call it.
  [[nodiscard]] std::string render();

 private:
  [[nodiscard]] Report fresh_report();

  Scheduler& scheduler_;
  const Registry& registry_;
  std::mutex mutex_;
  Rates rates_;
};

}  // namespace exporter::status
