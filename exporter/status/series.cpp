#include "exporter/status/series.h"

#include <cstring>

namespace exporter::status {

std::string Series::device() const {
  const std::string netns = label("netns");
  return netns.empty() ? label("device") : label("device") + '@' + netns;
}

void for_each_series(const CollectorReport& collector, const std::function<void(const Series&)>& visit) {
  for (const auto& snapshot : collector.snapshots) {
    for (const collectors::Sample& sample : snapshot->samples()) visit({*snapshot, sample});
  }
}

void for_each_series(const Report& report, std::string_view collector,
                     const std::function<void(const Series&)>& visit) {
  for (const CollectorReport& candidate : report.collectors) {
    if (candidate.definition->name == collector) for_each_series(candidate, visit);
  }
}

bool ByNumber::operator()(const std::string& left, const std::string& right) const {
  return ::strverscmp(left.c_str(), right.c_str()) < 0;
}

}  // namespace exporter::status
