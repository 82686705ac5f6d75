#pragma once

#include "collectors/core/definition.h"

namespace collectors::hw_counters {

extern const Definition kCollector;

}  // namespace collectors::hw_counters
