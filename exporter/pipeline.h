#pragma once

#include "exporter/exposition/exposition.h"
#include "exporter/exposition/own_metrics.h"
#include "exporter/log/log.h"
#include "exporter/registry/registry.h"
#include "exporter/scheduler/scheduler.h"
#include "exporter/status/page.h"

namespace exporter {

// The way from the kernel to text, which serving and the one-poll commands share.
struct Pipeline {
  Pipeline(const Log& log, collectors::Purpose purpose);

  // For Purpose::kOnce: waits until each part has been read or has hung.
  [[nodiscard]] Report poll_once(config::Settings settings);

  Registry registry;
  Scheduler scheduler;
  OwnMetrics own_metrics;
  Exposition exposition;
  status::Page status_page{scheduler, registry};
};

}  // namespace exporter
