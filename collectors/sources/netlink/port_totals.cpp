#include "collectors/sources/netlink/port_totals.h"

#include <algorithm>

#include "collectors/sources/netlink/counter_sets.h"
#include "collectors/sources/netlink/resources.h"

namespace collectors::netlink {
namespace {

constexpr int kMaxRepeats = 2;

std::uint64_t count_qps(Session& session, PortAddress port) {
  const auto summary = read_resource_summary(session, port.device);
  return summary ? count_of(*summary, kQp) : 0;
}

}  // namespace

Result<CounterList> read_port_totals(Session& session, PortAddress port) {
  const auto mode = read_bind_mode(session, port);
  if (!mode || mode->kind == BindMode::Kind::kNone) return read_port_counters(session, port);

  // A set ends with its last QP, and counting QPs costs no firmware command.
  std::uint64_t qps = count_qps(session, port);
  const auto qps_have_ended = [&] {
    const std::uint64_t before = std::exchange(qps, count_qps(session, port));
    return qps < before;
  };
  auto totals = read_port_counters(session, port);
  for (int repeats = 0; totals && repeats < kMaxRepeats && qps_have_ended(); ++repeats) {
    auto again = read_port_counters(session, port);
    if (again && again->names == totals->names) {
      std::ranges::transform(again->values, totals->values, again->values.begin(), std::ranges::min);
    }
    totals = std::move(again);
  }
  return totals;
}

}  // namespace collectors::netlink
