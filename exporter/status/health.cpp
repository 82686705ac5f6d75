#include "exporter/status/health.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace exporter::status {

std::string_view Advice::level_name() const {
  constexpr std::array kNames{"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(level));
}

std::string Advice::where() const {
  constexpr std::size_t kNamed = 12;
  const auto named_end = std::next(subjects.begin(), std::min(subjects.size(), kNamed));
  std::string text =
      subjects.empty() ? "this host" : fmt::to_string(fmt::join(subjects.begin(), named_end, ", "));
  if (subjects.size() > kNamed) text += fmt::format(" and {} more", subjects.size() - kNamed);
  return fmt::format("{} ({})", text, fmt::join(collectors, ", "));
}

std::vector<Advice> advice_of(const Report& report) {
  std::map<std::tuple<int, std::string, std::string>, Advice> gathered;
  for (const CollectorReport& collector : report.collectors) {
    const bool was_asked_for_in_vain = !collector.present && !collector.definition->defaults.enabled;
    for (const auto& [own_level, subject, problem, fix] : collector.findings) {
      const auto level = was_asked_for_in_vain ? collectors::Finding::Level::kError : own_level;
      Advice& advice =
          gathered.try_emplace({-static_cast<int>(level), problem, fix}, Advice{level, problem, fix})
              .first->second;
      if (!subject.empty()) advice.subjects.insert(subject);
      advice.collectors.insert(collector.definition->name);
    }
  }
  std::vector<Advice> sorted;
  sorted.reserve(gathered.size());
  for (auto& [key, advice] : gathered) sorted.push_back(std::move(advice));
  return sorted;
}

std::string_view health_of(const CollectorReport& collector) {
  if (!collector.has_polled) return "starting";
  if (!collector.success) return "failed";
  if (!collector.present) return "nothing to read";
  const auto errors =
      std::ranges::count(collector.findings, collectors::Finding::Level::kError, &collectors::Finding::level);
  return errors == 0 ? "ok" : "has errors";
}

}  // namespace exporter::status
