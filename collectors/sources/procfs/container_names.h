#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/result.h"

namespace collectors::procfs {

struct ContainerName {
  std::string pod;
  std::string pod_namespace;
  std::string container;
  std::string id_prefix;  // the kubelet cuts long file names, and with them the id
};

// "<pod>_<namespace>_<container>-<id>.log"
[[nodiscard]] std::optional<ContainerName> parse_container_log_name(std::string_view file_name);
// From the names in the kubelet's folder of log links. No log is opened.
[[nodiscard]] Result<std::vector<ContainerName>> list_container_names(const std::string& folder);

}  // namespace collectors::procfs
