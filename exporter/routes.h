#pragma once

#include "exporter/http/message.h"
#include "exporter/pipeline.h"

namespace exporter {

// What each path answers.
[[nodiscard]] http::Response route(const http::Request& request, Pipeline& pipeline);

}  // namespace exporter
