#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "collectors/core/time.h"

namespace exporter {

struct Scraper {
  std::string name;
  bool is_prometheus;  // or the like; anyone else is never regular
  std::uint64_t connection = 0;
};

// Who scrapes a collector, and when. A new counter must show 0 to every Prometheus of a pair before it rises,
// and a passing curl must not stand in for them.
class Audience {
 public:
  void record(const Scraper& scraper, collectors::TimePoint scraped);
  // What was published by this moment has reached every regular scraper; while there is none, any scraper.
  [[nodiscard]] collectors::TimePoint reached_all(collectors::TimePoint now) const;

 private:
  struct Visits {
    collectors::TimePoint last = collectors::kNever;
    collectors::TimePoint regular_until = collectors::kNever;
  };

  using Identity = std::pair<std::string, std::uint64_t>;  // a name, and one of its connections or 0 for any

  void note_visit(const Identity& identity, collectors::TimePoint scraped);

  std::map<Identity, Visits> scrapers_;
  collectors::TimePoint latest_ = collectors::kNever;
};

}  // namespace exporter
