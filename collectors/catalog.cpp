#include "collectors/catalog.h"

#include <array>

#include "collectors/fabric/collector.h"
#include "collectors/hw_counters/collector.h"
#include "collectors/ports/collector.h"

namespace collectors {
namespace {

constexpr std::array kCatalog{
    &ports::kCollector,
    &hw_counters::kCollector,
    &fabric::kCollector,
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
