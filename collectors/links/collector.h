#pragma once

#include "collectors/core/definition.h"

namespace collectors::links {

extern const Definition kCollector;

}  // namespace collectors::links
