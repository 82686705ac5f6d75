#pragma once

#include "collectors/core/result.h"
#include "collectors/fabric/topology.h"
#include "collectors/sources/umad/engine.h"

namespace collectors::fabric {

// Finds the nodes and cables that answer now, by directed route, which needs no subnet manager. Gives an
// empty topology if even our own port is silent. The nodes count as heard at `now`.
[[nodiscard]] Result<Topology> walk(umad::Engine& engine, const umad::Supervisor& supervisor, TimePoint now);

}  // namespace collectors::fabric
