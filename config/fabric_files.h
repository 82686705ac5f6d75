#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "config/fabric.h"
#include "config/text_file.h"

// The files that the fabric's settings name. `name` stands for the text in messages.
namespace config {

// Lines of `0xGUID "name"`, as infiniband-diags reads them. A GUID's first line counts.
[[nodiscard]] Parsed<NodeNames> parse_node_names(const std::string& name, std::string_view text);

// One number, written as in opensm.conf. No message shows the text.
[[nodiscard]] Parsed<std::uint64_t> parse_m_key(const std::string& name, std::string_view text);

}  // namespace config
