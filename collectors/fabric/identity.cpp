#include "collectors/fabric/identity.h"

#include <algorithm>
#include <utility>

#include "collectors/fabric/twins.h"

namespace collectors::fabric {
namespace {

using Identity = Agent::Identity;

// The checks end once those without an answer are this many more than those with one.
constexpr std::size_t kPatience = 16;

std::vector<Agent*> heard(Agents& agents, Identity which) {
  std::vector<Agent*> found;
  for (Agent& agent : agents) {
    if (agent.identity == which && agent.was_heard()) found.push_back(&agent);
  }
  return found;
}

bool may_have_left(const Agent& agent) {
  if (agent.identity == Identity::kWrong) return true;
  return agent.status == Agent::Status::kUp && (agent.identity == Identity::kInDoubt || !agent.was_heard());
}

void settle(Agent& agent, const umad::NodeInfo& info) {
  const End found{info.guid, info.type == umad::NodeType::kSwitch ? std::uint8_t{0} : info.entry_port};
  agent.identity = found == agent.id ? Identity::kConfirmed : Identity::kWrong;
  agent.ignored_check_at = kNever;
}

// With so few in flight, a subnet that ignores the checks (a new M_Key) would hold the sweep, and keep its
// old values on show, for many minutes. So they go in batches, and the nodes that ignored one go last.
Result<void> check(std::vector<Agent*> agents, umad::Engine& engine, TimePoint now,
                   const umad::Supervisor& supervisor) {
  for (Agent* agent : agents) agent->identity = Identity::kInDoubt;
  std::ranges::sort(agents, {}, [](const Agent* agent) { return std::pair{agent->ignored_check_at, agent}; });
  std::size_t answered = 0;
  const auto on_reply = [&](umad::Engine::Target /*target*/, const umad::Reply& reply) {
    if (reply.verdict != umad::Verdict::kAnswered) return;
    if (const std::optional<umad::NodeInfo> info = umad::decode_node_info(reply.payload)) {
      settle(*agents[reply.query.tag], *info);
      ++answered;
    }
  };
  const auto allowed = [&] { return std::min(agents.size(), (2 * answered) + kPatience); };
  for (std::uint32_t asked = 0; asked < allowed();) {
    for (; asked < allowed(); ++asked) {
      const bool ignored_the_last = std::exchange(agents[asked]->ignored_check_at, now) != kNever;
      engine.ask(engine.add_target(agents[asked]->lid, ignored_the_last),
                 {.attribute = umad::Attribute::kNodeInfo, .tag = asked});
    }
    if (auto ran = engine.run(on_reply, supervisor); !ran) return ran;
  }
  return {};
}

}  // namespace

Result<void> check_identities(Agents& agents, umad::Engine& engine, TimePoint now,
                              const umad::Supervisor& supervisor) {
  doubt_twins(heard(agents, Identity::kAssumed));
  return check(heard(agents, Identity::kInDoubt), engine, now, supervisor).and_then([&] {
    // Once one node has left its LID, it may be at any other, and none is taken on trust.
    if (std::ranges::none_of(agents, may_have_left)) return Result<void>{};
    return check(heard(agents, Identity::kAssumed), engine, now, supervisor);
  });
}

}  // namespace collectors::fabric
