#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "collectors/sources/umad/mad.h"

// The attributes of performance management: a port's counters.
namespace collectors::umad {

enum Counter : std::uint8_t {
  // Traffic
  kXmitData,
  kRcvData,
  kXmitPkts,
  kRcvPkts,
  kUnicastXmitPkts,
  kUnicastRcvPkts,
  kMulticastXmitPkts,
  kMulticastRcvPkts,
  // Congestion
  kXmitWait,
  // Errors
  kSymbolError,
  kLinkErrorRecovery,
  kLinkDowned,
  kRcvErrors,
  kRcvRemotePhysicalErrors,
  kRcvSwitchRelayErrors,
  kXmitDiscards,
  kXmitConstraintErrors,
  kRcvConstraintErrors,
  kLocalLinkIntegrityErrors,
  kExcessiveBufferOverrunErrors,
  kVl15Dropped,
  kQp1Dropped,
  // Details of the receive errors and the discards
  kLocalPhysicalErrors,
  kMalformedPacketErrors,
  kBufferOverrunErrors,
  kDlidMappingErrors,
  kVlMappingErrors,
  kLoopingErrors,
  kInactiveDiscards,
  kNeighborMtuDiscards,
  kSwLifetimeLimitDiscards,
  kSwHoqLifetimeLimitDiscards,
  kCounters
};

inline constexpr std::size_t kFirstError = kSymbolError;

constexpr bool counts_traffic(std::size_t counter) { return counter < kXmitWait; }

using CounterSet = std::bitset<kCounters>;

// One port's counters, raw. They stop when they are full.
struct Reading {
  std::array<std::uint64_t, kCounters> values{};
  CounterSet present;
  CounterSet nearly_full;  // three quarters or more
  CounterSet full;
};

// Where an agent keeps each of its counters, taking the widest form that it has.
class Layout {
 public:
  // An agent without ClassPortInfo has what every agent must have.
  explicit Layout(bool with_details);
  Layout(Payload class_port_info, bool with_details);

  // Does without an attribute that the agent turns out not to have.
  void drop(Attribute attribute);

  // What to get from each port, the most important first.
  [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }
  void decode(Attribute attribute, Payload payload, Reading& reading) const;
  // The Query::clear for those of `counters` that are in `attribute`.
  [[nodiscard]] std::uint32_t selection(Attribute attribute, CounterSet counters) const;

 private:
  void choose_fields();

  unsigned features_;
  std::vector<Attribute> dropped_;
  std::vector<std::uint8_t> rows_;  // of the table of fields
  std::vector<Attribute> attributes_;
};

}  // namespace collectors::umad
