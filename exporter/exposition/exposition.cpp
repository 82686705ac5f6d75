#include "exporter/exposition/exposition.h"

#include "exporter/exposition/text.h"

namespace exporter {

using collectors::Section;

Pieces Exposition::render(const Report& report, std::string_view own_metrics, Encoding encoding) {
  std::array segments{section(report, Section::kHost, encoding), section(report, Section::kFabric, encoding),
                      Segment{}};
  append(own_metrics, encoding, segments.back());
  if (encoding == Encoding::kGzip) return join_as_gzip(segments);

  Pieces pieces;
  for (const Segment& segment : segments)
    pieces.insert(pieces.end(), segment.pieces.begin(), segment.pieces.end());
  return pieces;
}

Segment Exposition::section(const Report& report, Section section, Encoding encoding) {
  std::vector<std::uint64_t> versions;
  std::vector<const collectors::Snapshot*> snapshots;
  for (const CollectorReport& collector : report.collectors) {
    if (collector.definition->section != section) continue;
    versions.push_back(collector.version);
    for (const auto& snapshot : collector.snapshots) snapshots.push_back(snapshot.get());
  }
  if (versions.empty()) return {};

  Cache& cache = sections_.at(static_cast<std::size_t>(section));
  const std::scoped_lock lock{cache.mutex};
  if (cache.versions != versions) {
    cache.versions = std::move(versions);
    cache.by_encoding = {};
  }
  std::optional<Segment>& cached = cache.by_encoding.at(static_cast<std::size_t>(encoding));
  if (!cached) {
    Segment segment;
    write_text(snapshots, [&](std::string_view text) { append(text, encoding, segment); });
    cached = std::move(segment);
  }
  return *cached;
}

void Exposition::append(std::string_view text, Encoding encoding, Segment& out) {
  if (encoding == Encoding::kPlain) {
    out.pieces.push_back(std::make_shared<std::string>(text));
    return;
  }
  const std::scoped_lock lock{deflater_mutex_};
  deflater_.append(text, out);
}

}  // namespace exporter
