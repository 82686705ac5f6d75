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
  std::erase_if(scrapers_,
                [&](const auto& known) { return scraped - known.second.last > 2 * kLongestScrapeInterval; });
  if (scrapers_.size() >= kMaxScrapers && !scrapers_.contains(scraper.name)) return;

  Visits& known = scrapers_[scraper.name];
  const auto interval = scraped - known.last;
  if (interval <= kLongestScrapeInterval)
    known.regular_until = std::max(known.regular_until, scraped + interval * 3 / 2);
  known.last = std::max(known.last, scraped);
}

TimePoint Audience::reached_all(TimePoint now) const {
  TimePoint reached = latest_;
  for (const auto& [name, scraper] : scrapers_) {
    if (now < scraper.regular_until) reached = std::min(reached, scraper.last);
  }
  return reached;
}

}  // namespace exporter
