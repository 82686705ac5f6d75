#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "collectors/host/fall_filter.h"
#include "tests/unit/qp_counters/fake_port.h"

namespace collectors::qp_counters {
namespace {

using namespace std::chrono_literals;

template <class T>
T below(T limit) {
  return *rc::gen::resize(100, rc::gen::inRange<T>(0, limit));
}

RC_GTEST_PROP(Totals, AnyRunOfWrapsExitsAndReusedIdsGivesTheTrueTotal, ()) {
  FakePort port;
  port.settings.qp_counters.keep_ended = 24h;
  port.poll();
  std::map<std::string, double> truth;
  std::map<std::string, double> last;
  const auto series = [](const std::string& labels) {
    return "rdma_qp_out_of_buffer_total{qp_type=" + labels + '}';
  };
  const auto job = [](std::uint32_t thread) { return "job" + std::to_string(thread % 3); };
  const auto count = [](FakePort::Counters& counters) {
    const std::uint64_t rise = below<std::uint64_t>(1 << 28);
    counters["out_of_buffer"] = (counters["out_of_buffer"] + rise) & host::kLow32Bits;
    return static_cast<double>(rise);
  };
  std::uint32_t next_thread = 100;

  for (int polls = below(80); polls > 0; --polls) {
    for (std::uint32_t id = 1; id <= 2; ++id) {
      if (port.sets.contains(id) && below(20) == 0) {
        truth[series("unattributed")] += count(port.sets[id].counters);  // no poll sees a set's last counts
        port.end_set(id);
      }
      if (!port.sets.contains(id) && below(2) == 0) {
        const std::uint32_t thread = ++next_thread;
        port.add_process(thread, job(thread), "/");
        port.sets[id] = {thread, {thread}, {}};
      } else if (port.sets.contains(id) && below(10) == 0) {
        port.sets[id].thread.reset();
      }
      if (port.sets.contains(id))
        truth[series("any,comm=" + job(port.sets[id].qps[0]))] += count(port.sets[id].counters);
    }
    truth[series("unattributed")] += count(port.outside_sets);
    for (const auto& [name, value] : port.poll(61s).series) {
      if (name.starts_with("rdma_qp_out_of_buffer")) RC_ASSERT(value >= std::exchange(last[name], value));
    }
  }
  const auto exported = port.poll(61s).series;
  for (const auto& [name, value] : truth) RC_ASSERT(exported.at(name) == value);
}

RC_GTEST_PROP(Totals, PassingDipsNeverReachPrometheusAndWrapsLoseNoRise, ()) {
  host::FallFilter filter;
  std::uint64_t total = 1'000'000;
  std::uint64_t shown = filter.admit(total, true).value();
  for (int polls = below(100); polls > 0; --polls) {
    for (int dips = below(3); dips > 0; --dips)
      RC_ASSERT(!filter.admit(shown - 1 - below(std::min<std::uint64_t>(shown, 1 << 30)), true));
    total += 1 + below<std::uint64_t>(1 << 30);
    RC_PRE((total & host::kLow32Bits) != 0);
    shown = filter.admit(total & host::kLow32Bits, true).value();
    RC_ASSERT(shown == (total & host::kLow32Bits));
  }
  RC_ASSERT(filter.total_rise() == total - 1'000'000);
}

}  // namespace
}  // namespace collectors::qp_counters
