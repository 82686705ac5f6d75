#include "collectors/fabric/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "collectors/fabric/identity.h"

namespace collectors::fabric {
namespace {

using umad::Attribute;
using umad::Verdict;
using Identity = Agent::Identity;
using Status = Agent::Status;
using Target = umad::Engine::Target;

bool errors_rose(const Change& change) { return (change.rose >> umad::kFirstError).any(); }

// As when an adapter answers in the place of a switch. Nor can such a reading be compared with others'.
bool lacks_traffic(const Change& change) {
  return (change.missing << (umad::kCounters - umad::kFirstError)).any();
}

// A query's tag is the index of its agent, and in the low byte that of its port there.
constexpr std::uint32_t kMostPorts = 256;

class Sweep {
 public:
  Sweep(Agents& agents, SweepEngines& engines, const Poll& poll, SweepTotals& totals)
      : agents_{agents}, engines_{engines}, poll_{poll}, settings_{poll.settings.fabric}, totals_{totals} {}

  Result<bool> run() {
    return read()
        .and_then([this] { return read_surprises_again(); })
        .and_then([this] {
          return check_identities(agents_, engines_.identities, poll_.now, supervisor("checking LIDs"));
        })
        .and_then([this] { return commit_and_clear(); })
        .map([this] { return changed_; });
  }

 private:
  [[nodiscard]] std::uint32_t tag_of(const Agent& agent) const {
    return static_cast<std::uint32_t>(&agent - agents_.data()) * kMostPorts;
  }
  Agent& agent_of(const umad::Query& query) { return agents_[query.tag / kMostPorts]; }
  AgentPort& port_of(const umad::Query& query) { return agent_of(query).ports[query.tag % kMostPorts]; }

  void ask(Target target, const Agent& agent, const AgentPort& port, Attribute attribute,
           std::uint32_t clear = 0) {
    const auto index = static_cast<std::uint32_t>(&port - agent.ports.data());
    engines_.counters.ask(target, {attribute, port.number, clear, tag_of(agent) + index});
  }

  [[nodiscard]] umad::Supervisor supervisor(std::string_view activity) const {
    return {poll_.stop, [this, activity](std::uint64_t sent) {
              poll_.progress(fmt::format("{}: {} MADs sent", activity, sent));
            }};
  }

  Result<void> run_engine(std::string_view activity, void (Sweep::*on_reply)(Target, const umad::Reply&)) {
    return engines_.counters.run(std::bind_front(on_reply, this), supervisor(activity));
  }

  Result<void> read() {
    for (Agent& agent : agents_) {
      agent.identity = Identity::kAssumed;
      for (AgentPort& port : agent.ports) port.reading = {};
      // Whatever was away may be back with other firmware.
      if (agent.status != Status::kUp) {
        agent.layout.reset();
        agent.fruitless_clears = 0;
      }
      if (agent.lid == 0) continue;
      const Target target = engines_.counters.add_target(agent.lid, agent.status == Status::kSilent);
      if (agent.layout) {
        ask_for_counters(target, agent);
      } else {
        engines_.counters.ask(target, {.attribute = Attribute::kClassPortInfo, .tag = tag_of(agent)});
      }
    }
    return run_engine("reading counters", &Sweep::on_counters);
  }

  // Attribute by attribute, so that one which the agent never answers does not cost those before it.
  void ask_for_counters(Target target, const Agent& agent) {
    for (const Attribute attribute : agent.layout->attributes()) {
      for (const AgentPort& port : agent.ports) ask(target, agent, port, attribute);
    }
  }

  void on_counters(Target target, const umad::Reply& reply) {
    const Attribute attribute = reply.query.attribute;
    Agent& agent = agent_of(reply.query);
    if (attribute == Attribute::kClassPortInfo) {
      if (reply.verdict == Verdict::kRefused) return;
      agent.layout = reply.verdict == Verdict::kAnswered
                         ? umad::Layout{reply.payload, settings_.error_details}
                         : umad::Layout{settings_.error_details};
      ask_for_counters(target, agent);
    } else if (reply.verdict == Verdict::kAnswered) {
      agent.layout->decode(attribute, reply.payload, port_of(reply.query).reading);
      // An adapter in the place of a switch would answer for all its ports, without naming them.
      if (agent.is_switch() && umad::selected_port(reply.payload) != reply.query.port)
        agent.identity = Identity::kInDoubt;
    } else if (reply.verdict == Verdict::kUnsupported && agent.status != Status::kUp &&
               std::ranges::count(agent.layout->attributes(), attribute) != 0) {
      // Only on first acquaintance: a counter that changed its width later would seem to have been cleared.
      agent.layout->drop(attribute);
      if (attribute == Attribute::kPortCountersExtended) ask_for_counters(target, agent);
    }
  }

  // A port with a surprising reading is read again. One garbled reply must not pass for a clear, or
  // Prometheus would count the whole next value again.
  Result<void> read_surprises_again() {
    for (Agent& agent : agents_) {
      if (!agent.was_heard()) continue;
      // A shard cannot count on seeing the other node of a swapped pair, whose counters fall if these rise.
      bool doubt = agent.status != Status::kUp || settings_.always_check_lids || settings_.shard.count > 1;
      std::optional<Target> target;
      for (AgentPort& port : agent.ports) {
        const Change change = port.history.compare(port.reading, port.bytes_per_second, poll_.now);
        doubt |= errors_rose(change) || lacks_traffic(change);
        changed_ |= change.rose[umad::kLinkDowned] || (!port.linked && change.rose[umad::kRcvPkts]);
        // Before a clear too: what comes between the last Get and the Set is lost.
        if (change.fell.none() && !change.too_fast && due_for_clearing(agent, port).none()) continue;
        doubt = true;
        port.reading = {};
        if (!target) target = engines_.counters.add_target(agent.lid);
        for (const Attribute attribute : agent.layout->attributes()) ask(*target, agent, port, attribute);
      }
      if (doubt) agent.identity = Identity::kInDoubt;
    }
    return run_engine("reading counters again", &Sweep::on_counters);
  }

  Result<void> commit_and_clear() {
    for (Agent& agent : agents_) {
      update_status(agent);
      std::optional<Target> target;
      for (AgentPort& port : agent.ports) {
        if (agent.status != Status::kUp) port.reading = {};
        const CounterSet due = agent.identity == Identity::kConfirmed ? due_for_clearing(agent, port) : 0;
        count(port.history.commit(port.reading, poll_.now, poll_.served));
        if (due.none()) continue;
        port.history.note_clearing(due, poll_.now);
        if (!target) target = engines_.counters.add_target(agent.lid);
        for (const Attribute attribute : agent.layout->attributes()) {
          const std::uint32_t selection = agent.layout->selection(attribute, due);
          if (selection != 0) ask(*target, agent, port, attribute, selection);
        }
      }
      if (target) ++agent.fruitless_clears;  // until one is seen to work
    }
    return run_engine("clearing counters", &Sweep::on_cleared);
  }

  void update_status(Agent& agent) {
    const Status before = agent.status;
    if (agent.identity == Identity::kWrong) {
      agent.status = Status::kMisplaced;
    } else {
      agent.status =
          agent.was_heard() && agent.identity != Identity::kInDoubt ? Status::kUp : Status::kSilent;
    }
    if (agent.status == before) return;
    totals_.wrong_nodes += agent.status == Status::kMisplaced ? 1 : 0;
    changed_ |= agent.status == Status::kMisplaced || before != Status::kUnproven;
  }

  [[nodiscard]] CounterSet due_for_clearing(const Agent& agent, const AgentPort& port) const {
    if (!settings_.clear_counters || poll_.purpose != Purpose::kServe || agent.refuses_clears()) return {};
    return port.history.due_for_clearing(port.reading, poll_.served);
  }

  void count(const Clears& clears) {
    totals_.own_clears += clears.ours.count();
    if (clears.outside.none()) return;
    for (std::size_t counter = 0; counter < umad::kCounters; ++counter) {
      if (clears.outside[counter]) ++totals_.outside_clears[counter];
    }
  }

  // A Set is followed by a Get, as its own reply may hold the values from before.
  void on_cleared(Target target, const umad::Reply& reply) {
    const auto [attribute, port, clear, tag] = reply.query;
    Agent& agent = agent_of(reply.query);
    if (reply.verdict != Verdict::kAnswered) return;
    if (clear != 0) {
      engines_.counters.ask(target, {attribute, port, 0, tag});
    } else {
      umad::Reading reading;
      agent.layout->decode(attribute, reply.payload, reading);
      const CounterSet cleared = port_of(reply.query).history.confirm_clearing(reading);
      totals_.own_clears += cleared.count();
      if (cleared.any()) agent.fruitless_clears = 0;
    }
  }

  Agents& agents_;
  SweepEngines& engines_;
  const Poll& poll_;
  const config::Fabric& settings_;
  SweepTotals& totals_;
  bool changed_ = false;
};

}  // namespace

Result<bool> sweep(Agents& agents, SweepEngines& engines, const Poll& poll, SweepTotals& totals) {
  return Sweep{agents, engines, poll, totals}.run();
}

}  // namespace collectors::fabric
