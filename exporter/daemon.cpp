#include "exporter/daemon.h"

#include <fmt/core.h>

#include <csignal>

#include "exporter/routes.h"
#include "exporter/systemd.h"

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

Daemon::Daemon(const Flags& flags, const Log& log, Pipeline& pipeline, http::WebConfigReading web_config)
    : flags_{flags},
      log_{log},
      pipeline_{pipeline},
      web_config_{std::move(web_config), log,
                  [&pipeline](bool applied) { pipeline.own_metrics.record_web_change(applied); }},
      server_{[&pipeline](const http::Request& request) { return route(request, pipeline); }, web_config_} {}

int Daemon::run(config::Settings settings) {
  pipeline_.scheduler.configure(std::move(settings));
  const auto addresses = server_.listen(flags_.listen_addresses);
  if (!addresses) {
    log_.write(Log::Level::kError, addresses.error().message,
               {{"fix", "stop what holds the port, or choose another --web.listen-address"}});
    return kExitFailure;
  }
  const auto web = web_config_.current();
  for (const auto& [host, port] : *addresses) {
    log_.write(Log::Level::kInfo, "listening",
               {{"address", fmt::format("{}:{}", host, port)},
                {"tls", web->tls ? "on" : "off"},
                {"basic_auth", web->auth ? "on" : "off"},
                {"version", version()}});
  }
  systemd::notify_ready("Serving");

  const sigset_t signals = handled_signals();
  for (int signal = 0; ::sigwait(&signals, &signal) == 0 && signal == SIGHUP;) reload();
  systemd::notify_stopping();
  log_.write(Log::Level::kInfo, "stopping");
  return 0;
}

void Daemon::reload() {
  systemd::notify_reloading();
  auto settings = flags_.load_settings().and_then(
      [&](config::Settings loaded) { return web_config_.reload().map([&] { return std::move(loaded); }); });
  pipeline_.own_metrics.record_reload(settings.has_value());
  if (!settings) {
    log_.write(Log::Level::kError, "reload refused; the running settings stay in force",
               {{"cause", settings.error()}});
    systemd::notify_ready("Serving with the old settings: the last reload was refused");
    return;
  }
  pipeline_.scheduler.configure(std::move(*settings));
  log_.write(Log::Level::kInfo, "reloaded", {{"file", flags_.config_file}});
  systemd::notify_ready("Serving");
}

}  // namespace exporter
