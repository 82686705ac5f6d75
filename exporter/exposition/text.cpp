#include "exporter/exposition/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory_resource>
#include <string>
#include <unordered_map>
#include <vector>

#include "exporter/text/escape.h"

namespace exporter {
namespace {

using collectors::LabelsId;
using collectors::Metric;
using collectors::Snapshot;

constexpr std::size_t kPieceSize = 256 << 10;

// A label set as it is written, shared by all series that have it.
struct LabelText {
  std::string_view text;
  const void* last_family = nullptr;  // finds repeated series without a search
};

struct Line {
  LabelText* labels;
  const collectors::Number* value;
};

struct Family {
  const Metric* metric;
  std::vector<Line> lines;
};

// Sorts samples into families.
class Collation {
 public:
  void add(const Snapshot& snapshot) {
    std::vector<LabelText*> texts(snapshot.label_sets());
    for (const collectors::Sample& sample : snapshot.samples()) {
      LabelText*& labels = texts[static_cast<std::size_t>(sample.labels)];
      if (labels == nullptr) labels = &intern(snapshot, sample.labels);
      family_of(*sample.metric).lines.push_back({labels, &sample.value});
    }
  }

  [[nodiscard]] std::vector<const Family*> families() const {
    std::vector<const Family*> sorted;
    sorted.reserve(by_name_.size());
    for (const auto& [name, family] : by_name_) sorted.push_back(&family);
    std::ranges::sort(sorted, {}, [](const Family* family) { return family->metric->name; });
    return sorted;
  }

 private:
  LabelText& intern(const Snapshot& snapshot, LabelsId labels) {
    scratch_.clear();
    snapshot.for_each_label(labels, [&](collectors::Label label) {
      scratch_ += scratch_.empty() ? '{' : ',';
      scratch_ += label.name;
      scratch_ += '=';
      append_quoted(scratch_, label.value);
    });
    scratch_ += scratch_.empty() ? " " : "} ";
    const auto [entry, added] = label_texts_.try_emplace(std::pmr::string{scratch_, &arena_});
    entry->second.text = entry->first;
    return entry->second;
  }

  Family& family_of(const Metric& metric) {
    Family*& family = by_address_[&metric];
    if (family == nullptr) family = &by_name_.try_emplace(metric.name, Family{&metric, {}}).first->second;
    return *family;
  }

  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::pmr::string, LabelText> label_texts_{&arena_};
  std::pmr::unordered_map<std::string_view, Family> by_name_{&arena_};
  std::pmr::unordered_map<const Metric*, Family*> by_address_{&arena_};
  std::string scratch_;
};

void append_header(std::string& out, const Metric& metric) {
  out.append("# HELP ").append(metric.name).append(" ");
  std::string help = printable(metric.help);
  for (auto at = help.find('\\'); at != std::string::npos; at = help.find('\\', at + 2))
    help.insert(at, 1, '\\');
  out.append(help);
  out.append("\n# TYPE ").append(metric.name);
  out.append(metric.type == collectors::MetricType::kCounter ? " counter\n" : " gauge\n");
}

void append_value(std::string& out, const collectors::Number& value) {
  std::array<char, 32> digits;
  char* end =
      std::visit([&](auto number) { return std::to_chars(digits.begin(), digits.end(), number).ptr; }, value);
  *end++ = '\n';
  out.append(digits.data(), end - digits.data());
}

bool is_known(const collectors::Number& value) {
  const auto* real = std::get_if<double>(&value);
  return real == nullptr || std::isfinite(*real);
}

}  // namespace

void write_text(std::span<const Snapshot* const> snapshots,
                const std::function<void(std::string_view)>& sink) {
  Collation collation;
  for (const Snapshot* snapshot : snapshots) collation.add(*snapshot);

  std::string out;
  out.reserve(kPieceSize + kPieceSize / 16);
  for (const Family* family : collation.families()) {
    append_header(out, *family->metric);
    for (const auto& [labels, value] : family->lines) {
      if (!is_known(*value) || std::exchange(labels->last_family, family) == family) continue;
      out.append(family->metric->name).append(labels->text);
      append_value(out, *value);
      if (out.size() < kPieceSize) continue;
      sink(out);
      out.clear();
    }
  }
  if (!out.empty()) sink(out);
}

}  // namespace exporter
