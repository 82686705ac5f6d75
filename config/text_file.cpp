#include "config/text_file.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace config {

Parsed<std::string> read_text_file(const std::string& path, std::size_t max_mebibytes) {
  std::ifstream file{path, std::ios::binary};
  std::string text;
  std::array<char, 4096> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > max_mebibytes << 20) {
      return tl::unexpected{fmt::format("{}: larger than the limit of {} MiB", path, max_mebibytes)};
    }
  }
  if (!file.eof()) return tl::unexpected{fmt::format("{}: {}", path, std::generic_category().message(errno))};
  return text;
}

}  // namespace config
