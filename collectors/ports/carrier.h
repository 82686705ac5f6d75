#pragma once

#include <string>
#include <vector>

#include "collectors/core/snapshot.h"
#include "collectors/host/device.h"

namespace collectors::ports {

// The flaps of an Ethernet port, which only its network interfaces count.
class Carrier {
 public:
  // `netdev` is the interface that the port names now.
  void read(const host::Device& device, const std::string& netdev, LabelsId labels, TimePoint now,
            Snapshot& out);

 private:
  struct Cable {
    std::string netdev;
    sysfs::Folder folder;
  };

  void find_cables(const host::Device& device);

  std::string named_;
  TimePoint found_ = kNever;
  std::vector<Cable> cables_;
};

}  // namespace collectors::ports
