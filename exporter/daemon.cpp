#include "exporter/daemon.h"

#include <fmt/core.h>

#include <csignal>

#include "exporter/routes.h"

namespace exporter {
namespace {

sigset_t handled_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) ::sigaddset(&signals, signal);
  return signals;
}

}  // namespace

void Daemon::hold_signals() {
  const sigset_t signals = handled_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

Daemon::Daemon(const Flags& flags, const Log& log, Pipeline& pipeline)
    : flags_{flags},
      log_{log},
      pipeline_{pipeline},
      server_{[&pipeline](const http::Request& request) { return route(request, pipeline); }} {}

int Daemon::run(config::Settings settings) {
  pipeline_.scheduler.configure(std::move(settings));
  const auto addresses = server_.listen(flags_.listen_addresses);
  if (!addresses) {
    log_.write(Log::Level::kError, addresses.error().message,
               {{"fix", "stop what holds the port, or choose another --web.listen-address"}});
    return kExitFailure;
  }
  for (const auto& [host, port] : *addresses) {
    log_.write(Log::Level::kInfo, "listening",
               {{"address", fmt::format("{}:{}", host, port)}, {"version", version()}});
  }

  const sigset_t signals = handled_signals();
  for (int signal = 0; ::sigwait(&signals, &signal) == 0 && signal == SIGHUP;) reload();
  log_.write(Log::Level::kInfo, "stopping");
  return 0;
}

void Daemon::reload() {
  auto settings = flags_.load_settings();
  pipeline_.own_metrics.record_reload(settings.has_value());
  if (!settings) {
    log_.write(Log::Level::kError, "reload refused; the running settings stay in force",
               {{"cause", settings.error()}});
    return;
  }
  pipeline_.scheduler.configure(std::move(*settings));
  log_.write(Log::Level::kInfo, "reloaded", {{"file", flags_.config_file}});
}

}  // namespace exporter
