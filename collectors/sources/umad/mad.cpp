#include "collectors/sources/umad/mad.h"

#include <algorithm>

#include "collectors/sources/umad/field.h"

namespace collectors::umad {
namespace {

constexpr int kPayloadOffset = 64;
constexpr int kRouteOffset = 129;  // InitialPath, whose first byte is not used
constexpr Lid kPermissiveLid = 0xffff;
constexpr std::uint32_t kVersion = 1;

bool selects_port(MadClass mad_class, const Query& query) {
  return mad_class == MadClass::kPerformance && query.attribute != Attribute::kClassPortInfo;
}

void encode_selection(Mad& mad, const Query& query) {
  const bool extended = query.attribute == Attribute::kPortCountersExtended;
  mad_set_field(mad.data(), kPayloadOffset, IB_PC_PORT_SELECT_F, query.port);
  if (query.clear == 0) return;
  mad_set_field(mad.data(), kPayloadOffset, IB_PC_COUNTER_SELECT_F, query.clear & 0xffffU);
  mad_set_field(mad.data(), kPayloadOffset, extended ? IB_PC_EXT_COUNTER_SELECT2_F : IB_PC_COUNTER_SELECT2_F,
                query.clear >> 16U);
}

void encode_route(Mad& mad, const Route& route) {
  mad_set_field(mad.data(), 0, IB_DRSMP_HOPCNT_F, static_cast<std::uint32_t>(route.size()));
  mad_set_field(mad.data(), 0, IB_DRSMP_DRSLID_F, kPermissiveLid);
  mad_set_field(mad.data(), 0, IB_DRSMP_DRDLID_F, kPermissiveLid);
  std::copy_n(route.begin(), std::min(route.size(), kMaxHops), mad.begin() + kRouteOffset);
}

Verdict judge_status(std::uint32_t status) {
  if ((status & IB_MAD_STS_BUSY) != 0) return Verdict::kBusy;
  if ((status & IB_MAD_STS_REDIRECT) != 0) return Verdict::kRedirected;
  const std::uint32_t code = status & 0x1cU;  // the other bits are reserved, or the class's own
  const bool unsupported =
      code == IB_MAD_STS_METHOD_NOT_SUPPORTED || code == IB_MAD_STS_METHOD_ATTR_NOT_SUPPORTED;
  return unsupported ? Verdict::kUnsupported : Verdict::kRefused;
}

}  // namespace

Address address_of(const Sender& sender, const Destination& destination) {
  const Lid* const lid = std::get_if<Lid>(&destination);
  if (lid == nullptr) return {.lid = kPermissiveLid};
  if (sender.mad_class != MadClass::kPerformance) return {.lid = *lid};
  return {*lid, sender.service_level, 1, IB_DEFAULT_QP1_QKEY};
}

Mad encode(const Sender& sender, const Destination& destination, const Query& query,
           std::uint32_t transaction) {
  Mad mad{};
  const auto set = [&](MAD_FIELDS name, auto value) {
    mad_set_field(mad.data(), 0, name, static_cast<std::uint32_t>(value));
  };
  set(IB_MAD_BASEVER_F, kVersion);
  set(IB_MAD_MGMTCLASS_F, sender.mad_class);
  set(IB_MAD_CLASSVER_F, kVersion);
  set(IB_MAD_METHOD_F, query.clear == 0 ? IB_MAD_METHOD_GET : IB_MAD_METHOD_SET);
  set(IB_MAD_ATTRID_F, query.attribute);
  mad_set_field64(mad.data(), 0, IB_MAD_TRID_F, transaction);
  if (sender.mad_class != MadClass::kPerformance) {
    set(IB_MAD_ATTRMOD_F, query.port);
    mad_set_field64(mad.data(), 0, IB_MAD_MKEY_F, sender.m_key);
  }
  if (selects_port(sender.mad_class, query)) encode_selection(mad, query);
  if (const Route* const route = std::get_if<Route>(&destination)) encode_route(mad, *route);
  return mad;
}

std::uint32_t transaction_of(const Mad& mad) {
  return static_cast<std::uint32_t>(field<std::uint64_t>(mad, IB_MAD_TRID_F));
}

Verdict judge(const Mad& reply, MadClass mad_class, const Query& query) {
  if (field(reply, IB_MAD_BASEVER_F) != kVersion || field<MadClass>(reply, IB_MAD_MGMTCLASS_F) != mad_class ||
      field(reply, IB_MAD_RESPONSE_F) == 0 || field(reply, IB_MAD_METHOD_F) != IB_MAD_METHOD_GET) {
    return Verdict::kMalformed;
  }
  // On a directed route, the top bit is the direction.
  const std::uint32_t status =
      field(reply, IB_MAD_STATUS_F) & (mad_class == MadClass::kSubnetByRoute ? 0x7fffU : 0xffffU);
  if (status != 0) return judge_status(status);

  if (field<Attribute>(reply, IB_MAD_ATTRID_F) != query.attribute) return Verdict::kMalformed;
  auto port = field<std::uint8_t>(reply, IB_MAD_ATTRMOD_F);
  if (selects_port(mad_class, query)) {
    port = selected_port(payload_of(reply));
    if (port == 0) port = query.port;
  }
  return port == query.port ? Verdict::kAnswered : Verdict::kMalformed;
}

Payload payload_of(const Mad& reply) { return std::span{reply}.subspan<kPayloadOffset>(); }

std::uint8_t selected_port(Payload counters) { return field<std::uint8_t>(counters, IB_PC_PORT_SELECT_F); }

Address redirection(const Mad& reply) {
  const Payload info = payload_of(reply);
  return {field<Lid>(info, IB_CPI_REDIRECT_LID_F), field<std::uint8_t>(info, IB_CPI_REDIRECT_SL_F),
          field(info, IB_CPI_REDIRECT_QP_F), field(info, IB_CPI_REDIRECT_QKEY_F)};
}

}  // namespace collectors::umad
