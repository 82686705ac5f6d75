#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "collectors/core/unique_fd.h"

namespace collectors::sysfs {

// How many files may stay open between polls. Reading a kept file costs a third of opening it anew.
class DescriptorBudget {
 public:
  explicit DescriptorBudget(int descriptors) : left_{std::make_shared<std::atomic<int>>(descriptors)} {}
  // Leaves room for connections, sockets and single reads, and stays under 1,024 whatever the limit.
  [[nodiscard]] static DescriptorBudget within_process_limit();

  // Null when the budget is spent, and `open` is then not called, or when it fails. The descriptor returns to
  // the budget when it closes.
  [[nodiscard]] std::shared_ptr<const UniqueFd> keep(const std::function<UniqueFd()>& open) const;

 private:
  std::shared_ptr<std::atomic<int>> left_;
};

}  // namespace collectors::sysfs
