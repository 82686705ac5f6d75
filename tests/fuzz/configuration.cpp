#include "config/schema.h"
#include "tests/fuzz/fuzz.h"

void fuzz(std::string_view input) {
  config::Settings settings;
  settings.collectors = {
      {"ports", {}}, {"qp_counters", {}}, {"resources", {}}, {"ethtool", {}}, {"fabric", {}}};
  const auto read = config::read_yaml("file", std::string{input}, [&](const config::Value& document) {
    config::read_settings(document, settings);
  });
  require(read || read.error().starts_with("file:"));
  if (!read) return;
  for (const auto& [name, schedule] : settings.collectors)
    require(schedule.min_interval <= schedule.interval);
}
