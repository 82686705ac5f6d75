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
  [[no_unique_address]] Number value;  // lends its padding to the next: a fabric has very many samples
  LabelsId labels;

  [[nodiscard]] double as_double() const;
};

// What one reading found. Built by a collector, and immutable from then on.
class Snapshot {
 public:
  struct Size {
    std::size_t samples = 0;
    std::size_t labels = 0;
    std::size_t label_bytes = 0;
  };

  LabelsId labels(std::initializer_list<Label> labels) { return this->labels(LabelsId::kNone, labels); }
  LabelsId labels(LabelsId base, std::initializer_list<Label> more);

  // `metric` is a constant that outlives the snapshot.
  void add(const Metric& metric, LabelsId labels, Number value) {
    samples_.push_back({&metric, value, labels});
  }
  void add(const Metric& metric, LabelsId labels, std::integral auto value) {
    add(metric, labels, Number{static_cast<std::uint64_t>(value)});
  }
  void add(Metric&& temporary, LabelsId labels, auto value) = delete;
  void add(const std::shared_ptr<const OwnedMetric>& metric, LabelsId labels, Number value);
  // Served as 0, since increase() counts nothing up to a series' first sample. true_value() has the count.
  void add_as_zero(const std::shared_ptr<const OwnedMetric>& metric, LabelsId labels, std::uint64_t count);
  // Room for a little more than `before` holds. Growing by doubling would hold a fabric's samples three
  // times.
  void reserve(Size before);
  void report(Finding finding);

  [[nodiscard]] Size size() const { return {samples_.size(), labels_.size(), label_text_.size()}; }
  [[nodiscard]] TimePoint made() const { return made_; }  // as its reading began
  [[nodiscard]] std::span<const Sample> samples() const { return samples_; }
  [[nodiscard]] double true_value(const Sample& sample) const;  // of one of samples()
  [[nodiscard]] std::span<const Finding> findings() const { return findings_; }
  [[nodiscard]] std::size_t label_sets() const { return sets_.size(); }  // ids count from 0
  [[nodiscard]] std::string_view label(LabelsId labels, std::string_view name) const;

  void for_each_label(LabelsId labels, std::invocable<Label> auto&& visit) const {
    const auto set = static_cast<std::size_t>(labels);
    if (set == 0) return;
    for_each_label(sets_[set].base, visit);
    for (std::uint32_t i = sets_[set - 1].end; i < sets_[set].end; ++i) {
      const StoredLabel& label = labels_[i];
      visit(Label{label.name, std::string_view{label_text_}.substr(label.offset, label.size)});
    }
  }

 private:
  struct StoredLabel {
    std::string_view name;
    std::uint32_t offset;
    std::uint32_t size;
  };

  // The labels of `base`, and then those of labels_ from the end of the set before.
  struct StoredSet {
    LabelsId base;
    std::uint32_t end;
  };

  TimePoint made_ = Clock::now();
  std::vector<Sample> samples_;
  std::vector<std::pair<std::size_t, std::uint64_t>> held_back_;  // by position in samples_
  std::vector<Finding> findings_;
  std::vector<std::shared_ptr<const OwnedMetric>> owned_metrics_;
  // All label sets lie end to end: a fabric has too many to allocate each.
  std::string label_text_;
  std::vector<StoredLabel> labels_;
  std::vector<StoredSet> sets_{{LabelsId::kNone, 0}};
};

}  // namespace collectors
