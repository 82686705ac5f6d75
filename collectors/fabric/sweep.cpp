#include "collectors/fabric/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "collectors/fabric/twins.h"

namespace collectors::fabric {
namespace {

using umad::Attribute;
using umad::Verdict;
using Status = Agent::Status;
using Target = umad::Engine::Target;

// The checks of LIDs end once those without an answer are this many more than those with one.
constexpr std::size_t kPatience = 16;

enum class Identity { kAssumed, kInDoubt, kConfirmed, kWrong };

AgentPort& port_of(Agent& agent, std::uint8_t number) {
  return *std::ranges::lower_bound(agent.ports, number, {}, &AgentPort::number);
}

bool was_heard(const Agent& agent) {
  return std::ranges::any_of(agent.ports, [](const AgentPort& port) { return port.reading.present.any(); });
}

bool errors_rose(const Change& change) { return (change.rose >> umad::kFirstError).any(); }

// As when an adapter answers in the place of a switch. Nor can such a reading be compared with others'.
bool lacks_traffic(const Change& change) {
  return (change.missing << (umad::kCounters - umad::kFirstError)).any();
}

// A query's tag is the index of its agent.
class Sweep {
 public:
  Sweep(Agents& agents, SweepEngines& engines, const Poll& poll, SweepTotals& totals)
      : agents_{agents},
        engines_{engines},
        poll_{poll},
        settings_{poll.settings.fabric},
        totals_{totals},
        identities_(agents.size(), Identity::kAssumed) {}

  Result<bool> run() {
    return read()
        .and_then([this] { return read_surprises_again(); })
        .and_then([this] { return check_identities(); })
        .and_then([this] { return commit_and_clear(); })
        .map([this] { return changed_; });
  }

 private:
  template <class Visit>
  void for_each_agent(Visit visit) {
    for (std::uint32_t tag = 0; tag < agents_.size(); ++tag) visit(agents_[tag], tag);
  }

  Result<void> run_engine(umad::Engine& engine, std::string_view activity,
                          void (Sweep::*on_reply)(Target, const umad::Reply&)) {
    return engine.run([&](Target target, const umad::Reply& reply) { (this->*on_reply)(target, reply); },
                      {poll_.stop, [&](std::uint64_t sent) {
                         poll_.progress(fmt::format("{}: {} MADs sent", activity, sent));
                       }});
  }

  Result<void> read() {
    for_each_agent([&](Agent& agent, std::uint32_t tag) {
      for (AgentPort& port : agent.ports) port.reading = {};
      // Whatever was away may be back with other firmware.
      if (agent.status != Status::kUp) {
        agent.layout.reset();
        agent.fruitless_clears = 0;
      }
      if (agent.lid == 0) return;
      const Target target = engines_.counters.add_target(agent.lid, agent.status == Status::kSilent);
      if (agent.layout) {
        ask_for_counters(target, tag);
      } else {
        engines_.counters.ask(target, {.attribute = Attribute::kClassPortInfo, .tag = tag});
      }
    });
    return run_engine(engines_.counters, "reading counters", &Sweep::on_counters);
  }

  // Attribute by attribute, so that one which the agent never answers does not cost those before it.
  void ask_for_counters(Target target, std::uint32_t tag) {
    for (const Attribute attribute : agents_[tag].layout->attributes()) {
      for (const AgentPort& port : agents_[tag].ports) {
        engines_.counters.ask(target, {attribute, port.number, 0, tag});
      }
    }
  }

  void on_counters(Target target, const umad::Reply& reply) {
    const auto [attribute, port, clear, tag] = reply.query;
    Agent& agent = agents_[tag];
    if (attribute == Attribute::kClassPortInfo) {
      if (reply.verdict == Verdict::kRefused) return;
      agent.layout = reply.verdict == Verdict::kAnswered
                         ? umad::Layout{reply.payload, settings_.error_details}
                         : umad::Layout{settings_.error_details};
      ask_for_counters(target, tag);
    } else if (reply.verdict == Verdict::kAnswered) {
      agent.layout->decode(attribute, reply.payload, port_of(agent, port).reading);
    } else if (reply.verdict == Verdict::kUnsupported && agent.status != Status::kUp &&
               std::ranges::count(agent.layout->attributes(), attribute) != 0) {
      // Only on first acquaintance: a counter that changed its width later would seem to have been cleared.
      agent.layout->drop(attribute);
      if (attribute == Attribute::kPortCountersExtended) ask_for_counters(target, tag);
    }
  }

  // A port with a surprising reading is read again. One garbled reply must not pass for a clear, or
  // Prometheus would count the whole next value again.
  Result<void> read_surprises_again() {
    for_each_agent([&](Agent& agent, std::uint32_t tag) {
      if (!was_heard(agent)) return;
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
        for (const Attribute attribute : agent.layout->attributes()) {
          engines_.counters.ask(*target, {attribute, port.number, 0, tag});
        }
      }
      if (doubt) identities_[tag] = Identity::kInDoubt;
    });
    return run_engine(engines_.counters, "reading counters again", &Sweep::on_counters);
  }

  // Once one node has left its LID, it may be at any other, and none is taken on trust.
  Result<void> check_identities() {
    doubt_twins();
    lid_left_ = std::ranges::any_of(
        agents_, [](const Agent& agent) { return agent.status == Status::kUp && !was_heard(agent); });
    return check(heard_agents(Identity::kInDoubt)).and_then([this] {
      return lid_left_ ? check(heard_agents(Identity::kAssumed)) : Result<void>{};
    });
  }

  [[nodiscard]] std::vector<std::uint32_t> heard_agents(Identity which) {
    std::vector<std::uint32_t> tags;
    for_each_agent([&](const Agent& agent, std::uint32_t tag) {
      if (identities_[tag] == which && was_heard(agent)) tags.push_back(tag);
    });
    return tags;
  }

  void doubt_twins() {
    std::vector<Agent*> assumed;
    for (const std::uint32_t tag : heard_agents(Identity::kAssumed)) assumed.push_back(&agents_[tag]);
    follow_twins(assumed);
    for_each_agent([&](const Agent& agent, std::uint32_t tag) {
      if (needs_proof(agent)) identities_[tag] = Identity::kInDoubt;
    });
  }

  // With so few in flight, a subnet that ignores the checks (a new M_Key) would hold the sweep, and keep its
  // old values on show, for many minutes. So they go in batches, and the nodes that ignored one go last.
  Result<void> check(std::vector<std::uint32_t> tags) {
    for (const std::uint32_t tag : tags) identities_[tag] = Identity::kInDoubt;
    std::ranges::sort(tags, {},
                      [&](std::uint32_t tag) { return std::pair{agents_[tag].ignored_check_at, tag}; });
    checks_answered_ = 0;
    const auto allowed = [&] { return std::min(tags.size(), (2 * checks_answered_) + kPatience); };
    for (std::size_t asked = 0; asked < allowed();) {
      for (; asked < allowed(); ++asked) {
        Agent& agent = agents_[tags[asked]];
        const bool ignored_the_last = std::exchange(agent.ignored_check_at, poll_.now) != kNever;
        engines_.identities.ask(engines_.identities.add_target(agent.lid, ignored_the_last),
                                {.attribute = Attribute::kNodeInfo, .tag = tags[asked]});
      }
      if (auto ran = run_engine(engines_.identities, "checking LIDs", &Sweep::on_node_info); !ran) return ran;
    }
    return {};
  }

  void on_node_info(Target /*target*/, const umad::Reply& reply) {
    if (reply.verdict != Verdict::kAnswered) return;
    const std::optional<umad::NodeInfo> info = umad::decode_node_info(reply.payload);
    if (!info) return;
    Agent& agent = agents_[reply.query.tag];
    ++checks_answered_;
    agent.ignored_check_at = kNever;
    agent.unproven_traffic.reset();
    const End found{info->guid, info->type == umad::NodeType::kSwitch ? std::uint8_t{0} : info->entry_port};
    identities_[reply.query.tag] = found == agent.id ? Identity::kConfirmed : Identity::kWrong;
    if (found != agent.id && agent.status != Status::kMisplaced) {
      ++totals_.wrong_nodes;
      lid_left_ = changed_ = true;
    }
  }

  Result<void> commit_and_clear() {
    for_each_agent([&](Agent& agent, std::uint32_t tag) {
      update_status(agent, identities_[tag]);
      std::optional<Target> target;
      for (AgentPort& port : agent.ports) {
        if (agent.status != Status::kUp) port.reading = {};
        const CounterSet due = identities_[tag] == Identity::kConfirmed ? due_for_clearing(agent, port) : 0;
        count(port.history.commit(port.reading, poll_.now, poll_.served));
        if (due.none()) continue;
        port.history.note_clearing(due, poll_.now);
        if (!target) target = engines_.counters.add_target(agent.lid);
        for (const Attribute attribute : agent.layout->attributes()) {
          const std::uint32_t selection = agent.layout->selection(attribute, due);
          if (selection != 0) engines_.counters.ask(*target, {attribute, port.number, selection, tag});
        }
      }
      if (target) ++agent.fruitless_clears;  // until one is seen to work
    });
    return run_engine(engines_.counters, "clearing counters", &Sweep::on_cleared);
  }

  void update_status(Agent& agent, Identity identity) {
    const Status before = agent.status;
    if (identity == Identity::kWrong) {
      agent.status = Status::kMisplaced;
    } else {
      agent.status = was_heard(agent) && identity != Identity::kInDoubt ? Status::kUp : Status::kSilent;
    }
    changed_ |= before != Status::kUnproven && agent.status != before;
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
    Agent& agent = agents_[tag];
    if (reply.verdict != Verdict::kAnswered) return;
    if (clear != 0) {
      engines_.counters.ask(target, {attribute, port, 0, tag});
    } else {
      umad::Reading reading;
      agent.layout->decode(attribute, reply.payload, reading);
      const CounterSet cleared = port_of(agent, port).history.confirm_clearing(reading);
      totals_.own_clears += cleared.count();
      if (cleared.any()) agent.fruitless_clears = 0;
    }
  }

  Agents& agents_;
  SweepEngines& engines_;
  const Poll& poll_;
  const config::Fabric& settings_;
  SweepTotals& totals_;
  std::vector<Identity> identities_;  // by agent
  std::size_t checks_answered_ = 0;
  bool lid_left_ = false;
  bool changed_ = false;
};

}  // namespace

Result<bool> sweep(Agents& agents, SweepEngines& engines, const Poll& poll, SweepTotals& totals) {
  return Sweep{agents, engines, poll, totals}.run();
}

}  // namespace collectors::fabric
