#pragma once

#include <functional>
#include <optional>

#include "config/yaml.h"
#include "exporter/http/tls.h"

namespace exporter::http {

// Gives the text of a file that the configuration names.
using FileReader = std::function<config::Parsed<std::string>(const std::string& path)>;

// Reads tls_server_config. Nothing, if it asks for nothing.
[[nodiscard]] std::optional<TlsSettings> read_tls_config(const config::Value& section,
                                                         const FileReader& read_file);

}  // namespace exporter::http
