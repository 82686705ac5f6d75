#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace config {

struct Key;

// DEVICE/PORT, DEVICE for any of its ports, or nothing for any port at all.
struct PortName {
  std::string device;
  std::optional<std::uint8_t> port;

  [[nodiscard]] std::string text() const;
  bool operator==(const PortName&) const = default;
};

// One of `count` exporters that share a fabric's nodes among them.
struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 1;

  [[nodiscard]] std::string text() const;
  bool operator==(const Shard&) const = default;
};

inline constexpr std::string_view kShardForm = "I/N with I from 0 to N-1, such as 0/4";
[[nodiscard]] std::optional<Shard> parse_shard(std::string_view text);

using NodeNames = std::unordered_map<std::uint64_t, std::string>;  // by node GUID

// How management datagrams are sent.
struct FabricAccess {
  PortName port;
  PortName smp_port;  // none: the same as `port`
  std::uint8_t service_level = 0;
  std::uint16_t p_key = 0xffff;
  std::uint64_t m_key = 0;  // a secret
  std::size_t window = 64;
  std::size_t window_per_node = 2;
  std::size_t smp_window = 2;
  std::chrono::milliseconds timeout{200};
  unsigned retries = 2;

  bool operator==(const FabricAccess&) const = default;
};

struct Fabric {
  FabricAccess access;
  std::chrono::milliseconds discovery_interval = std::chrono::minutes{5};
  std::chrono::milliseconds discovery_min_interval = std::chrono::seconds{30};
  std::chrono::milliseconds forget_after = std::chrono::hours{24};
  std::shared_ptr<const NodeNames> node_names = std::make_shared<NodeNames>();
  bool error_details = false;
  bool clear_counters = false;
  bool always_check_lids = false;
  Shard shard;
};

// The keys of collectors.fabric. The files that they name are read at once, so that a fault in one is a fault
// of the configuration.
[[nodiscard]] std::vector<Key> fabric_keys(Fabric& fabric);

}  // namespace config
