#pragma once

#include "collectors/core/definition.h"

namespace collectors::qp_counters {

extern const Definition kCollector;

}  // namespace collectors::qp_counters
