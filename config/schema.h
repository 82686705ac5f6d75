#pragma once

#include "config/settings.h"
#include "config/yaml.h"

namespace config {

// Overlays `settings` with a configuration document. The valid collector names are those already in
// `settings`.
void read_settings(const Value& document, Settings& settings);

}  // namespace config
