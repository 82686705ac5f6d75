#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/core/backoff.h"
#include "collectors/core/collector.h"
#include "collectors/ethtool/physical_ports.h"
#include "collectors/ethtool/table.h"
#include "collectors/host/fall_filter.h"
#include "collectors/sources/ethtool/transport.h"

namespace collectors::ethtool {

// Turns the statistics of one network interface into series.
class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;  // columns_ points into names_
  Interface& operator=(const Interface&) = delete;

  // False if the interface is not where it was found.
  bool read(const Transport& transport, const host::Device& device, const PhysicalPort& port,
            const Poll& poll, Snapshot& out);

 private:
  struct Column {
    std::size_t position;
    Meaning meaning;
    host::FallFilter* filter;  // null for what may fall
  };

  [[nodiscard]] Result<void> add_series(const Transport& transport, const std::string& netdev,
                                        const Poll& poll, LabelsId labels, Snapshot& out);
  void choose_columns();

  Backoff backoff_;
  std::uint64_t generation_ = 0;  // of the settings
  Result<void> outcome_;
  std::vector<std::string> names_;
  config::Patterns asked_for_;
  std::vector<Column> columns_;
  std::map<std::string, host::FallFilter> filters_;  // by name, which outlasts a change of the list
};

}  // namespace collectors::ethtool
