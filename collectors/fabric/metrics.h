#pragma once

#include <array>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/metric.h"
#include "collectors/sources/umad/performance.h"

namespace collectors::fabric {

struct CounterName {
  std::string_view name;  // of infiniband_switch_port_<name>_total, and the value of the label `name`
  std::string_view help;
  std::uint64_t scale = 1;
};

[[nodiscard]] const CounterName& name_of(std::size_t counter);

// The families of one kind of node. Switches and adapters have the same ones, under different prefixes.
class NodeMetrics {
 private:
  std::deque<std::string> texts_;  // what the members below point into
  std::vector<Metric> all_;

 public:
  explicit NodeMetrics(std::string_view node_kind);
  NodeMetrics(const NodeMetrics&) = delete;
  NodeMetrics& operator=(const NodeMetrics&) = delete;

  [[nodiscard]] const std::vector<Metric>& all() const { return all_; }

  std::string_view kind;  // "switch" or "hca": also the label that holds the node's name
  Metric info;
  Metric up;
  Metric uplink_info;
  Metric port_state;
  Metric port_info;
  Metric rate;
  Metric raw_rate;
  Metric degraded;
  Metric saturated;
  Metric clears;
  std::array<Metric, umad::kCounters> counters{};

 private:
  Metric define(MetricType type, std::string_view name, std::string_view labels, std::string_view help);
};

[[nodiscard]] const NodeMetrics& switch_metrics();
[[nodiscard]] const NodeMetrics& adapter_metrics();  // routers too

inline constexpr Metric kInfo =
    gauge("infiniband_fabric_info", "device, port, lid, sm_lid, shard",
          "The local port through which the fabric is read, and this exporter's shard.");
inline constexpr Metric kNodes = gauge("infiniband_fabric_nodes", "type",
                                       "Nodes that known cables lead to, those of other shards included.");
inline constexpr Metric kPortsExpected =
    gauge("infiniband_fabric_ports_expected", "", "Linked ports of this shard's connected nodes.");
inline constexpr Metric kPortsRead =
    gauge("infiniband_fabric_ports_read", "",
          "Linked ports whose counters the last sweep read, in whole or in part.");
inline constexpr Metric kSweepDuration =
    gauge("infiniband_fabric_sweep_duration_seconds", "", "How long the last sweep of the counters took.");
inline constexpr Metric kMads =
    counter("infiniband_fabric_mads_total", "purpose",
            "Management datagrams sent, retries included, for discovery, counters or identity.");
inline constexpr Metric kTimeouts = counter("infiniband_fabric_mad_timeouts_total", "purpose",
                                            "Management datagrams that got no reply in time.");
inline constexpr Metric kBadReplies =
    counter("infiniband_fabric_mad_bad_replies_total", "purpose",
            "Replies that were not used: malformed, late, repeated, busy or refusing.");
inline constexpr Metric kDiscoveries =
    counter("infiniband_fabric_discoveries_total", "", "Walks of the fabric that gave a topology.");
inline constexpr Metric kDiscoveryDuration =
    gauge("infiniband_fabric_discovery_duration_seconds", "", "How long the last walk of the fabric took.");
inline constexpr Metric kTopologyAge =
    gauge("infiniband_fabric_topology_age_seconds", "",
          "Time since the last walk began. Cables, link states and speeds are as of then.");
inline constexpr Metric kTopologyComplete =
    gauge("infiniband_fabric_topology_complete", "",
          "1 if the last walk got every answer; 0 if earlier knowledge fills its gaps.");
inline constexpr Metric kWrongNodes =
    counter("infiniband_fabric_lid_mismatches_total", "",
            "Times that another node was found at a known LID. Its counters were not used.");
inline constexpr Metric kOutsideClears =
    counter("infiniband_fabric_outside_clears_total", "name",
            "Times that a port's counter fell, cleared by someone else or by a restart of its node.");
inline constexpr Metric kOwnClears = counter("infiniband_fabric_own_clears_total", "",
                                             "Counters that this exporter cleared, under clear_counters.");

[[nodiscard]] std::vector<Metric> list_metrics();

}  // namespace collectors::fabric
