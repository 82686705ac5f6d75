#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace collectors {

enum class MetricType { kCounter, kGauge };

// A family of series. Constants of this type make up the tables from which docs/metrics.md is generated.
struct Metric {
  std::string_view name;
  MetricType type;
  std::string_view labels;  // for the reference: "device, port"
  std::string_view help;
};

constexpr Metric counter(std::string_view name, std::string_view labels, std::string_view help) {
  return {name, MetricType::kCounter, labels, help};
}

constexpr Metric gauge(std::string_view name, std::string_view labels, std::string_view help) {
  return {name, MetricType::kGauge, labels, help};
}

// A family whose name is known only at run time, such as a driver's counter.
class OwnedMetric {
 public:
  OwnedMetric(std::string name, MetricType type, std::string help)
      : name_{std::move(name)}, help_{std::move(help)}, metric_{name_, type, {}, help_} {}
  OwnedMetric(const OwnedMetric&) = delete;
  OwnedMetric& operator=(const OwnedMetric&) = delete;

  [[nodiscard]] const Metric& get() const { return metric_; }

 private:
  std::string name_;
  std::string help_;
  Metric metric_;
};

}  // namespace collectors
