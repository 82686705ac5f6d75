#pragma once

#include "collectors/core/snapshot.h"
#include "collectors/fabric/agent.h"
#include "collectors/fabric/topology.h"
#include "config/fabric.h"

namespace collectors::fabric {

// Adds the series of this shard's nodes: their names, links, cables and counters.
void report_nodes(const Topology& topology, const Agents& agents, const config::Fabric& settings,
                  Snapshot& out);

[[nodiscard]] std::string guid_text(Guid guid);

}  // namespace collectors::fabric
