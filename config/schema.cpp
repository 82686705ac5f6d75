#include "config/schema.h"

#include <algorithm>

namespace config {
namespace {

using namespace std::chrono_literals;

Patterns device_patterns(const Value& list) {
  for (const Value& item : list.list()) {
    if (item.text().find('/') != std::string::npos)
      item.refuse("a device is read whole or not at all; leave out the port");
  }
  return list.patterns();
}

void read_devices(const Value& section, Devices& devices) {
  section.read({
      {"include", [&](const Value& value) { devices.include = device_patterns(value); }},
      {"exclude", [&](const Value& value) { devices.exclude = device_patterns(value); }},
      {"netlink", [&](const Value& value) { devices.netlink = value.flag(); }},
      {"other_namespaces", [&](const Value& value) { devices.other_namespaces = value.flag(); }},
  });
  if (devices.other_namespaces && !devices.netlink) section.refuse("other_namespaces needs netlink");
}

constexpr std::size_t kMaxLimit = 10'000'000;

Key limit(std::string_view name, std::size_t& target) {
  return {name, [&target](const Value& value) { target = value.integer(0, kMaxLimit); }};
}

Key period(std::string_view name, Duration& target) {
  return {name, [&target](const Value& value) { target = value.duration(0s, 24h); }};
}

void read_owners(const Value& section, Owners& owners) {
  section.read({{"pid_label", [&](const Value& value) { owners.pid_label = value.flag(); }}});
}

// The keys that a collector has besides its schedule.
std::vector<Key> own_keys(std::string_view collector, Settings& settings) {
  if (collector == "ethtool") {
    return {{"statistics", [&](const Value& value) { settings.ethtool.statistics = value.patterns(); }}};
  }
  if (collector == "fabric") return fabric_keys(settings.fabric);
  if (collector == "qp_counters") {
    return {limit("max_owners", settings.qp_counters.max_owners),
            period("keep_ended", settings.qp_counters.keep_ended)};
  }
  if (collector == "resources") {
    Resources& resources = settings.resources;
    return {limit("max_owners", resources.max_owners), limit("max_objects", resources.max_objects),
            limit("max_qp_dump", resources.max_qp_dump),
            period("qp_dump_interval", resources.qp_dump_interval)};
  }
  return {};
}

void read_collector(const Value& section, Schedule& schedule, const std::vector<Key>& own) {
  std::optional<Duration> interval;
  std::optional<Duration> min_interval;
  std::vector<Key> keys{
      {"enabled", [&](const Value& value) { schedule.enabled = value.flag(); }},
      {"interval", [&](const Value& value) { interval = value.duration(10ms, 24h); }},
      {"min_interval", [&](const Value& value) { min_interval = value.duration(0ms, 24h); }},
  };
  keys.insert(keys.end(), own.begin(), own.end());
  section.read(keys);
  // A bound that the file leaves out gives way to the one that it sets.
  schedule.interval = interval.value_or(std::max(schedule.interval, min_interval.value_or(0ms)));
  schedule.min_interval = min_interval.value_or(std::min(schedule.min_interval, schedule.interval));
  if (schedule.min_interval > schedule.interval) section.refuse("min_interval is longer than interval");
}

void read_collectors(const Value& section, Settings& settings) {
  std::vector<Key> keys;
  keys.reserve(settings.collectors.size());
  for (auto& entry : settings.collectors) {
    keys.push_back({entry.first, [&](const Value& value) {
                      read_collector(value, entry.second, own_keys(entry.first, settings));
                    }});
  }
  section.read(keys);
}

}  // namespace

void read_settings(const Value& document, Settings& settings) {
  document.read({
      {"devices", [&](const Value& value) { read_devices(value, settings.devices); }},
      {"links", [&](const Value& value) { settings.links = read_links(value); }},
      {"owners", [&](const Value& value) { read_owners(value, settings.owners); }},
      {"collectors", [&](const Value& value) { read_collectors(value, settings); }},
  });
}

}  // namespace config
