#include "collectors/core/snapshot.h"

#include <algorithm>
#include <limits>

namespace collectors {

Number scaled(std::uint64_t count, std::uint64_t scale) {
  if (count <= std::numeric_limits<std::uint64_t>::max() / scale) return count * scale;
  return static_cast<double>(count) * static_cast<double>(scale);
}

double Sample::as_double() const {
  return std::visit([](auto number) { return static_cast<double>(number); }, value);
}

LabelsId Snapshot::labels(LabelsId base, std::initializer_list<Label> more) {
  for (const auto& [name, value] : more) {
    if (value.empty()) continue;
    labels_.push_back(
        {name, static_cast<std::uint32_t>(label_text_.size()), static_cast<std::uint32_t>(value.size())});
    label_text_ += value;
  }
  sets_.push_back({base, static_cast<std::uint32_t>(labels_.size())});
  return static_cast<LabelsId>(sets_.size() - 1);
}

void Snapshot::add(const std::shared_ptr<const OwnedMetric>& metric, LabelsId labels, Number value) {
  owned_metrics_.push_back(metric);
  add(metric->get(), labels, value);
}

void Snapshot::add_as_zero(const std::shared_ptr<const OwnedMetric>& metric, LabelsId labels,
                           std::uint64_t count) {
  held_back_.emplace_back(samples_.size(), count);
  add(metric, labels, std::uint64_t{0});
}

double Snapshot::true_value(const Sample& sample) const {
  const auto position = static_cast<std::size_t>(&sample - samples_.data());
  const auto held = std::ranges::lower_bound(held_back_, std::pair{position, std::uint64_t{0}});
  return held != held_back_.end() && held->first == position ? static_cast<double>(held->second)
                                                             : sample.as_double();
}

void Snapshot::reserve(Size before) {
  const auto more = [](std::size_t count) { return count + (count / 64); };
  samples_.reserve(more(before.samples));
  labels_.reserve(more(before.labels));
  label_text_.reserve(more(before.label_bytes));
}

void Snapshot::report(Finding finding) {
  if (std::ranges::find(findings_, finding) == findings_.end()) findings_.push_back(std::move(finding));
}

std::string_view Snapshot::label(LabelsId labels, std::string_view name) const {
  std::string_view value;
  for_each_label(labels, [&](Label label) {
    if (label.name == name) value = label.value;
  });
  return value;
}

}  // namespace collectors
