#include "collectors/sources/ethtool/statistics.h"

#include <cerrno>

namespace collectors::ethtool {

Result<Statistics> read_statistics(const Transport& transport, const std::string& netdev,
                                   const std::vector<std::string>& last_names) {
  constexpr int kAttempts = 3;
  Result<std::vector<std::string>> before = last_names.empty() ? transport.names(netdev) : last_names;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (!before) return tl::unexpected{before.error()};
    if (before->empty()) return Statistics{};
    auto values = transport.values(netdev);
    if (!values) return tl::unexpected{values.error()};
    auto after = transport.names(netdev);
    if (after && *after == *before && values->size() == after->size()) {
      return Statistics{std::move(*after), std::move(*values)};
    }
    before = std::move(after);
  }
  return failed("the list of statistics keeps changing", EAGAIN);
}

}  // namespace collectors::ethtool
