#pragma once

#include <map>
#include <optional>
#include <string>

#include "exporter/status/series.h"

namespace exporter::status {

// How fast the traffic and workload counters rise, from the readings that views of the page have seen.
class Rates {
 public:
  // A shorter span would mostly measure when each counter happened to be read.
  static constexpr std::chrono::seconds kShortestSpan{1};

  // False if no counter has a rate yet, though one may after kShortestSpan.
  bool observe(const Report& report);
  // Empty without two recent readings, and after a reset.
  [[nodiscard]] std::optional<double> per_second(const Series& series) const;

 private:
  struct Reading {
    collectors::TimePoint taken;
    double value;
    std::optional<double> per_second{};
  };

  std::map<std::string, Reading> readings_;
};

}  // namespace exporter::status
