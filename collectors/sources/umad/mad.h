#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

// Management datagrams (MADs) as they are on the wire. Names follow the InfiniBand specification, volume 1.
namespace collectors::umad {

using Mad = std::array<std::uint8_t, 256>;
using Payload = std::span<const std::uint8_t, 192>;  // an attribute: what follows the headers
using Guid = std::uint64_t;
using Lid = std::uint16_t;

enum class MadClass : std::uint8_t { kSubnetByLid = 0x01, kPerformance = 0x04, kSubnetByRoute = 0x81 };

enum class Attribute : std::uint16_t {
  // Subnet management
  kNodeDescription = 0x10,
  kNodeInfo = 0x11,
  kPortInfo = 0x15,
  kMellanoxPortInfo = 0xff90,
  // Performance management
  kClassPortInfo = 0x01,
  kPortCounters = 0x12,
  kRcvErrorDetails = 0x15,
  kXmitDiscardDetails = 0x16,
  kPortCountersExtended = 0x1d,
};

constexpr bool is_unicast(Lid lid) { return lid > 0 && lid < 0xc000; }

struct Address {
  Lid lid = 0;
  std::uint8_t service_level = 0;
  std::uint32_t queue_pair = 0;
  std::uint32_t q_key = 0;
};

// The port by which to leave each node on the way, beginning with our own.
using Route = std::vector<std::uint8_t>;
inline constexpr std::size_t kMaxHops = 63;

using Destination = std::variant<Lid, Route>;

struct Query {
  Attribute attribute{};
  std::uint8_t port = 0;
  std::uint32_t clear = 0;  // not 0 makes it a Set: CounterSelect, and CounterSelect2 from bit 16
  std::uint32_t tag = 0;    // the caller's own
};

// What is the same for all requests of one class.
struct Sender {
  MadClass mad_class{};
  std::uint8_t service_level = 0;
  std::uint64_t m_key = 0;
};

enum class Verdict {
  kAnswered,
  kBusy,
  kRedirected,
  kUnsupported,  // the agent does not know the attribute
  kRefused,      // any other status
  kMalformed,    // not an answer to this query
};

[[nodiscard]] Address address_of(const Sender& sender, const Destination& destination);
[[nodiscard]] Mad encode(const Sender& sender, const Destination& destination, const Query& query,
                         std::uint32_t transaction);

// The low half of the transaction id: the kernel overwrites the rest.
[[nodiscard]] std::uint32_t transaction_of(const Mad& mad);
[[nodiscard]] Verdict judge(const Mad& reply, MadClass mad_class, const Query& query);
[[nodiscard]] Payload payload_of(const Mad& reply);
// The port that a reply of performance management names, or 0: mlx5 and mlx4 adapters leave it out.
[[nodiscard]] std::uint8_t selected_port(Payload counters);
// Where a reply judged kRedirected sends us.
[[nodiscard]] Address redirection(const Mad& reply);

}  // namespace collectors::umad
