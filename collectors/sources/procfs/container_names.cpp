#include "collectors/sources/procfs/container_names.h"

#include "collectors/core/text.h"
#include "collectors/sources/sysfs/files.h"

namespace collectors::procfs {

std::optional<ContainerName> parse_container_log_name(std::string_view file_name) {
  constexpr std::string_view kSuffix = ".log";
  constexpr std::size_t kShortestSafePrefix = 6;  // a shorter one could be another container's
  if (!file_name.ends_with(kSuffix)) return std::nullopt;
  const auto names = split(file_name.substr(0, file_name.size() - kSuffix.size()), "_");
  if (names.size() != 3) return std::nullopt;
  const auto dash = names[2].rfind('-');
  if (dash == std::string_view::npos || names[2].size() - dash <= kShortestSafePrefix) return std::nullopt;
  return ContainerName{std::string{names[0]}, std::string{names[1]}, std::string{names[2].substr(0, dash)},
                       std::string{names[2].substr(dash + 1)}};
}

Result<std::vector<ContainerName>> list_container_names(const std::string& folder) {
  return sysfs::list(folder).map([](const std::vector<sysfs::Entry>& entries) {
    std::vector<ContainerName> names;
    for (const sysfs::Entry& entry : entries) {
      if (auto name = parse_container_log_name(entry.name)) names.push_back(std::move(*name));
    }
    return names;
  });
}

}  // namespace collectors::procfs
