#pragma once

#include <array>
#include <vector>

#include "collectors/ports/standard_counters.h"

namespace collectors::ports {

// A port's standard counters, and its traffic in bytes from wherever its driver counts that.
class PortCounters {
 public:
  PortCounters(const host::Device& device, std::uint32_t port)
      : standard_{device.port_folder(port, "counters")}, legacy_{device.port_folder(port, "counters_ext")} {}

  void read(const host::Device& device, host::Port& port, netlink::Session& session, TimePoint now,
            Snapshot& out);
  [[nodiscard]] bool has_standard_counters() const { return !standard_.empty(); }
  void retry_refused();

 private:
  void add_driver_bytes(host::Port& port, netlink::Session& session, LabelsId labels, TimePoint now,
                        Snapshot& out);

  StandardCounters standard_;
  StandardCounters legacy_;  // where old vendor drivers keep the 64-bit ones
  std::uint64_t driver_layout_ = 0;
  std::array<std::vector<std::size_t>, 2> byte_counters_;  // by direction, positions in the driver's reading
};

}  // namespace collectors::ports
