#include "exporter/registry/audience.h"

#include <algorithm>

namespace exporter {
namespace {

using collectors::TimePoint;

constexpr std::chrono::seconds kLongestScrapeInterval{130};
constexpr std::size_t kMaxScrapers = 64;

}  // namespace

void Audience::record(const Scraper& scraper, TimePoint scraped) {
  latest_ = std::max(latest_, scraped);
  if (!scraper.is_prometheus) return;
  // A pair behind one address has one name, but Prometheus keeps its connection. Some scrapers do not.
  note_visit({scraper.name, 0}, scraped);
  if (scraper.connection != 0) note_visit({scraper.name, scraper.connection}, scraped);
}

void Audience::note_visit(const Identity& identity, TimePoint scraped) {
  if (scrapers_.size() >= kMaxScrapers && !scrapers_.contains(identity)) {
    // Passing connections go first, or a crowd of them could push out a name between its first two visits.
    scrapers_.erase(std::ranges::min_element(scrapers_, {}, [&](const auto& known) {
      const auto& [who, visits] = known;
      const bool is_passing = who.second != 0 && visits.regular_until <= scraped;
      return std::pair{!is_passing, std::max(visits.regular_until, visits.last)};
    }));
  }
  Visits& known = scrapers_[identity];
  const auto interval = scraped - known.last;
  if (interval <= kLongestScrapeInterval)
    known.regular_until = std::max(known.regular_until, scraped + interval * 3 / 2);
  known.last = std::max(known.last, scraped);
}

TimePoint Audience::reached_all(TimePoint now) const {
  TimePoint reached = latest_;
  for (const auto& [identity, scraper] : scrapers_) {
    if (now < scraper.regular_until) reached = std::min(reached, scraper.last);
  }
  return reached;
}

}  // namespace exporter
