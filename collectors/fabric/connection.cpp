#include "collectors/fabric/connection.h"

namespace collectors::fabric {
namespace {

using umad::MadClass;

Result<umad::LocalPort> find_port(const config::Settings& settings, const config::PortName& previous) {
  const config::PortName& wanted = settings.fabric.access.port;
  const bool still_wanted = (wanted.device.empty() || wanted.device == previous.device) && !wanted.port;
  if (previous.device.empty() || !still_wanted) return umad::find_local_port(settings, wanted);

  Result<umad::LocalPort> same = umad::find_local_port(settings, previous);
  if (same || !same.error().is(std::errc::no_such_device)) return same;
  Result<umad::LocalPort> other = umad::find_local_port(settings, wanted);
  return other ? other : same;
}

Result<umad::Engine> open_engine(const Endpoint& endpoint, MadClass mad_class,
                                 const umad::OpenTransport& open) {
  const config::FabricAccess& access = endpoint.access;
  // Subnet management has no flow control: a burst is dropped, and the subnet manager's own packets with it.
  const bool counters = mad_class == MadClass::kPerformance;
  const umad::Limits limits{counters ? access.window : access.smp_window, access.window_per_node,
                            access.timeout, access.retries};
  return open(counters ? endpoint.port : endpoint.smp_port, mad_class)
      .map([&](std::unique_ptr<umad::Transport> transport) {
        return umad::Engine{std::move(transport), {mad_class, access.service_level, access.m_key}, limits};
      });
}

}  // namespace

Result<Endpoint> find_endpoint(const config::Settings& settings, const config::PortName& previous) {
  const config::FabricAccess& access = settings.fabric.access;
  return find_port(settings, previous).map([&](const umad::LocalPort& port) {
    // A multi-plane adapter's SMI device has no LID and no partitions of its own to look up.
    const umad::LocalPort smp_port{{access.smp_port.device, access.smp_port.port.value_or(1)}};
    return Endpoint{port, access.smp_port.device.empty() ? port : smp_port, access};
  });
}

Result<std::unique_ptr<Connection>> connect(const Endpoint& endpoint, const umad::OpenTransport& open) {
  Result<umad::Engine> counters = open_engine(endpoint, MadClass::kPerformance, open);
  if (!counters) return tl::unexpected{counters.error()};
  Result<umad::Engine> identities = open_engine(endpoint, MadClass::kSubnetByLid, open);
  if (!identities) return tl::unexpected{identities.error()};
  Result<umad::Engine> routes = open_engine(endpoint, MadClass::kSubnetByRoute, open);
  if (!routes) return tl::unexpected{routes.error()};
  return std::make_unique<Connection>(endpoint, SweepEngines{*std::move(counters), *std::move(identities)},
                                      *std::move(routes));
}

}  // namespace collectors::fabric
