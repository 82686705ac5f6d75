#include "config/fabric_files.h"
#include "tests/fuzz/fuzz.h"

void fuzz(std::string_view input) {
  const auto names = config::parse_node_names("map", input);
  require(names || names.error().starts_with("map"));
  const auto key = config::parse_m_key("key", input);
  require(key || key.error().starts_with("key"));
}
