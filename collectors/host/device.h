#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/core/snapshot.h"
#include "collectors/host/counter_metrics.h"
#include "collectors/host/driver_counters.h"
#include "collectors/sources/netlink/devices.h"
#include "collectors/sources/netns/namespaces.h"
#include "collectors/sources/sysfs/folder.h"
#include "collectors/sources/sysfs/pci.h"

namespace collectors::host {

// What listing tells of a device, without asking its driver.
struct Identity {
  std::string name;
  std::string path;                            // in sysfs, which may not show it
  std::optional<std::uint64_t> inode;          // empty if sysfs does not list it
  std::optional<netlink::DeviceEntry> kernel;  // empty if netlink does not list it
  std::string mount{};                         // the sysfs that `path` is in
  sysfs::Function function{};
  std::optional<netns::Namespace> space{};  // empty for this process's own
};

struct Port {
  std::uint32_t number;
  std::optional<netlink::PortAddress> address;
  DriverCounters driver_counters;
};

// One RDMA device, from its creation until it is removed or renamed. Its address is the lane in which
// collectors read it; only the const members may be used outside that lane.
class Device {
 public:
  Device(Identity identity, std::shared_ptr<const netlink::Transport> transport,
         sysfs::DescriptorBudget budget, std::shared_ptr<CounterMetrics> counter_metrics)
      : identity_{std::move(identity)},
        transport_{std::move(transport)},
        budget_{std::move(budget)},
        counter_metrics_{std::move(counter_metrics)},
        ports_folder_{folder("ports")} {}

  [[nodiscard]] const Identity& identity() const { return identity_; }
  [[nodiscard]] const std::string& name() const { return identity_.name; }
  // The name, with @NETNS for a device in another namespace: unlike the name, no two devices share it.
  [[nodiscard]] std::string title() const;
  // Whether it has been removed, renamed or moved since it was listed.
  [[nodiscard]] bool is_gone() const;
  [[nodiscard]] netlink::Session session() const { return netlink::Session{transport_}; }
  [[nodiscard]] sysfs::Folder folder_at(std::string path) const { return {std::move(path), budget_}; }
  [[nodiscard]] sysfs::Folder folder(const std::string& relative_path) const;
  [[nodiscard]] sysfs::Folder port_folder(std::uint32_t port, const std::string& relative_path) const;

  [[nodiscard]] CounterMetrics& counter_metrics() const { return *counter_metrics_; }
  LabelsId labels(Snapshot& out) const;
  LabelsId labels(Snapshot& out, std::uint32_t port) const;
  LabelsId labels(Snapshot& out, const Port& port) const { return labels(out, port.number); }
  [[nodiscard]] std::string link_name(std::uint32_t port) const;  // DEVICE/PORT
  [[nodiscard]] std::string link_name(const Port& port) const { return link_name(port.number); }

  [[nodiscard]] std::map<std::uint32_t, Port>& ports(TimePoint now);

 private:
  void add_port(std::uint32_t number);

  Identity identity_;
  std::shared_ptr<const netlink::Transport> transport_;
  sysfs::DescriptorBudget budget_;
  std::shared_ptr<CounterMetrics> counter_metrics_;
  sysfs::Folder ports_folder_;
  TimePoint ports_listed_ = kNever;
  std::map<std::uint32_t, Port> ports_;
};

using Devices = std::vector<std::shared_ptr<Device>>;

}  // namespace collectors::host
