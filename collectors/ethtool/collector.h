#pragma once

#include <memory>

#include "collectors/core/definition.h"
#include "collectors/sources/ethtool/transport.h"

namespace collectors::ethtool {

extern const Definition kCollector;

[[nodiscard]] std::unique_ptr<Collector> make_collector(std::shared_ptr<host::Host> host,
                                                        std::shared_ptr<const Transport> transport);

}  // namespace collectors::ethtool
