#pragma once

#include <vector>

#include "exporter/status/health.h"
#include "exporter/status/html.h"
#include "exporter/status/rates.h"

// The sections of the status page.
namespace exporter::status {

[[nodiscard]] html::Table findings_table(const std::vector<Advice>& all);
[[nodiscard]] html::Table ports_table(const Report& report, const Rates& rates);
[[nodiscard]] html::Table busiest_table(const Report& report, const Rates& rates);
[[nodiscard]] html::Table troubled_table(const Report& report, const Rates& rates);
[[nodiscard]] html::Table fabric_table(const Report& report);
[[nodiscard]] html::Table collectors_table(const Report& report);

}  // namespace exporter::status
