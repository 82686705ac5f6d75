#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "collectors/sources/umad/performance.h"
#include "collectors/sources/umad/subnet.h"

namespace fakes {

namespace umad = collectors::umad;

// ClassPortInfo's capability bits.
inline constexpr std::uint16_t kExtended = 1U << 9U;
inline constexpr std::uint16_t kExtendedNoIetf = 1U << 10U;
inline constexpr std::uint16_t kHasXmitWait = 1U << 12U;
inline constexpr std::uint16_t kHasQp1Dropped = 1U << 15U;

struct FakeNode;

// One of PortInfo's fields, with the codes of the specification.
struct Setting {
  std::uint8_t active;
  std::uint8_t supported;
  std::uint8_t enabled = supported;
};

// 4x HDR, unless changed.
struct FakePort {
  FakeNode* peer = nullptr;
  std::uint8_t peer_port = 0;
  umad::Lid lid = 0;
  std::uint8_t linked_state = 4;
  Setting width{2, 0x13};
  Setting speed{4, 7};
  Setting extended_speed{4, 7};
  Setting extended_speed2{0, 0};
  bool fdr10 = false;
  // One store for both widths, as on hardware where clearing the narrow counter clears the wide one.
  std::array<std::uint64_t, umad::kCounters> counters{};
};

// A node's management agents. They write their answers by the specification's offsets, and not through
// libibmad, so that a wrong field of ours or of the library shows.
struct FakeNode {
  umad::Guid guid;
  umad::NodeType type;
  std::string description;
  std::vector<FakePort> ports;
  std::uint32_t vendor = 0;
  std::uint64_t m_key = 0;
  std::uint16_t capabilities = kExtended | kHasXmitWait;
  bool wide_errors = false;
  bool silent = false;  // still forwards
  bool refuses_sets = false;
  std::uint32_t counters_queue_pair = 1;    // any other is reached by a redirect
  std::set<umad::Attribute> unsupported{};  // of performance management, like the next
  std::set<umad::Attribute> unanswered{};

  [[nodiscard]] bool is_switch() const { return type == umad::NodeType::kSwitch; }
  [[nodiscard]] std::uint64_t& counter(std::size_t port, umad::Counter which) {
    return ports.at(port).counters.at(which);
  }
  // Turns a request into its reply; false if there is none.
  bool answer(umad::Mad& mad, const umad::Address& to, std::uint8_t entry_port);
};

[[nodiscard]] std::uint64_t get_bits(const umad::Mad& mad, std::size_t first, std::size_t count);
void put_bits(umad::Mad& mad, std::size_t first, std::size_t count, std::uint64_t value);
void set_status(umad::Mad& mad, std::uint16_t status);

}  // namespace fakes
