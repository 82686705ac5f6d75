#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collectors/core/result.h"

// Single reads of kernel file systems. For files that every poll reads, see Folder.
namespace collectors::sysfs {

struct Entry {
  std::string name;
  std::uint64_t inode;

  auto operator<=>(const Entry&) const = default;
};

// In order of name, without hidden entries.
[[nodiscard]] Result<std::vector<Entry>> list(const std::string& folder);
// The same, but none if the folder cannot be listed.
[[nodiscard]] std::vector<Entry> entries_of(const std::string& folder);
// Without the white space around it. Only the first MiB is read.
[[nodiscard]] Result<std::string> read_text(const std::string& path);
[[nodiscard]] bool exists(const std::string& path);
// With every symbolic link followed; empty if there is no such file.
[[nodiscard]] std::string real_path(const std::string& path);
// The last component of a symbolic link's target; empty if there is no such link.
[[nodiscard]] std::string link_name(const std::string& path);

}  // namespace collectors::sysfs
