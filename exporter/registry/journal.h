#pragma once

#include <map>
#include <span>
#include <string_view>

#include "collectors/core/finding.h"
#include "exporter/log/log.h"

namespace exporter {

// Logs a finding when it begins and when it ends, however many polls and collectors report it.
class Journal {
 public:
  explicit Journal(Log log) : log_{std::move(log)} {}

  // One part's findings were `before`, and are now `after`.
  void update(std::string_view collector, std::span<const collectors::Finding> before,
              std::span<const collectors::Finding> after);

 private:
  Log log_;
  std::map<collectors::Finding, int> reporters_;
};

}  // namespace exporter
