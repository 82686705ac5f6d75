#include "exporter/http/live_web_config.h"

#include <algorithm>
#include <array>

namespace exporter::http {
namespace {

std::array<bool, 4> protections_of(const WebConfig& web) {
  return {web.auth != nullptr, web.tls && web.tls->clients.required, web.tls && web.tls->clients.verified,
          web.tls && !web.tls->allowed_client_names.empty()};
}

}  // namespace

LiveWebConfig::LiveWebConfig(WebConfigReading first, const Log& log, std::function<void(bool)> on_change)
    : log_{log},
      on_change_{std::move(on_change)},
      last_reading_{std::move(first)},
      in_force_{*last_reading_.result} {}

std::shared_ptr<const WebConfig> LiveWebConfig::current() {
  const std::scoped_lock lock{mutex_};
  if (!last_reading_.is_outdated()) return in_force_;
  // A file that is being written is valid and empty for a moment, which must not open the door.
  const auto applied = read_again(false);
  on_change_(applied.has_value());
  if (applied) {
    log_.write(Log::Level::kInfo, "web configuration applied", {{"file", last_reading_.path}});
  } else {
    log_.write(Log::Level::kError, "web configuration refused; the last good one stays in force",
               {{"cause", applied.error()}});
  }
  return in_force_;
}

config::Parsed<void> LiveWebConfig::reload() {
  const std::scoped_lock lock{mutex_};
  return read_again(true);
}

config::Parsed<void> LiveWebConfig::read_again(bool may_drop_protection) {
  last_reading_ = WebConfigReading{last_reading_.path};
  if (!last_reading_.result) return tl::unexpected{last_reading_.result.error()};
  const WebConfig& next = **last_reading_.result;
  if (next.tls.has_value() != in_force_->tls.has_value()) {
    return tl::unexpected{last_reading_.path + ": turning TLS on or off needs a restart"};
  }
  const bool keeps_all =
      std::ranges::equal(protections_of(next), protections_of(*in_force_), std::greater_equal{});
  if (!keeps_all && !may_drop_protection) {
    return tl::unexpected{last_reading_.path + ": dropping passwords or a check of clients needs SIGHUP"};
  }
  in_force_ = *last_reading_.result;
  return {};
}

}  // namespace exporter::http
