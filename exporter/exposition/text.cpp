#include "exporter/exposition/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <deque>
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
  std::size_t hash;
  const void* last_family = nullptr;  // finds repeated series without a search
};

// With a copy of the value, since a family's samples lie too far apart for the processor's caches.
struct Line {
  [[no_unique_address]] collectors::Number value;
  std::uint32_t labels;  // a place among the texts
};

struct Family {
  Family(const Metric& of, std::pmr::memory_resource& arena) : metric{&of}, lines{&arena} {}

  const Metric* metric;
  std::pmr::deque<Line> lines;
};

// Sorts samples into families.
class Collation {
 public:
  explicit Collation(std::span<const Snapshot* const> snapshots) {
    std::size_t sets = 0;
    for (const Snapshot* snapshot : snapshots) sets += snapshot->label_sets();
    texts_.reserve(sets);
    by_hash_.resize(std::bit_ceil(2 * sets), kFree);
    for (const Snapshot* snapshot : snapshots) add(*snapshot);
  }

  [[nodiscard]] std::vector<const Family*> families() const {
    std::vector<const Family*> sorted;
    sorted.reserve(by_name_.size());
    for (const auto& [name, family] : by_name_) sorted.push_back(&family);
    std::ranges::sort(sorted, {}, [](const Family* family) { return family->metric->name; });
    return sorted;
  }

  [[nodiscard]] LabelText& labels_of(const Line& line) { return texts_[line.labels]; }

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;

  // Interning is a loop of its own, so that the processor can wait for several of its cache misses at once.
  void add(const Snapshot& snapshot) {
    std::vector<std::uint32_t> places(snapshot.label_sets());
    for (std::size_t set = 0; set < places.size(); ++set)
      places[set] = store(snapshot, static_cast<LabelsId>(set));
    for (std::uint32_t& place : places) place = intern(place);
    for (const collectors::Sample& sample : snapshot.samples()) {
      family_of(*sample.metric)
          .lines.push_back({sample.value, places[static_cast<std::size_t>(sample.labels)]});
    }
  }

  std::uint32_t store(const Snapshot& snapshot, LabelsId labels) {
    scratch_.clear();
    snapshot.for_each_label(labels, [&](collectors::Label label) {
      scratch_ += scratch_.empty() ? '{' : ',';
      scratch_ += label.name;
      scratch_ += '=';
      append_quoted(scratch_, label.value);
    });
    scratch_ += scratch_.empty() ? " " : "} ";
    auto* const copy = static_cast<char*>(arena_.allocate(scratch_.size(), 1));
    texts_.push_back({{copy, scratch_.copy(copy, scratch_.size())}, std::hash<std::string>{}(scratch_)});
    return static_cast<std::uint32_t>(texts_.size() - 1);
  }

  // The first place with the same text. By open addressing, since a standard set's nodes would cost a fabric
  // more than all the writing.
  std::uint32_t intern(std::uint32_t place) {
    const LabelText& wanted = texts_[place];
    for (std::size_t slot = wanted.hash;; ++slot) {
      std::uint32_t& first = by_hash_[slot & (by_hash_.size() - 1)];
      if (first == kFree) return first = place;
      if (texts_[first].hash == wanted.hash && texts_[first].text == wanted.text) return first;
    }
  }

  Family& family_of(const Metric& metric) {
    Family*& family = by_address_[&metric];
    if (family == nullptr) family = &by_name_.try_emplace(metric.name, metric, arena_).first->second;
    return *family;
  }

  std::pmr::monotonic_buffer_resource arena_;
  std::vector<LabelText> texts_;
  std::vector<std::uint32_t> by_hash_;  // places in texts_; at most half full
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
  Collation collation{snapshots};
  std::string out;
  out.reserve(kPieceSize + kPieceSize / 16);
  for (const Family* family : collation.families()) {
    append_header(out, *family->metric);
    for (const Line& line : family->lines) {
      LabelText& labels = collation.labels_of(line);
      if (!is_known(line.value) || std::exchange(labels.last_family, family) == family) continue;
      out.append(family->metric->name).append(labels.text);
      append_value(out, line.value);
      if (out.size() < kPieceSize) continue;
      sink(out);
      out.clear();
    }
  }
  if (!out.empty()) sink(out);
}

}  // namespace exporter
