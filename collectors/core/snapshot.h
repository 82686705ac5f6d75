#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "collectors/core/finding.h"
#include "collectors/core/metric.h"
#include "collectors/core/time.h"

namespace collectors {

struct Label {
  std::string_view name;   // a literal
  std::string_view value;  // any bytes; an empty one leaves the label out
};

// Stands for a set of labels within one snapshot, so that a port's many series share one.
enum class LabelsId : std::uint32_t { kNone = 0 };

// Counts stay integers, because a double is inexact past 2^53.
using Number = std::variant<std::uint64_t, double>;

// `count` times `scale`, exact wherever that fits 64 bits.
[[nodiscard]] Number scaled(std::uint64_t count, std::uint64_t scale);

struct Sample {
  const Metric* metric;
  LabelsId labels;
  Number value;

  [[nodiscard]] double as_double() const;
};

// What one reading found. Built by a collector, and immutable from then on.
class Snapshot {
 public:
  LabelsId labels(std::initializer_list<Label> labels) { return this->labels(LabelsId::kNone, labels); }
  LabelsId labels(LabelsId base, std::initializer_list<Label> more);

  // `metric` is a constant that outlives the snapshot.
  void add(const Metric& metric, LabelsId labels, Number value) {
    samples_.push_back({&metric, labels, value});
  }
  void add(const Metric& metric, LabelsId labels, std::integral auto value) {
    add(metric, labels, Number{static_cast<std::uint64_t>(value)});
  }
  void add(Metric&& temporary, LabelsId labels, auto value) = delete;
  void add(const std::shared_ptr<const OwnedMetric>& metric, LabelsId labels, Number value);
  // Served as 0, since increase() counts nothing up to a series' first sample. true_value() has the count.
  void add_as_zero(const std::shared_ptr<const OwnedMetric>& metric, LabelsId labels, std::uint64_t count);
  void reserve(std::size_t samples) { samples_.reserve(samples); }
  void report(Finding finding);

  [[nodiscard]] TimePoint made() const { return made_; }  // as its reading began
  [[nodiscard]] std::span<const Sample> samples() const { return samples_; }
  [[nodiscard]] double true_value(const Sample& sample) const;  // of one of samples()
  [[nodiscard]] std::span<const Finding> findings() const { return findings_; }
  [[nodiscard]] std::size_t label_sets() const { return set_ends_.size(); }  // ids count from 0
  [[nodiscard]] std::string_view label(LabelsId labels, std::string_view name) const;

  void for_each_label(LabelsId labels, std::invocable<Label> auto&& visit) const {
    for (const StoredLabel& label : stored(labels)) {
      visit(Label{label.name, std::string_view{label_text_}.substr(label.offset, label.size)});
    }
  }

 private:
  struct StoredLabel {
    std::string_view name;
    std::uint32_t offset;
    std::uint32_t size;
  };

  [[nodiscard]] std::span<const StoredLabel> stored(LabelsId labels) const;

  TimePoint made_ = Clock::now();
  std::vector<Sample> samples_;
  std::vector<std::pair<std::size_t, std::uint64_t>> held_back_;  // by position in samples_
  std::vector<Finding> findings_;
  std::vector<std::shared_ptr<const OwnedMetric>> owned_metrics_;
  // All label sets lie end to end: a fabric has too many to allocate each.
  std::string label_text_;
  std::vector<StoredLabel> labels_;
  std::vector<std::uint32_t> set_ends_{0};
};

}  // namespace collectors
