#include "collectors/fabric/walk.h"

#include <algorithm>

namespace collectors::fabric {
namespace {

using umad::Attribute;
using Target = umad::Engine::Target;

constexpr std::size_t kMaxNodes = 0xbfff;  // a subnet has no more LIDs

class Walk {
 public:
  Walk(umad::Engine& engine, TimePoint now) : engine_{engine}, now_{now} {}

  Result<Topology> run(const umad::Supervisor& supervisor) {
    probe({}, std::nullopt);
    const auto handle = [this](Target target, const umad::Reply& reply) { on_reply(target, reply); };
    return engine_.run(handle, supervisor).map([this] {
      topology_.complete = std::ranges::all_of(
          topology_.nodes, [this](const auto& entry) { return fully_known(entry.first, entry.second); });
      return std::move(topology_);
    });
  }

 private:
  // One way into a node. A query's tag is its visit.
  struct Visit {
    std::optional<End> from;  // nothing for our own node
    umad::NodeInfo info{};
    umad::SpeedFields speed_fields{};
  };

  void probe(umad::Route route, std::optional<End> from) {
    const auto tag = static_cast<std::uint32_t>(visits_.size());
    visits_.push_back({from});
    engine_.ask(engine_.add_target(std::move(route)), {.attribute = Attribute::kNodeInfo, .tag = tag});
  }

  void on_reply(Target target, const umad::Reply& reply) {
    if (reply.verdict != umad::Verdict::kAnswered) return;
    const Visit& visit = visits_[reply.query.tag];
    switch (reply.query.attribute) {
      case Attribute::kNodeInfo:
        on_node_info(target, reply);
        break;
      case Attribute::kNodeDescription:
        topology_.nodes.at(visit.info.guid).description = umad::decode_node_description(reply.payload);
        break;
      case Attribute::kPortInfo:
        on_port_info(target, reply);
        break;
      default:
        if (auto& info = topology_.port({visit.info.guid, reply.query.port}).info;
            info && umad::runs_fdr10(reply.payload)) {
          info->link.speed = umad::kFdr10;
        }
    }
  }

  void on_node_info(Target target, const umad::Reply& reply) {
    const std::optional<umad::NodeInfo> info = umad::decode_node_info(reply.payload);
    if (!info || topology_.nodes.size() >= kMaxNodes) return;
    Visit& visit = visits_[reply.query.tag];
    if (visit.from && info->entry_port == 0) return;
    visit.info = *info;

    const auto [entry, is_new] = topology_.nodes.try_emplace(info->guid, Node{info->type, {}});
    Node& node = entry->second;
    if (is_new) node.ports.resize(info->ports + 1U);
    node.last_heard = now_;
    if (!visit.from) topology_.root = info->guid;
    if (visit.from && !connect(*visit.from, *info)) return;

    const std::uint32_t tag = reply.query.tag;
    if (is_new) engine_.ask(target, {.attribute = Attribute::kNodeDescription, .tag = tag});
    if (!node.is_switch()) engine_.ask(target, {Attribute::kPortInfo, info->entry_port, 0, tag});
    if (node.is_switch() && is_new) engine_.ask(target, {Attribute::kPortInfo, 0, 0, tag});
  }

  bool connect(End from, const umad::NodeInfo& info) {
    const End to{info.guid, info.entry_port};
    const Node& node = topology_.nodes.at(info.guid);
    const bool same_node = node.type == info.type && node.ports.size() == info.ports + 1U;
    if (!same_node || topology_.port(to).peer.value_or(from) != from) {
      topology_.duplicates.insert(info.guid);
      return false;
    }
    if (topology_.port(from).peer.value_or(to) != to) return false;  // recabled under our feet
    topology_.port(from).peer = to;
    topology_.port(to).peer = from;
    return true;
  }

  void on_port_info(Target target, const umad::Reply& reply) {
    Visit& visit = visits_[reply.query.tag];
    const End end{visit.info.guid, reply.query.port};
    const bool is_switch = visit.info.type == umad::NodeType::kSwitch;
    if (!is_switch || end.port == 0) visit.speed_fields = umad::decode_speed_fields(reply.payload);
    Port& port = topology_.port(end);
    port.info = umad::decode_port_info(reply.payload, visit.speed_fields);

    if (end.port == 0) {
      for (std::uint8_t number = 1; number <= visit.info.ports; ++number) {
        engine_.ask(target, {Attribute::kPortInfo, number, 0, reply.query.tag});
      }
      return;
    }
    if (!port.info || !port.info->linked()) return;
    if (port.info->link.speed == umad::kQdr && visit.info.may_run_fdr10) {
      engine_.ask(target, {Attribute::kMellanoxPortInfo, end.port, 0, reply.query.tag});
    }
    // A cable that was found from its other end is not followed again. Only switches and our own node
    // forward.
    if (port.peer || (!is_switch && visit.from)) return;
    umad::Route route = std::get<umad::Route>(engine_.destination(target));
    route.push_back(end.port);
    if (route.size() <= umad::kMaxHops) probe(std::move(route), end);
  }

  // An adapter's other ports may be down or on another subnet, and cannot be asked.
  [[nodiscard]] bool fully_known(Guid guid, const Node& node) const {
    if (!node.description || (node.is_switch() && !node.ports[0].info)) return false;
    if (guid == topology_.root && std::ranges::none_of(node.ports, &Port::linked)) return false;
    return std::all_of(node.ports.begin() + 1, node.ports.end(), [&](const Port& port) {
      return port.info ? port.linked() == port.peer.has_value() : !node.is_switch() && !port.peer;
    });
  }

  umad::Engine& engine_;
  TimePoint now_;
  std::vector<Visit> visits_;
  Topology topology_;
};

}  // namespace

Result<Topology> walk(umad::Engine& engine, const umad::Supervisor& supervisor, TimePoint now) {
  return Walk{engine, now}.run(supervisor);
}

}  // namespace collectors::fabric
