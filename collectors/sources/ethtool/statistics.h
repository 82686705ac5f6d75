#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collectors/sources/ethtool/transport.h"

namespace collectors::ethtool {

struct Statistics {
  std::vector<std::string> names;
  std::vector<std::uint64_t> values;  // parallel to `names`
};

// Names and values come from two calls, between which the list can change, even at the same length. Values
// count only if the names before and after them agree. `last_names` serve as those before.
[[nodiscard]] Result<Statistics> read_statistics(const Transport& transport, const std::string& netdev,
                                                 const std::vector<std::string>& last_names);

}  // namespace collectors::ethtool
