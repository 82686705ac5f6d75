#include "collectors/fabric/collector.h"

#include <fmt/core.h>

#include "collectors/fabric/connection.h"
#include "collectors/fabric/health.h"
#include "collectors/fabric/metrics.h"
#include "collectors/fabric/node_report.h"

namespace collectors::fabric {
namespace {

using namespace std::chrono_literals;

class FabricCollector final : public Collector {
 public:
  FabricCollector(umad::OpenTransport open, std::function<void()> wake)
      : open_{std::move(open)}, wake_{std::move(wake)} {}

  Result<std::vector<Part>> plan(const Poll& /*poll*/) override {
    return std::vector<Part>{{"", this, [this](const Poll& poll) { return read(poll); }}};
  }

 private:
  Result<Snapshot> read(const Poll& poll) {
    const Result<void> swept =
        keep_connected(poll.settings).and_then([&] { return update_topology(poll); }).and_then([&] {
          return sweep_counters(poll);
        });
    if (!swept) {
      connection_.reset();
      return tl::unexpected{swept.error()};
    }
    if (poll.purpose == Purpose::kServe)
      connection_->discovery.start_if_due(poll.settings.fabric, poll.now, wake_);
    if (port_is_mute_ && topology_.nodes.empty()) return failed(mute_port().problem + "; " + mute_port().fix);
    return report(poll);
  }

  // A new connection means a new port, LID, subnet manager or settings: any node may have moved meanwhile.
  Result<void> keep_connected(const config::Settings& settings) {
    const Result<Endpoint> endpoint = find_endpoint(settings, port_name_);
    if (!endpoint) return tl::unexpected{endpoint.error()};
    if (connection_ && connection_->endpoint == *endpoint) return {};

    connection_.reset();
    return connect(*endpoint, open_).map([&](std::unique_ptr<Connection> connection) {
      connection_ = std::move(connection);
      port_is_mute_ = false;
      if (std::exchange(port_name_, endpoint->port.name) != endpoint->port.name) {
        topology_ = {};
        agents_ = {};
      }
      distrust_agents();
    });
  }

  void distrust_agents() {
    for (Agent& agent : agents_) agent.status = Agent::Status::kUnproven;
  }

  Result<void> update_topology(const Poll& poll) {
    const config::Fabric& settings = poll.settings.fabric;
    if (std::exchange(error_details_, settings.error_details) != settings.error_details) distrust_agents();
    bool stale_agents = std::exchange(shard_, settings.shard) != settings.shard;

    if (std::optional<Walked> walked = next_walk(poll)) {
      health_.discovery += walked->traffic;
      if (!walked->topology) return tl::unexpected{walked->topology.error()};
      port_is_mute_ = walked->topology->nodes.empty();
      if (!port_is_mute_) {
        topology_ = merge(*std::move(walked->topology), topology_, poll.now - settings.forget_after);
        ++health_.walks;
        health_.walk_started = walked->started;
        health_.walk_duration = walked->duration;
        stale_agents = true;
      }
    }
    if (stale_agents) agents_ = list_agents(topology_, std::move(agents_), settings, poll.now);
    return {};
  }

  std::optional<Walked> next_walk(const Poll& poll) {
    if (poll.purpose == Purpose::kServe) return connection_->discovery.take();
    const auto show = [&](std::uint64_t sent) {
      poll.progress(fmt::format("discovering the fabric: {} MADs sent", sent));
    };
    return connection_->discovery.walk_now({poll.stop, show}, poll.now);
  }

  Result<void> sweep_counters(const Poll& poll) {
    SweepEngines& engines = connection_->engines;
    const TimePoint begin = engines.counters.now();
    const Result<bool> changed = sweep(agents_, engines, poll, health_.sweeps);
    health_.sweep_duration = engines.counters.now() - begin;
    health_.counters += engines.counters.take_traffic();
    health_.identity += engines.identities.take_traffic();
    if (!changed) return tl::unexpected{changed.error()};

    if (*changed) connection_->discovery.request();
    for (const Agent& agent : agents_) {
      if (agent.status == Agent::Status::kUp) topology_.nodes.at(agent.id.guid).last_heard = poll.now;
    }
    return {};
  }

  [[nodiscard]] Finding mute_port() const {
    const umad::LocalPort& port = connection_->endpoint.smp_port;
    return {Finding::Level::kError, "", port.name.text() + " does not answer subnet management packets",
            port.virtual_function ? "it is a virtual function: use a physical one"
                                  : "set m_key_file if the subnet has an M_Key"};
  }

  Snapshot report(const Poll& poll) {
    Snapshot out;
    out.reserve(last_size_);
    report_access(connection_->endpoint.port, shard_, health_, out);
    if (port_is_mute_) out.report(mute_port());
    if (!topology_.nodes.empty()) {
      report_coverage(topology_, agents_, health_, poll.now, out);
      report_nodes(topology_, agents_, poll.settings.fabric, out);
    }
    last_size_ = out.size();
    return out;
  }

  umad::OpenTransport open_;
  std::function<void()> wake_;
  config::PortName port_name_;
  config::Shard shard_;
  bool error_details_ = false;
  bool port_is_mute_ = false;
  Topology topology_;
  Agents agents_;
  Health health_;
  Snapshot::Size last_size_;
  std::unique_ptr<Connection> connection_;
};

std::unique_ptr<Collector> make(const Environment& environment) {
  return make_collector(umad::open_umad, environment.wake);
}

}  // namespace

const Definition kCollector{
    .name = "fabric",
    .summary = "Topology and port counters of the whole InfiniBand subnet",
    .defaults = {.enabled = false, .interval = 60s, .min_interval = 8s},
    .section = Section::kFabric,
    .make = make,
    .metrics = list_metrics,
};

std::unique_ptr<Collector> make_collector(umad::OpenTransport open, std::function<void()> wake) {
  return std::make_unique<FabricCollector>(std::move(open), std::move(wake));
}

}  // namespace collectors::fabric
