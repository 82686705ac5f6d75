#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>

#include "exporter/exposition/gzip.h"
#include "exporter/registry/report.h"

namespace exporter {

enum class Encoding { kPlain, kGzip };

// Builds the body of /metrics. Each section is rendered once after it changes, by the first scrape that asks
// for it and only in the encoding asked for. Any thread may call it.
class Exposition {
 public:
  // `own_metrics` is text that changes with each scrape.
  [[nodiscard]] Pieces render(const Report& report, std::string_view own_metrics, Encoding encoding);

 private:
  struct Cache {
    std::mutex mutex;
    std::vector<std::uint64_t> versions;
    std::array<std::optional<Segment>, 2> by_encoding;
  };

  [[nodiscard]] Segment section(const Report& report, collectors::Section section, Encoding encoding);
  void append(std::string_view text, Encoding encoding, Segment& out);

  std::array<Cache, 2> sections_;
  std::mutex deflater_mutex_;
  Deflater deflater_;
};

}  // namespace exporter
