#pragma once

#include <vector>

#include "collectors/fabric/agent.h"

namespace collectors::fabric {

// Twins are agents that could have exchanged their LIDs without any counter falling, as each one's reading
// would be a possible next one of another. Puts enough of them in doubt that any exchange which would change
// a value is found. Takes the agents whose readings, not yet committed, give no other cause for doubt.
void doubt_twins(const std::vector<Agent*>& agents);

}  // namespace collectors::fabric
