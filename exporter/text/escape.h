#pragma once

#include <string>
#include <string_view>

// Process names, node descriptions and driver names are arbitrary bytes. They are made safe here.
namespace exporter {

// Valid UTF-8 on one line: any other byte, and any control character, is spelt \xNN.
[[nodiscard]] std::string printable(std::string_view bytes);

// Appends a string in double quotes that the exposition format, logfmt and JSON all read alike.
void append_quoted(std::string& out, std::string_view bytes);

}  // namespace exporter
