#pragma once

#include <compare>
#include <string>

#include "collectors/core/snapshot.h"

namespace collectors::host {

// The workload that a series is about. An empty one has no labels.
struct Owner {
  std::string comm{};
  std::string pod_namespace{};
  std::string pod{};
  std::string container{};
  std::string job{};
  std::string pid{};  // only where the configuration asks for it

  [[nodiscard]] static Owner kernel() { return {"[kernel]"}; }
  [[nodiscard]] static Owner unknown() { return {"[unknown]"}; }
  [[nodiscard]] static Owner other() { return {"[other]"}; }  // all past the limit on owners
  // Such owners do not count against that limit.
  [[nodiscard]] bool is_catch_all() const {
    return *this == Owner{} || *this == kernel() || *this == unknown() || *this == other();
  }

  LabelsId labels(Snapshot& out, LabelsId base) const {
    return out.labels(base, {{"comm", comm},
                             {"namespace", pod_namespace},
                             {"pod", pod},
                             {"container", container},
                             {"hpc_job", job},
                             {"pid", pid}});
  }

  auto operator<=>(const Owner&) const = default;
};

}  // namespace collectors::host
