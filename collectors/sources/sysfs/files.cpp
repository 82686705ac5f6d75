#include "collectors/sources/sysfs/files.h"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <memory>

#include "collectors/core/text.h"
#include "collectors/core/unique_fd.h"

namespace collectors::sysfs {

Result<std::vector<Entry>> list(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream{::opendir(folder.c_str()), ::closedir};
  if (!stream) return failed("list " + folder, errno);
  std::vector<Entry> entries;
  while (true) {
    errno = 0;
    const dirent* entry = ::readdir(stream.get());  // NOLINT(concurrency-mt-unsafe): the stream is ours
    if (entry == nullptr) break;
    if (entry->d_name[0] != '.') entries.push_back({entry->d_name, entry->d_ino});
  }
  if (const int error = errno; error != 0) return failed("list " + folder, error);
  std::ranges::sort(entries);
  return entries;
}

std::vector<Entry> entries_of(const std::string& folder) {
  return list(folder).value_or(std::vector<Entry>{});
}

Result<std::string> read_text(const std::string& path) {
  constexpr std::size_t kLimit = 1 << 20;
  const UniqueFd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) return failed("open " + path, errno);
  std::string text;
  std::array<char, 4096> block;
  while (text.size() < kLimit) {
    const ssize_t size = ::read(file.get(), block.data(), block.size());
    if (size < 0) return failed("read " + path, errno);
    if (size == 0) break;
    text.append(block.data(), size);
  }
  return std::string{trimmed(text)};
}

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved;
  return ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : "";
}

std::string link_name(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = ::readlink(path.c_str(), target.data(), target.size());
  const auto components = split({target.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))}, "/");
  return components.empty() ? "" : std::string{components.back()};
}

}  // namespace collectors::sysfs
