#include "collectors/fabric/twins.h"

#include <algorithm>
#include <array>

namespace collectors::fabric {
namespace {

// 4 MiB of data. Adapters that have never been used are all twins, and take days to count this much.
constexpr double kMostUnprovenTraffic = 1U << 20U;

// An agent's traffic and waiting, summed over its ports: at the last reading, and at this one.
struct Step {
  Agent* agent;
  std::array<double, umad::kFirstError> from{};
  std::array<double, umad::kFirstError> to{};
};

using Group = std::vector<const Step*>;

Step step_of(Agent* agent) {
  Step step{agent};
  for (const AgentPort& port : agent->ports) {
    for (std::size_t counter = 0; counter < umad::kFirstError; ++counter) {
      if (!port.reading.present[counter]) continue;
      step.from[counter] += static_cast<double>(port.history.last_read(counter));
      step.to[counter] += static_cast<double>(port.reading.values[counter]);
    }
  }
  return step;
}

// Where all that some agents read now is below all that the others read before, none of those others is at
// one of their LIDs. So no exchange, of two or of more, crosses such a gap, and an agent alone is in none.
void split_at_gaps(Group& group, std::size_t counter, std::vector<Group>& parts) {
  std::ranges::sort(group, {}, [&](const Step* step) { return step->from[counter]; });
  for (auto first = group.begin(), last = first; first != group.end(); first = last) {
    double highest = (*first)->to[counter];
    for (++last; last != group.end() && (*last)->from[counter] <= highest; ++last) {
      highest = std::max(highest, (*last)->to[counter]);
    }
    if (last - first > 1) parts.emplace_back(first, last);
  }
}

double rise(const Step& step) {
  double most = 0;
  for (std::size_t counter = 0; counter < umad::kFirstError; ++counter) {
    most = std::max(most, step.to[counter] - step.from[counter]);
  }
  return most;
}

}  // namespace

void follow_twins(const std::vector<Agent*>& agents) {
  std::vector<Step> steps;
  steps.reserve(agents.size());
  std::vector<Group> groups(1);
  for (Agent* agent : agents) groups[0].push_back(&steps.emplace_back(step_of(agent)));

  for (std::size_t counter = 0; counter < umad::kFirstError; ++counter) {
    std::vector<Group> parts;
    for (Group& group : groups) split_at_gaps(group, counter, parts);
    groups = std::move(parts);
  }
  for (const Group& group : groups) {
    for (const Step* step : group) step->agent->unproven_traffic = step->agent->unproven_traffic.value_or(0);
  }
  // A former twin stays in question: the exchange may have come before their counters parted.
  for (const Step& step : steps) {
    if (step.agent->unproven_traffic) *step.agent->unproven_traffic += rise(step);
  }
}

bool needs_proof(const Agent& agent) { return agent.unproven_traffic > kMostUnprovenTraffic; }

}  // namespace collectors::fabric
