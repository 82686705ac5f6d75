#include "collectors/sources/procfs/cgroup.h"

#include "collectors/core/text.h"

namespace collectors::procfs {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool consists_of(std::string_view text, std::string_view alphabet) {
  return !text.empty() && text.find_first_not_of(alphabet) == std::string_view::npos;
}

bool is_sluid(std::string_view name) {
  return name.size() == 14 && name[0] == 's' &&
         consists_of(name.substr(1), "0123456789ABCDEFGHJKMNPQRSTVWXYZ");
}

// Every runtime and cgroup driver spells the id between these separators. Where containers nest, the last
// counts.
void find_container(std::string_view path, Placement& out) {
  for (const std::string_view word : split(path, "/:.-")) {
    if (word.size() == 64 && consists_of(word, "0123456789abcdef")) out.container_id = word;
  }
  out.is_in_pod = contains(path, "kubepods") || contains(path, "crio-") || contains(path, "cri-containerd");
}

void find_job(std::string_view path, Placement& out) {
  const auto names = split(path, "/");
  std::string so_far;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = names[i];
    const bool is_slurms =
        contains(so_far, "slurm") || (i + 1 < names.size() && names[i + 1].starts_with("step_"));
    if (name != "..") so_far.append("/").append(name);
    if (!is_slurms) continue;
    if (name.starts_with("job_") && consists_of(name.substr(4), "0123456789")) {
      out.job = name.substr(4);
      out.sluid_cgroup.clear();
    } else if (is_sluid(name)) {
      out.job = name;
      out.sluid_cgroup = so_far;
    }
  }
}

}  // namespace

Placement parse_cgroups(std::string_view text) {
  Placement placement;
  for (const std::string_view line : split(text, "\n")) {
    // ID:CONTROLLERS:PATH, where the path can hold colons too.
    const auto second_colon = line.find(':', line.find(':') + 1);
    if (second_colon == std::string_view::npos) continue;
    const std::string_view path = line.substr(second_colon + 1);
    Placement container;
    find_container(path, container);
    // Under v1 some hierarchies stop at an outer container, so a pod's path wins.
    if (!container.container_id.empty() && (container.is_in_pod || !placement.is_in_pod)) {
      placement.container_id = container.container_id;
      placement.is_in_pod = container.is_in_pod;
    }
    find_job(path, placement);
  }
  return placement;
}

}  // namespace collectors::procfs
