#pragma once

#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>

#include <cstdint>

// What Linux added to <rdma/rdma_netlink.h> after 6.1, whose headers Debian 12 has.
namespace collectors::netlink {

inline constexpr std::uint16_t kAttrDriverDetails = 97;
inline constexpr std::uint16_t kAttrStatOpcounterEnabled = 104;
inline constexpr std::uint16_t kAttrResSummaryEntryMax = 118;

}  // namespace collectors::netlink
