#pragma once

#include <map>
#include <string>

#include "collectors/host/host.h"

namespace collectors::ports {

// Remembers each adapter seen since the start, by PCI address, so that one that vanishes leaves a series.
// The virtual functions that this host makes come and go by design, and are left out.
class Presence {
 public:
  void describe(const host::Listing& listing, const config::Devices& selection, Snapshot& out);

 private:
  struct Seen {
    std::string device;
    std::string function_path;  // in sysfs, where it outlasts the device's own folder
    int misses = 0;
    bool is_listed = false;
  };
  enum class Whereabouts { kThere, kGone, kNoLongerWatched };

  [[nodiscard]] Whereabouts look_for(const std::string& pci_address, const host::Listing& listing,
                                     const config::Devices& selection) const;

  std::map<std::string, Seen> seen_;
};

}  // namespace collectors::ports
