#pragma once

#include <string>

#include "config/settings.h"
#include "exporter/registry/report.h"

namespace exporter::status {

// What `doctor` prints: plain text, for a terminal or a bug report.
[[nodiscard]] std::string diagnose(const Report& report, const config::Settings& settings);

// False if something that the configuration asks for cannot work.
[[nodiscard]] bool all_can_work(const Report& report);

}  // namespace exporter::status
