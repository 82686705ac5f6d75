#include "collectors/sources/umad/performance.h"

#include <algorithm>

#include "collectors/sources/umad/field.h"

namespace collectors::umad {
namespace {

// What a field needs: the bits of ClassPortInfo's CapabilityMask, and above them some of our own.
constexpr unsigned kIetf = 1U << 9U;  // extended counters, with the unicast and multicast ones
constexpr unsigned kNoIetf = 1U << 10U;
constexpr unsigned kWait = 1U << 12U;
constexpr unsigned kQp1 = 1U << 15U;
constexpr unsigned kWide = 1U << 16U;  // either kind of extended counters
constexpr unsigned kWideErrors = 1U << 17U;
constexpr unsigned kDetails = 1U << 18U;

struct Field {
  Counter counter;
  Attribute attribute;
  MAD_FIELDS place;
  unsigned bits;
  unsigned select;  // the bit of Query::clear
  unsigned needs;
};

constexpr Attribute kBasic = Attribute::kPortCounters;
constexpr Attribute kExtended = Attribute::kPortCountersExtended;
constexpr Attribute kReceive = Attribute::kRcvErrorDetails;
constexpr Attribute kDiscard = Attribute::kXmitDiscardDetails;

// libibmad's IB_PC_QP1_DROP_F lacks the table's BITSOFFS conversion, and so reads VL15Dropped. This field has
// the right place: bytes 20 and 21.
constexpr MAD_FIELDS kQp1DroppedField = IB_PC_PORT_VL_OP_PACKETS8_F;

// A counter's first row that the agent can serve is the one used.
constexpr std::array kFields = std::to_array<Field>({
    {kXmitData, kExtended, IB_PC_EXT_XMT_BYTES_F, 64, 0, kWide},
    {kRcvData, kExtended, IB_PC_EXT_RCV_BYTES_F, 64, 1, kWide},
    {kXmitPkts, kExtended, IB_PC_EXT_XMT_PKTS_F, 64, 2, kWide},
    {kRcvPkts, kExtended, IB_PC_EXT_RCV_PKTS_F, 64, 3, kWide},
    {kUnicastXmitPkts, kExtended, IB_PC_EXT_XMT_UPKTS_F, 64, 4, kIetf},
    {kUnicastRcvPkts, kExtended, IB_PC_EXT_RCV_UPKTS_F, 64, 5, kIetf},
    {kMulticastXmitPkts, kExtended, IB_PC_EXT_XMT_MPKTS_F, 64, 6, kIetf},
    {kMulticastRcvPkts, kExtended, IB_PC_EXT_RCV_MPKTS_F, 64, 7, kIetf},
    {kSymbolError, kExtended, IB_PC_EXT_ERR_SYM_F, 64, 16, kWideErrors},
    {kLinkErrorRecovery, kExtended, IB_PC_EXT_LINK_RECOVERS_F, 64, 17, kWideErrors},
    {kLinkDowned, kExtended, IB_PC_EXT_LINK_DOWNED_F, 64, 18, kWideErrors},
    {kRcvErrors, kExtended, IB_PC_EXT_ERR_RCV_F, 64, 19, kWideErrors},
    {kRcvRemotePhysicalErrors, kExtended, IB_PC_EXT_ERR_PHYSRCV_F, 64, 20, kWideErrors},
    {kRcvSwitchRelayErrors, kExtended, IB_PC_EXT_ERR_SWITCH_REL_F, 64, 21, kWideErrors},
    {kXmitDiscards, kExtended, IB_PC_EXT_XMT_DISCARDS_F, 64, 22, kWideErrors},
    {kXmitConstraintErrors, kExtended, IB_PC_EXT_ERR_XMTCONSTR_F, 64, 23, kWideErrors},
    {kRcvConstraintErrors, kExtended, IB_PC_EXT_ERR_RCVCONSTR_F, 64, 24, kWideErrors},
    {kLocalLinkIntegrityErrors, kExtended, IB_PC_EXT_ERR_LOCALINTEG_F, 64, 25, kWideErrors},
    {kExcessiveBufferOverrunErrors, kExtended, IB_PC_EXT_ERR_EXCESS_OVR_F, 64, 26, kWideErrors},
    {kVl15Dropped, kExtended, IB_PC_EXT_VL15_DROPPED_F, 64, 27, kWideErrors},
    {kXmitWait, kExtended, IB_PC_EXT_XMT_WAIT_F, 64, 28, kWideErrors | kWait},
    {kQp1Dropped, kExtended, IB_PC_EXT_QP1_DROP_F, 64, 29, kWideErrors | kQp1},

    {kSymbolError, kBasic, IB_PC_ERR_SYM_F, 16, 0, 0},
    {kLinkErrorRecovery, kBasic, IB_PC_LINK_RECOVERS_F, 8, 1, 0},
    {kLinkDowned, kBasic, IB_PC_LINK_DOWNED_F, 8, 2, 0},
    {kRcvErrors, kBasic, IB_PC_ERR_RCV_F, 16, 3, 0},
    {kRcvRemotePhysicalErrors, kBasic, IB_PC_ERR_PHYSRCV_F, 16, 4, 0},
    {kRcvSwitchRelayErrors, kBasic, IB_PC_ERR_SWITCH_REL_F, 16, 5, 0},
    {kXmitDiscards, kBasic, IB_PC_XMT_DISCARDS_F, 16, 6, 0},
    {kXmitConstraintErrors, kBasic, IB_PC_ERR_XMTCONSTR_F, 8, 7, 0},
    {kRcvConstraintErrors, kBasic, IB_PC_ERR_RCVCONSTR_F, 8, 8, 0},
    {kLocalLinkIntegrityErrors, kBasic, IB_PC_ERR_LOCALINTEG_F, 4, 9, 0},
    {kExcessiveBufferOverrunErrors, kBasic, IB_PC_ERR_EXCESS_OVR_F, 4, 10, 0},
    {kVl15Dropped, kBasic, IB_PC_VL15_DROPPED_F, 16, 11, 0},
    {kXmitData, kBasic, IB_PC_XMT_BYTES_F, 32, 12, 0},
    {kRcvData, kBasic, IB_PC_RCV_BYTES_F, 32, 13, 0},
    {kXmitPkts, kBasic, IB_PC_XMT_PKTS_F, 32, 14, 0},
    {kRcvPkts, kBasic, IB_PC_RCV_PKTS_F, 32, 15, 0},
    {kXmitWait, kBasic, IB_PC_XMT_WAIT_F, 32, 16, kWait},
    {kQp1Dropped, kBasic, kQp1DroppedField, 16, 17, kQp1},

    {kLocalPhysicalErrors, kReceive, IB_PC_RCV_LOCAL_PHY_ERR_F, 16, 0, kDetails},
    {kMalformedPacketErrors, kReceive, IB_PC_RCV_MALFORMED_PKT_ERR_F, 16, 1, kDetails},
    {kBufferOverrunErrors, kReceive, IB_PC_RCV_BUF_OVR_ERR_F, 16, 2, kDetails},
    {kDlidMappingErrors, kReceive, IB_PC_RCV_DLID_MAP_ERR_F, 16, 3, kDetails},
    {kVlMappingErrors, kReceive, IB_PC_RCV_VL_MAP_ERR_F, 16, 4, kDetails},
    {kLoopingErrors, kReceive, IB_PC_RCV_LOOPING_ERR_F, 16, 5, kDetails},

    {kInactiveDiscards, kDiscard, IB_PC_XMT_INACT_DISC_F, 16, 0, kDetails},
    {kNeighborMtuDiscards, kDiscard, IB_PC_XMT_NEIGH_MTU_DISC_F, 16, 1, kDetails},
    {kSwLifetimeLimitDiscards, kDiscard, IB_PC_XMT_SW_LIFE_DISC_F, 16, 2, kDetails},
    {kSwHoqLifetimeLimitDiscards, kDiscard, IB_PC_XMT_SW_HOL_DISC_F, 16, 3, kDetails},
});

// PortCounters is first because every agent has it: one that is silent on another attribute is still heard.
constexpr std::array kOrderOfAsking{kBasic, kExtended, kReceive, kDiscard};

unsigned features_of(Payload class_port_info) {
  const unsigned mask = field(class_port_info, IB_CPI_CAPMASK_F);
  if ((mask & (kIetf | kNoIetf)) == 0) return mask;
  const bool wide_errors = (field(class_port_info, IB_CPI_CAPMASK2_F) & 2U) != 0;
  return mask | kWide | (wide_errors ? kWideErrors : 0);
}

}  // namespace

Layout::Layout(bool with_details) : features_{with_details ? kDetails : 0} { choose_fields(); }

Layout::Layout(Payload class_port_info, bool with_details)
    : features_{features_of(class_port_info) | (with_details ? kDetails : 0)} {
  choose_fields();
}

void Layout::drop(Attribute attribute) {
  dropped_.push_back(attribute);
  choose_fields();
}

void Layout::choose_fields() {
  CounterSet found;
  rows_.clear();
  for (std::size_t row = 0; row < kFields.size(); ++row) {
    const Field& candidate = kFields[row];
    if (found[candidate.counter] || (candidate.needs & ~features_) != 0 ||
        std::ranges::count(dropped_, candidate.attribute) != 0) {
      continue;
    }
    found.set(candidate.counter);
    rows_.push_back(static_cast<std::uint8_t>(row));
  }
  attributes_.clear();
  for (const Attribute attribute : kOrderOfAsking) {
    if (selection(attribute, found) != 0) attributes_.push_back(attribute);
  }
}

void Layout::decode(Attribute attribute, Payload payload, Reading& reading) const {
  for (const std::uint8_t row : rows_) {
    const Field& source = kFields[row];
    if (source.attribute != attribute) continue;
    const std::uint64_t value =
        source.bits == 64 ? field<std::uint64_t>(payload, source.place) : field(payload, source.place);
    const std::uint64_t maximum = ~std::uint64_t{0} >> (64 - source.bits);
    reading.values[source.counter] = value;
    reading.present[source.counter] = true;
    reading.nearly_full[source.counter] = value >= maximum - (maximum / 4);
    reading.full[source.counter] = value == maximum;
  }
}

std::uint32_t Layout::selection(Attribute attribute, CounterSet counters) const {
  std::uint32_t bits = 0;
  for (const std::uint8_t row : rows_) {
    const Field& source = kFields[row];
    if (source.attribute == attribute && counters[source.counter]) bits |= 1U << source.select;
  }
  return bits;
}

}  // namespace collectors::umad
