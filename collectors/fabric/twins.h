#pragma once

#include <vector>

#include "collectors/fabric/agent.h"

namespace collectors::fabric {

// Twins are agents that could have exchanged their LIDs without any counter falling, as each one's reading
// would be a possible next one of another. Follows them from sweep to sweep in Agent::unproven_traffic.
// Takes the agents whose readings, not yet committed, give no other cause for doubt.
void follow_twins(const std::vector<Agent*>& agents);

// Whether so much has been counted for a twin that its GUID is worth a packet.
[[nodiscard]] bool needs_proof(const Agent& agent);

}  // namespace collectors::fabric
