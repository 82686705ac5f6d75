#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

namespace collectors::qp_counters {

// The part of a port's rise that no set explains: QPs outside sets, and what a set counted after its last
// reading. Sets are read more often than the port, so they run ahead; the port then pays off that lead first.
class Remainder {
 public:
  void explain(std::size_t column, std::uint64_t rise) { balances_[column].lead += rise; }

  // Call after the sets' rises are in, with a port reading that is older than theirs. Returns the new
  // remainder.
  [[nodiscard]] std::uint64_t settle(std::size_t column, std::uint64_t port_total) {
    Balance& balance = balances_[column];
    const auto before = std::exchange(balance.port_total, port_total);
    if (port_total < before) {  // the first reading, or a counter that started again
      balance.lead = 0;
      return 0;
    }
    const std::uint64_t explained = std::min(balance.lead, port_total - before);
    balance.lead -= explained;
    return port_total - before - explained;
  }

 private:
  struct Balance {
    std::uint64_t port_total = UINT64_MAX;
    std::uint64_t lead = 0;
  };

  std::map<std::size_t, Balance> balances_;
};

}  // namespace collectors::qp_counters
