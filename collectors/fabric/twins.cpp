#include "collectors/fabric/twins.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <unordered_map>

namespace collectors::fabric {
namespace {

// Each counter of traffic and waiting, and the errors together.
constexpr std::size_t kSums = umad::kFirstError + 1;

// An agent's sums over its ports: at the last reading, and at this one.
struct Step {
  Agent* agent;
  std::array<double, kSums> from{};
  std::array<double, kSums> to{};
};

using Group = std::vector<const Step*>;

Step step_of(Agent* agent) {
  Step step{agent};
  for (const AgentPort& port : agent->ports) {
    for (std::size_t counter = 0; counter < umad::kCounters; ++counter) {
      if (!port.reading.present[counter]) continue;
      const std::size_t sum = std::min(counter, umad::kFirstError);
      step.from[sum] += static_cast<double>(port.history.last_read(counter));
      step.to[sum] += static_cast<double>(port.reading.values[counter]);
    }
  }
  return step;
}

// Where all that some agents read now is below all that the others read before, none of those others is at
// one of their LIDs. So no exchange, of two or of more, crosses such a gap, and an agent alone is in none.
void split_at_gaps(Group& group, std::size_t sum, std::vector<Group>& parts) {
  std::ranges::sort(group, {}, [&](const Step* step) { return step->from[sum]; });
  for (auto first = group.begin(), last = first; first != group.end(); first = last) {
    double highest = (*first)->to[sum];
    for (++last; last != group.end() && (*last)->from[sum] <= highest; ++last) {
      highest = std::max(highest, (*last)->to[sum]);
    }
    if (last - first > 1) parts.emplace_back(first, last);
  }
}

// Between switches with other ports, a reading at the wrong LID lacks a port or finds it unused. Adapters are
// all alike, as they may answer for the port that was reached, whichever was asked for.
std::vector<Group> group_by_ports(const std::vector<Step>& steps) {
  std::unordered_map<std::bitset<256>, Group> by_ports;
  for (const Step& step : steps) {
    std::bitset<256> ports;
    if (step.agent->is_switch()) {
      for (const AgentPort& port : step.agent->ports) ports.set(port.number);
    }
    by_ports[ports].push_back(&step);
  }
  std::vector<Group> groups;
  groups.reserve(by_ports.size());
  for (auto& [ports, group] : by_ports) groups.push_back(std::move(group));
  return groups;
}

// If all the others are at their LIDs, those that read exactly the same may be in any order. That spares the
// checks of unused adapters, which only count our own queries. The median is the reading of any majority.
void doubt_all_but_the_commonest(Group& twins) {
  const auto median = twins.begin() + (std::ssize(twins) / 2);
  std::ranges::nth_element(twins, median, {}, &Step::to);
  const auto values = [](const AgentPort& port) -> const auto& { return port.reading.values; };
  for (const Step* step : twins) {
    if (!std::ranges::equal(step->agent->ports, (*median)->agent->ports, {}, values, values)) {
      step->agent->identity = Agent::Identity::kInDoubt;
    }
  }
}

}  // namespace

void doubt_twins(const std::vector<Agent*>& agents) {
  std::vector<Step> steps;
  steps.reserve(agents.size());
  for (Agent* agent : agents) steps.push_back(step_of(agent));

  std::vector<Group> groups = group_by_ports(steps);
  for (std::size_t sum = 0; sum < kSums; ++sum) {
    std::vector<Group> parts;
    for (Group& group : groups) split_at_gaps(group, sum, parts);
    groups = std::move(parts);
  }
  for (Group& twins : groups) doubt_all_but_the_commonest(twins);
}

}  // namespace collectors::fabric
