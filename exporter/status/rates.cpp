#include "exporter/status/rates.h"

namespace exporter::status {
namespace {

constexpr std::chrono::minutes kLongestSpan{2};  // past which an average is not the present rate

bool has_a_rate(const Series& series) {
  const std::string_view name = series.name();
  return series.sample.metric->type == collectors::MetricType::kCounter &&
         (name.starts_with("rdma_qp_") || (name.starts_with("rdma_port_") && name.ends_with("_bytes_total")));
}

std::string key_of(const Series& series) {
  std::string key{series.name()};
  series.snapshot.for_each_label(series.sample.labels, [&](collectors::Label label) {
    key.append(1, '\0').append(label.name).append(1, '\0').append(label.value);
  });
  return key;
}

}  // namespace

bool Rates::observe(const Report& report) {
  const auto known = std::exchange(readings_, {});
  bool has_any = false;
  const auto observe_one = [&](const Series& series) {
    if (!has_a_rate(series)) return;
    std::string key = key_of(series);
    Reading reading{series.snapshot.made(), series.value()};
    if (const auto found = known.find(key); found != known.end()) {
      const Reading& before = found->second;
      const std::chrono::duration<double> span = reading.taken - before.taken;
      if (span < kShortestSpan) {
        reading = before;
      } else if (span <= kLongestSpan && reading.value >= before.value) {
        reading.per_second = (reading.value - before.value) / span.count();
      }
    }
    has_any = has_any || reading.per_second;
    readings_.emplace(std::move(key), reading);
  };
  for_each_series(report, "ports", observe_one);
  for_each_series(report, "qp_counters", observe_one);
  return has_any || readings_.empty();
}

std::optional<double> Rates::per_second(const Series& series) const {
  const auto found = readings_.find(key_of(series));
  return found != readings_.end() ? found->second.per_second : std::nullopt;
}

}  // namespace exporter::status
