#include "tests/fakes/fake_node.h"

#include <algorithm>

namespace fakes {
namespace {

using umad::Attribute;
using umad::Mad;
using enum umad::Counter;

constexpr std::size_t kPayload = 64 * 8;
constexpr std::uint16_t kRedirect = 0x02;
constexpr std::uint16_t kUnsupported = 0x0c;
constexpr std::uint16_t kBadValue = 0x1c;
constexpr std::uint8_t kSet = 2;

void put(Mad& mad, std::size_t first, std::size_t count, std::uint64_t value) {
  put_bits(mad, kPayload + first, count, value);
}

struct Place {
  umad::Counter counter;
  std::size_t first;
  std::size_t bits;
};

// In the order of their bits in CounterSelect and CounterSelect2.
std::vector<Place> places(Attribute attribute) {
  const auto in_a_row = [](int first_counter, int count, std::size_t first, std::size_t bits) {
    std::vector<Place> row;
    row.reserve(count);
    for (int i = 0; i < count; ++i) {
      row.push_back({static_cast<umad::Counter>(first_counter + i), first + (i * bits), bits});
    }
    return row;
  };
  if (attribute == Attribute::kRcvErrorDetails) return in_a_row(kLocalPhysicalErrors, 6, 32, 16);
  if (attribute == Attribute::kXmitDiscardDetails) return in_a_row(kInactiveDiscards, 4, 32, 16);
  if (attribute == Attribute::kPortCountersExtended) {
    std::vector<Place> all = in_a_row(kXmitData, 8, 64, 64);
    all.resize(16, {kCounters, 0, 0});
    for (const Place& error : in_a_row(kSymbolError, 12, 576, 64)) all.push_back(error);
    all.insert(all.end(), {{kXmitWait, 1344, 64}, {kQp1Dropped, 1408, 64}});
    return all;
  }
  return {{kSymbolError, 32, 16},
          {kLinkErrorRecovery, 48, 8},
          {kLinkDowned, 56, 8},
          {kRcvErrors, 64, 16},
          {kRcvRemotePhysicalErrors, 80, 16},
          {kRcvSwitchRelayErrors, 96, 16},
          {kXmitDiscards, 112, 16},
          {kXmitConstraintErrors, 128, 8},
          {kRcvConstraintErrors, 136, 8},
          {kLocalLinkIntegrityErrors, 152, 4},
          {kExcessiveBufferOverrunErrors, 156, 4},
          {kVl15Dropped, 176, 16},
          {kXmitData, 192, 32},
          {kRcvData, 224, 32},
          {kXmitPkts, 256, 32},
          {kRcvPkts, 288, 32},
          {kXmitWait, 320, 32},
          {kQp1Dropped, 160, 16}};
}

// Fields that the capabilities do not announce are filled too: they must not be believed.
void answer_counters(Mad& mad, Attribute attribute, FakePort& port) {
  const bool extended = attribute == Attribute::kPortCountersExtended;
  const std::uint64_t select2 =
      extended ? get_bits(mad, kPayload + 32, 32) : get_bits(mad, kPayload + 144, 8);
  std::uint64_t clear = mad[3] == kSet ? get_bits(mad, kPayload + 16, 16) | (select2 << 16U) : 0;
  for (const auto& [counter, first, bits] : places(attribute)) {
    if (bits != 0) {
      if ((clear & 1U) != 0) port.counters.at(counter) = 0;
      put(mad, first, bits, std::min(port.counters.at(counter), ~std::uint64_t{0} >> (64 - bits)));
    }
    clear >>= 1U;
  }
}

std::uint16_t answer_performance(FakeNode& node, Mad& mad, Attribute attribute, const umad::Address& to,
                                 std::uint8_t entry_port) {
  if (to.queue_pair != node.counters_queue_pair) {
    put(mad, 224, 16, to.lid);
    put(mad, 264, 24, node.counters_queue_pair);
    put(mad, 288, 32, to.q_key);
    return kRedirect;
  }
  if (node.unsupported.contains(attribute) || (mad[3] == kSet && node.refuses_sets)) return kUnsupported;
  if (attribute == Attribute::kClassPortInfo) {
    put(mad, 16, 16, node.capabilities);
    put(mad, 32, 27, node.wide_errors ? 2 : 0);
    put(mad, 59, 5, 18);  // RespTimeValue, which shares the word
    return 0;
  }
  // Like mlx5's, an adapter answers for the port that was reached, and does not name it.
  const std::size_t port = node.is_switch() ? get_bits(mad, kPayload + 8, 8) : entry_port;
  if (port >= node.ports.size()) return kBadValue;
  answer_counters(mad, attribute, node.ports[port]);
  if (!node.is_switch()) put_bits(mad, kPayload + 8, 8, 0);
  return 0;
}

void answer_port_info(const FakeNode& node, Mad& mad, std::size_t number) {
  const FakePort& port = node.ports[number];
  if (!node.is_switch() || number == 0) {
    put(mad, 128, 16, port.lid);
    put(mad, 160, 32, 0xc000);
    put(mad, 480, 16, 0x0800);
  }
  const bool linked = port.peer != nullptr || number == 0;
  put(mad, 260, 4, linked ? port.linked_state : 1);
  put(mad, 264, 4, linked ? 5 : 2);
  const auto put_setting = [&](Setting setting, std::array<std::size_t, 3> first,
                               std::array<std::size_t, 3> bits) {
    put(mad, first[0], bits[0], setting.active);
    put(mad, first[1], bits[1], setting.supported);
    put(mad, first[2], bits[2], setting.enabled);
  };
  put_setting(port.width, {248, 240, 232}, {8, 8, 8});
  put_setting(port.speed, {280, 256, 284}, {4, 4, 4});
  put_setting(port.extended_speed, {496, 500, 507}, {4, 4, 5});
  put_setting(port.extended_speed2, {449, 451, 453}, {2, 2, 3});
}

std::uint16_t answer_subnet(const FakeNode& node, Mad& mad, Attribute attribute, std::uint8_t entry_port) {
  const std::size_t port = get_bits(mad, 160, 32);
  if (port >= node.ports.size()) return kBadValue;
  switch (attribute) {
    case Attribute::kNodeInfo:
      put(mad, 16, 8, static_cast<std::uint8_t>(node.type));
      put(mad, 24, 8, node.ports.size() - 1);
      put(mad, 96, 64, node.guid);
      put(mad, 160, 64, node.guid + 1);
      put(mad, 288, 8, entry_port);
      put(mad, 296, 24, node.vendor);
      return 0;
    case Attribute::kNodeDescription:
      std::copy_n(node.description.begin(), std::min<std::size_t>(node.description.size(), 64),
                  mad.begin() + 64);
      mad[128] = 'X';  // what follows is no terminator
      return 0;
    case Attribute::kPortInfo:
      answer_port_info(node, mad, port);
      return 0;
    case Attribute::kMellanoxPortInfo:
      put(mad, 120, 8, node.ports[port].fdr10 ? 1 : 0);
      return 0;
    default:
      return kUnsupported;
  }
}

}  // namespace

bool FakeNode::answer(Mad& mad, const umad::Address& to, std::uint8_t entry_port) {
  const auto mad_class = static_cast<umad::MadClass>(mad[1]);
  const auto attribute = static_cast<Attribute>(get_bits(mad, 128, 16));
  if (silent) return false;
  if (mad_class == umad::MadClass::kPerformance) {
    if (unanswered.contains(attribute) || to.q_key != 0x80010000) return false;
    set_status(mad, answer_performance(*this, mad, attribute, to, entry_port));
  } else {
    if (to.queue_pair != 0 || (m_key != 0 && get_bits(mad, 192, 64) != m_key)) return false;
    const std::uint16_t direction = mad_class == umad::MadClass::kSubnetByRoute ? 0x8000 : 0;
    set_status(mad, answer_subnet(*this, mad, attribute, entry_port) | direction);
  }
  mad[3] = 0x81;
  return true;
}

std::uint64_t get_bits(const Mad& mad, std::size_t first, std::size_t count) {
  std::uint64_t value = 0;
  for (std::size_t bit = first; bit < first + count; ++bit) {
    value = (value << 1U) | ((mad.at(bit / 8) >> (7 - (bit % 8))) & 1U);
  }
  return value;
}

void put_bits(Mad& mad, std::size_t first, std::size_t count, std::uint64_t value) {
  for (std::size_t bit = first + count; bit-- > first; value >>= 1U) {
    const unsigned mask = 0x80U >> (bit % 8);
    mad.at(bit / 8) =
        static_cast<std::uint8_t>((value & 1U) != 0 ? mad[bit / 8] | mask : mad[bit / 8] & ~mask);
  }
}

void set_status(Mad& mad, std::uint16_t status) { put_bits(mad, 32, 16, status); }

}  // namespace fakes
