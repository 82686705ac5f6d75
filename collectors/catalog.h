#pragma once

#include <span>

#include "collectors/core/definition.h"
#include "config/settings.h"

namespace collectors {

// Every collector. Where two give the same series, the earlier one's is served.
[[nodiscard]] std::span<const Definition* const> catalog();

[[nodiscard]] config::Settings default_settings();

}  // namespace collectors
