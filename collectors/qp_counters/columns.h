#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "collectors/host/counter_metrics.h"
#include "collectors/host/drivers.h"

namespace collectors::qp_counters {

struct Column {
  std::string name;
  bool is_narrow;
  bool is_optional;
  bool is_filled;  // a set lists some counters that are always 0 there
};

// Numbers the counter names that one port has shown, so that sums can be kept by position.
class Columns {
 public:
  explicit Columns(host::CounterMetrics& families) : families_{families} {}

  [[nodiscard]] std::size_t position(const std::string& name, const host::Driver& driver);
  [[nodiscard]] const Column& operator[](std::size_t position) const { return columns_[position]; }
  [[nodiscard]] std::span<const std::shared_ptr<const OwnedMetric>> metrics();  // by position

 private:
  host::CounterMetrics& families_;
  std::vector<Column> columns_;
  std::vector<std::shared_ptr<const OwnedMetric>> metrics_;
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace collectors::qp_counters
