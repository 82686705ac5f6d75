#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "collectors/host/owners.h"
#include "collectors/sources/netlink/resources.h"

namespace collectors::resources {

// Finds the workload of each of a device's objects: by its thread, else its PD's, else its context's.
// An owner is remembered while its context lives, which outlasts threads and is safe from pid reuse.
class ObjectOwners {
 public:
  explicit ObjectOwners(std::shared_ptr<host::Owners> owners) : owners_{std::move(owners)} {}

  // Forgets what the last poll did not see.
  void begin_poll();
  // Give it every object of the poll, PDs before their users, and only then ask.
  void learn(const netlink::Object& object, const Poll& poll);
  [[nodiscard]] const std::optional<host::Identified>& of(const netlink::Object& object) const;

 private:
  using Id = std::optional<std::uint32_t>;
  using Found = std::optional<host::Identified>;
  struct Memory {
    std::map<std::pair<std::uint32_t, Id>, Found> threads;  // by thread and context
    std::map<std::uint32_t, Found> contexts;
    std::map<std::uint32_t, netlink::Object> pds;
  };

  [[nodiscard]] Id context_of(const netlink::Object& object) const;
  [[nodiscard]] const Found& by_thread(const netlink::Object& object) const;
  [[nodiscard]] Found renewed(Found known, const Poll& poll) const;

  std::shared_ptr<host::Owners> owners_;
  Memory now_;
  Memory before_;
  Found nobody_;
};

}  // namespace collectors::resources
