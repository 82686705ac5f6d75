#include "config/fabric.h"

#include <fmt/core.h>

#include "config/fabric_files.h"
#include "config/number.h"
#include "config/yaml.h"

namespace config {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t kMaxShards = 1024;
constexpr std::uint64_t kMaxWindow = 256;  // half of a port's receive queue, which all its users share
constexpr std::uint64_t kMaxSmpWindow = 16;

PortName read_port_name(const Value& value) {
  const std::string text = value.text();
  const std::size_t slash = text.find('/');
  PortName name{text.substr(0, slash), {}};
  if (slash != std::string::npos) name.port = parse_number<std::uint8_t>(text.substr(slash + 1));
  if (name.device.empty() || name.device.find_first_of("*?[ ") != std::string::npos ||
      (slash != std::string::npos && !name.port)) {
    value.refuse("expected one DEVICE or DEVICE/PORT, such as mlx5_0/1");
  }
  return name;
}

Shard read_shard(const Value& value) {
  const std::optional<Shard> shard = parse_shard(value.text());
  if (!shard) value.refuse(fmt::format("expected {}", kShardForm));
  return *shard;
}

std::uint16_t read_p_key(const Value& value) {
  const auto p_key = static_cast<std::uint16_t>(value.integer(1, 0xffff));
  if (p_key == 0x8000) value.refuse("0x8000 is not a partition");
  return p_key;
}

template <class T>
T read_file(const Value& path, Parsed<T> (*parse)(const std::string&, std::string_view)) {
  constexpr std::size_t kMaxMebibytes = 16;  // 49,151 nodes with long names
  Parsed<T> parsed = read_text_file(path.text(), kMaxMebibytes).and_then([&](const std::string& text) {
    return parse(path.text(), text);
  });
  if (!parsed) path.refuse(parsed.error());
  return *std::move(parsed);
}

std::vector<Key> access_keys(FabricAccess& access) {
  return {
      {"port", [&](const Value& value) { access.port = read_port_name(value); }},
      {"smp_port", [&](const Value& value) { access.smp_port = read_port_name(value); }},
      {"service_level",
       [&](const Value& value) { access.service_level = static_cast<std::uint8_t>(value.integer(0, 15)); }},
      {"p_key", [&](const Value& value) { access.p_key = read_p_key(value); }},
      {"m_key_file", [&](const Value& value) { access.m_key = read_file(value, parse_m_key); }},
      {"window", [&](const Value& value) { access.window = value.integer(1, kMaxWindow); }},
      {"window_per_node", [&](const Value& value) { access.window_per_node = value.integer(1, kMaxWindow); }},
      {"smp_window", [&](const Value& value) { access.smp_window = value.integer(1, kMaxSmpWindow); }},
      {"timeout", [&](const Value& value) { access.timeout = value.duration(10ms, 2s); }},
      {"retries", [&](const Value& value) { access.retries = static_cast<unsigned>(value.integer(0, 10)); }},
  };
}

}  // namespace

std::string PortName::text() const { return port ? fmt::format("{}/{}", device, *port) : device; }

std::string Shard::text() const { return fmt::format("{}/{}", index, count); }

std::optional<Shard> parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const auto index = parse_number<std::uint32_t>(text.substr(0, slash));
  const auto count = parse_number<std::uint32_t>(text.substr(slash + 1));
  if (!index || !count || *index >= *count || *count > kMaxShards) return std::nullopt;
  return Shard{*index, *count};
}

std::vector<Key> fabric_keys(Fabric& fabric) {
  std::vector<Key> keys{
      {"node_name_map",
       [&](const Value& value) {
         fabric.node_names = std::make_shared<NodeNames>(read_file(value, parse_node_names));
       }},
      {"shard", [&](const Value& value) { fabric.shard = read_shard(value); }},
      {"clear_counters", [&](const Value& value) { fabric.clear_counters = value.flag(); }},
      {"error_details", [&](const Value& value) { fabric.error_details = value.flag(); }},
      {"always_check_lids", [&](const Value& value) { fabric.always_check_lids = value.flag(); }},
      {"discovery_interval",
       [&](const Value& value) { fabric.discovery_interval = value.duration(1s, 24h); }},
      {"discovery_min_interval",
       [&](const Value& value) { fabric.discovery_min_interval = value.duration(0s, 24h); }},
      {"forget_after", [&](const Value& value) { fabric.forget_after = value.duration(0s, 365 * 24h); }},
  };
  for (Key& key : access_keys(fabric.access)) keys.push_back(std::move(key));
  return keys;
}

}  // namespace config
