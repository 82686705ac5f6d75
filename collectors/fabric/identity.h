#pragma once

#include "collectors/fabric/agent.h"
#include "collectors/sources/umad/engine.h"

namespace collectors::fabric {

// Asks for the GUID at the LID of each agent that is in doubt, and of each that could have changed places
// unnoticed, and so settles Agent::identity. One that does not answer stays in doubt.
[[nodiscard]] Result<void> check_identities(Agents& agents, umad::Engine& engine, TimePoint now,
                                            const umad::Supervisor& supervisor);

}  // namespace collectors::fabric
