#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "exporter/registry/report.h"

// `doctor` and the status page read the snapshots that /metrics serves, so the three cannot disagree.
namespace exporter::status {

struct Series {
  const collectors::Snapshot& snapshot;
  const collectors::Sample& sample;

  [[nodiscard]] std::string_view name() const { return sample.metric->name; }
  [[nodiscard]] std::string label(std::string_view label) const {
    return std::string{snapshot.label(sample.labels, label)};
  }
  [[nodiscard]] double value() const { return snapshot.true_value(sample); }
  [[nodiscard]] std::string device() const;  // as findings name it: NAME, or NAME@NETNS
};

void for_each_series(const CollectorReport& collector, const std::function<void(const Series&)>& visit);
// Those of the named collector, if it is enabled.
void for_each_series(const Report& report, std::string_view collector,
                     const std::function<void(const Series&)>& visit);

// Puts mlx5_2 before mlx5_10.
struct ByNumber {
  bool operator()(const std::string& left, const std::string& right) const;
};

}  // namespace exporter::status
