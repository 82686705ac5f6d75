#pragma once

#include <memory>

#include "collectors/core/result.h"
#include "collectors/fabric/discovery.h"
#include "collectors/fabric/sweep.h"
#include "collectors/sources/umad/transport.h"
#include "config/settings.h"

namespace collectors::fabric {

// All that an open connection depends on. When any of it changes, the connection is made anew.
struct Endpoint {
  umad::LocalPort port;
  umad::LocalPort smp_port;
  config::FabricAccess access;

  bool operator==(const Endpoint&) const = default;
};

// `previous` is kept for as long as it exists, even while it is down: another port may lead to another
// fabric.
[[nodiscard]] Result<Endpoint> find_endpoint(const config::Settings& settings,
                                             const config::PortName& previous);

// One engine for each class of MAD, so that a walk and a sweep share nothing.
struct Connection {
  Connection(Endpoint to, SweepEngines for_sweeps, umad::Engine for_walks)
      : endpoint{std::move(to)}, engines{std::move(for_sweeps)}, discovery{std::move(for_walks)} {}

  Endpoint endpoint;
  SweepEngines engines;
  Discovery discovery;
};

[[nodiscard]] Result<std::unique_ptr<Connection>> connect(const Endpoint& endpoint,
                                                          const umad::OpenTransport& open);

}  // namespace collectors::fabric
