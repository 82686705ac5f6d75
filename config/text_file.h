#pragma once

#include <cstddef>
#include <string>
#include <tl/expected.hpp>

namespace config {

// A result, or a message for the operator: "FILE:LINE: cause".
template <class T>
using Parsed = tl::expected<T, std::string>;

// Reads a file that a person wrote. One larger than `max_mebibytes` is refused without being read whole.
[[nodiscard]] Parsed<std::string> read_text_file(const std::string& path, std::size_t max_mebibytes);

}  // namespace config
