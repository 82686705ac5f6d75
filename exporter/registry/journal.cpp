#include "exporter/registry/journal.h"

namespace exporter {
namespace {

using collectors::Finding;

Log::Level log_level(Finding::Level level) {
  if (level == Finding::Level::kNote) return Log::Level::kInfo;
  return level == Finding::Level::kWarning ? Log::Level::kWarn : Log::Level::kError;
}

}  // namespace

void Journal::update(std::string_view collector, std::span<const Finding> before,
                     std::span<const Finding> after) {
  for (const Finding& finding : after) {
    if (++reporters_[finding] > 1) continue;
    log_.write(log_level(finding.level), finding.problem,
               {{"collector", collector}, {"subject", finding.subject}, {"fix", finding.fix}});
  }
  for (const Finding& finding : before) {
    if (--reporters_[finding] > 0) continue;
    reporters_.erase(finding);
    log_.write(Log::Level::kInfo, "resolved",
               {{"collector", collector}, {"subject", finding.subject}, {"was", finding.problem}});
  }
}

}  // namespace exporter
