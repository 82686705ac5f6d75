#include "collectors/catalog.h"

#include <array>

#include "collectors/ethtool/collector.h"
#include "collectors/fabric/collector.h"
#include "collectors/hw_counters/collector.h"
#include "collectors/links/collector.h"
#include "collectors/ports/collector.h"
#include "collectors/qp_counters/collector.h"
#include "collectors/resources/collector.h"

namespace collectors {
namespace {

constexpr std::array kCatalog{
    &links::kCollector,  // first, so that the others read what it has set
    &ports::kCollector,       &hw_counters::kCollector,
    &qp_counters::kCollector,  // after hw_counters, whose reading of the port it shares
    &resources::kCollector,   &ethtool::kCollector,     &fabric::kCollector,
};

}  // namespace

std::span<const Definition* const> catalog() { return kCatalog; }

config::Settings default_settings() {
  config::Settings settings;
  for (const Definition* collector : kCatalog) {
    if (collector->is_needed == nullptr) settings.collectors.emplace(collector->name, collector->defaults);
  }
  return settings;
}

}  // namespace collectors
