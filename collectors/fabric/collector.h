#pragma once

#include <functional>
#include <memory>

#include "collectors/core/definition.h"
#include "collectors/sources/umad/transport.h"

namespace collectors::fabric {

extern const Definition kCollector;

// `wake` asks for a poll, once a walk has a topology to show.
[[nodiscard]] std::unique_ptr<Collector> make_collector(umad::OpenTransport open, std::function<void()> wake);

}  // namespace collectors::fabric
