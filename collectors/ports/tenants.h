#pragma once

#include <map>
#include <memory>

#include "collectors/host/host.h"
#include "collectors/host/owners.h"

namespace collectors::ports {

// Names the pod or job of each device in another network namespace, after the processes that are in it.
class Tenants {
 public:
  explicit Tenants(std::shared_ptr<host::Owners> owners) : owners_{std::move(owners)} {}

  void describe(const host::Listing& listing, const Poll& poll, Snapshot& out);

 private:
  struct Tenant {
    host::Owner owner;
    TimePoint looked_for = kNever;
  };

  std::shared_ptr<host::Owners> owners_;
  std::map<std::shared_ptr<host::Device>, Tenant> tenants_;
};

}  // namespace collectors::ports
