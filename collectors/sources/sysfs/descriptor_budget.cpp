#include "collectors/sources/sysfs/descriptor_budget.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>

namespace collectors::sysfs {

DescriptorBudget DescriptorBudget::within_process_limit() {
  constexpr rlim_t kUsualLimit = 1024;
  constexpr int kReserved = 320;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const int usable = static_cast<int>(std::min(limit.rlim_cur, kUsualLimit));
  // Grows the kernel's table now: once there are threads, each doubling stalls for some milliseconds.
  const UniqueFd highest{::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, usable - 1)};
  return DescriptorBudget{usable - kReserved};
}

std::shared_ptr<const UniqueFd> DescriptorBudget::keep(const std::function<UniqueFd()>& open) const {
  UniqueFd file = left_->fetch_sub(1) > 0 ? open() : UniqueFd{};
  if (!file) {
    left_->fetch_add(1);
    return nullptr;
  }
  return {new UniqueFd{std::move(file)}, [left = left_](const UniqueFd* kept) {
            delete kept;
            left->fetch_add(1);
          }};
}

}  // namespace collectors::sysfs
