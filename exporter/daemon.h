#pragma once

#include "exporter/flags.h"
#include "exporter/http/server.h"
#include "exporter/pipeline.h"

namespace exporter {

// Serves until SIGTERM or SIGINT, and reloads on SIGHUP.
class Daemon {
 public:
  // Call before any thread starts: threads inherit the mask, so the signals then reach run() alone.
  static void hold_signals();

  Daemon(const Flags& flags, const Log& log, Pipeline& pipeline, http::WebConfigReading web_config);
  // Returns the exit status.
  [[nodiscard]] int run(config::Settings settings);

 private:
  void reload();

  const Flags& flags_;
  const Log& log_;
  Pipeline& pipeline_;
  http::LiveWebConfig web_config_;
  http::Server server_;
};

}  // namespace exporter
