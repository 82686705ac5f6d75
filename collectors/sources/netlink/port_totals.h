#pragma once

#include "collectors/sources/netlink/counters.h"

namespace collectors::netlink {

// As read_port_counters, but safe from a counter set that ends meanwhile. For each counter the kernel adds up
// the live sets and then the ended ones, so it can count such a set twice.
[[nodiscard]] Result<CounterList> read_port_totals(Session& session, PortAddress port);

}  // namespace collectors::netlink
