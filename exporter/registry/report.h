#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/core/definition.h"

namespace exporter {

struct StaleDevice {
  std::string device;
  std::string_view reason;  // slow, hung or failed

  auto operator<=>(const StaleDevice&) const = default;
};

// One collector's state at one moment.
struct CollectorReport {
  const collectors::Definition* definition;
  bool has_polled = false;
  bool success = false;
  bool present = true;
  std::chrono::duration<double> duration{};
  std::optional<std::chrono::system_clock::time_point> last_success{};
  std::uint64_t version = 0;  // of the snapshots; no two states of any collectors share one
  std::vector<std::shared_ptr<const collectors::Snapshot>> snapshots{};
  std::vector<StaleDevice> stale{};
  std::vector<collectors::Finding> findings{};
};

struct Report {
  collectors::TimePoint taken;
  std::vector<CollectorReport> collectors;  // the enabled ones, in the catalog's order
};

// Collectors' names; none stands for all.
using Selection = std::vector<std::string>;

[[nodiscard]] bool is_selected(const Selection& selection, const collectors::Definition& collector);

}  // namespace exporter
