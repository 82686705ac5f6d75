#include "collectors/links/attempt.h"

#include <fmt/core.h>

#include <cerrno>

#include "collectors/core/capability.h"

namespace collectors::links {
namespace {

using Level = Finding::Level;

}  // namespace

bool Attempt::pursue(Setting& setting, const std::string& link, const Poll& poll, Snapshot& out) {
  auto in_force = setting.is_in_force();
  if (in_force == false && !has_been_in_force_) {
    if (poll.purpose == Purpose::kOnce) {
      if (!has_capability(CAP_NET_ADMIN)) refusal_ = failed("", EPERM).value();
    } else if (backoff_.due(poll.now)) {
      const auto written = setting.write();
      refusal_ = written ? failed("the kernel took it, but does not read it back").value() : written.error();
      if (!refusal_->is(std::errc::device_or_resource_busy)) backoff_.refused(poll.now);
      in_force = setting.is_in_force();
    }
  }
  if (!in_force) {
    out.report({Level::kError, link,
                fmt::format("links: cannot read {}: {}", setting.name(), in_force.error().message), ""});
    return false;
  }
  has_been_in_force_ = has_been_in_force_ || *in_force;
  if (!*in_force) out.report(explain(setting.name(), link));
  const auto mistakes = setting.mistakes(link);
  for (const Finding& mistake : mistakes) out.report(mistake);
  return *in_force && mistakes.empty();
}

Finding Attempt::explain(std::string_view setting, const std::string& link) const {
  const auto finding = [&](Level level, std::string_view problem, std::string fix) {
    return Finding{level, link, fmt::format("links: {} {}", setting, problem), std::move(fix)};
  };
  if (has_been_in_force_)
    return finding(Level::kWarning, "was changed by someone else", "reload to apply the configuration again");
  if (!refusal_)
    return finding(Level::kNote, "is not in force yet", "the daemon sets it when it starts or reloads");
  if (refusal_->is(std::errc::operation_not_permitted)) {
    return {Level::kError, "", "links: settings cannot be applied without CAP_NET_ADMIN",
            "grant that capability, outside any user namespace, or remove `links`"};
  }
  if (refusal_->is(std::errc::device_or_resource_busy)) {
    return finding(Level::kError, "is busy: counter sets made under another mode are alive",
                   "nothing, unless their jobs never end; it is tried again at each poll");
  }
  if (refusal_->is(std::errc::operation_not_supported)) {
    return finding(Level::kError, "is not supported by this port's driver", "narrow the rule's match");
  }
  return finding(Level::kError, "was refused: " + refusal_->message,
                 "look for the driver's reason in the kernel log");
}

}  // namespace collectors::links
