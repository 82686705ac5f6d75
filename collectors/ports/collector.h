#pragma once

#include "collectors/core/definition.h"

namespace collectors::ports {

extern const Definition kCollector;

}  // namespace collectors::ports
