#include "collectors/sources/procfs/cgroup.h"

#include "collectors/sources/procfs/container_names.h"
#include "tests/fuzz/fuzz.h"

using namespace collectors::procfs;

void fuzz(std::string_view input) {
  const Placement placement = parse_cgroups(input);
  require(placement.container_id.empty() || placement.container_id.size() == 64);
  require(placement.sluid_cgroup.find("/../") == std::string::npos);  // it becomes part of a path
  if (const auto name = parse_container_log_name(input)) require(!name->id_prefix.empty());
}
