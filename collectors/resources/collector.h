#pragma once

#include "collectors/core/definition.h"

namespace collectors::resources {

extern const Definition kCollector;

}  // namespace collectors::resources
