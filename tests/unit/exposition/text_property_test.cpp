#include <gtest/gtest.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <rapidcheck/gtest.h>
#include <zlib.h>

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "collectors/core/text.h"
#include "exporter/exposition/gzip.h"
#include "exporter/exposition/text.h"
#include "exporter/text/escape.h"

namespace exporter {
namespace {

using collectors::Snapshot;

constexpr std::array kMetrics{collectors::counter("a_total", "", "A."), collectors::gauge("b", "", "B."),
                              collectors::gauge("c", "", "C.")};

std::string render(const std::vector<const Snapshot*>& snapshots) {
  std::string text;
  write_text(snapshots, [&](std::string_view piece) { text += piece; });
  return text;
}

// The two writers spell some numbers differently, so values are compared as numbers.
std::vector<std::pair<std::string, double>> lines_of(const std::string& text) {
  std::vector<std::pair<std::string, double>> lines;
  for (const std::string_view line : collectors::split(text, "\n")) {
    const auto space = line.starts_with('#') ? line.size() : line.rfind(' ');
    lines.emplace_back(
        line.substr(0, space),
        space < line.size() ? collectors::parse_number<double>(line.substr(space + 1)).value() : 0);
  }
  return lines;
}

// prometheus-cpp passes any bytes through, so it is given them clean.
std::string cleaned(const std::string& bytes) {
  std::string clean;
  for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
    end = bytes.find('\n', begin);
    clean += (begin > 0 ? "\n" : "") + printable(bytes.substr(begin, end - begin));
  }
  return clean;
}

RC_GTEST_PROP(Text, AnySnapshotsAgreeWithPrometheusCpp, ()) {
  std::array<Snapshot, 3> snapshots;
  std::map<std::string, prometheus::MetricFamily> families;
  std::set<std::string> written;
  for (Snapshot& snapshot : snapshots) {
    for (int samples = *rc::gen::inRange(0, 30); samples > 0; --samples) {
      const collectors::Metric& metric = kMetrics.at(*rc::gen::resize(100, rc::gen::inRange(0, 3)));
      const auto label = *rc::gen::oneOf(rc::gen::arbitrary<std::string>(),
                                         rc::gen::element<std::string>("", "x", "\n", "\\", "\"", "é"));
      const auto value = *rc::gen::arbitrary<bool>()
                             ? collectors::Number{*rc::gen::arbitrary<std::uint64_t>()}
                             : *rc::gen::arbitrary<double>();
      snapshot.add(metric, snapshot.labels({{"l", label}}), value);

      const std::string name{metric.name};
      if (!written.insert(name + ' ' + cleaned(label)).second) continue;
      const auto type = metric.type == collectors::MetricType::kCounter ? prometheus::MetricType::Counter
                                                                        : prometheus::MetricType::Gauge;
      auto& series =
          families.try_emplace(name, prometheus::MetricFamily{name, std::string{metric.help}, type, {}})
              .first->second.metric.emplace_back();
      if (!label.empty()) series.label = {{"l", cleaned(label)}};
      series.counter.value = series.gauge.value = snapshot.samples().back().as_double();
    }
  }
  std::string expected;
  for (const auto& [name, family] : families) expected += prometheus::TextSerializer{}.Serialize({family});
  const auto ours = lines_of(render({&snapshots[0], &snapshots[1], &snapshots[2]}));
  const auto theirs = lines_of(expected);
  RC_ASSERT(ours.size() == theirs.size());
  for (std::size_t i = 0; i < ours.size(); ++i) {
    RC_ASSERT(ours[i].first == theirs[i].first);
    RC_ASSERT(std::abs(ours[i].second - theirs[i].second) <=
              1e-15 * std::abs(ours[i].second));  // it writes 16 digits
  }
}

TEST(Text, AValueThatIsNotANumberIsAbsent) {
  Snapshot snapshot;
  snapshot.add(kMetrics[1], collectors::LabelsId::kNone, std::nan(""));
  EXPECT_EQ(render({&snapshot}), "# HELP b B.\n# TYPE b gauge\n");
}

RC_GTEST_PROP(Gzip, AnySegmentsJoinIntoOneMember, (const std::vector<std::vector<std::string>>& texts)) {
  Deflater deflater;
  std::vector<Segment> segments(texts.size());
  std::string whole;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    for (const std::string& text : texts[i]) {
      deflater.append(text, segments[i]);
      whole += text;
    }
  }
  std::string packed;
  for (const auto& piece : join_as_gzip(segments)) packed += *piece;

  std::string unpacked(whole.size() + 1, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(unpacked.data());
  stream.avail_out = static_cast<uInt>(unpacked.size());
  inflateInit2(&stream, 16 + MAX_WBITS);
  const int status = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  RC_ASSERT(status == Z_STREAM_END && stream.avail_in == 0U);
  RC_ASSERT(unpacked.substr(0, stream.total_out) == whole);
}

}  // namespace
}  // namespace exporter
