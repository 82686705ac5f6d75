#pragma once

#include <optional>

#include "collectors/host/device.h"
#include "collectors/qp_counters/ledger.h"
#include "collectors/qp_counters/remainder.h"

namespace collectors::qp_counters {

// Reads one port's sets, and books their rises to their workloads.
class PortReader {
 public:
  PortReader(const host::Device& device, netlink::PortAddress address, host::Owners& owners, Purpose purpose)
      : device_{device},
        address_{address},
        owners_{owners},
        columns_{device.counter_metrics()},
        tracker_{purpose == Purpose::kOnce ? SetTracker::Start::kFromZero : SetTracker::Start::kFromNow} {}

  [[nodiscard]] Result<void> read(host::Port& port, netlink::Session& session, const Poll& poll,
                                  Snapshot& out);
  [[nodiscard]] std::size_t bound_qps();
  [[nodiscard]] bool binds_automatically() const { return mode_.kind == netlink::BindMode::Kind::kAuto; }

 private:
  void book_sets(netlink::Session& session, const Poll& poll, Snapshot& out);
  void book_remainder(const host::DriverReading& reading, const Poll& poll);
  [[nodiscard]] host::Owner owner_of(TrackedSet& set, netlink::Session& session, const Poll& poll,
                                     Snapshot& out);
  [[nodiscard]] bool is_counted(std::size_t column) const;
  void describe(const host::Port& port, const host::Driver& driver, LabelsId labels, Snapshot& out);

  const host::Device& device_;
  netlink::PortAddress address_;
  host::Owners& owners_;
  netlink::BindMode mode_;
  bool has_seen_a_set_ = false;
  Columns columns_;
  SetTracker tracker_;
  Ledger ledger_;
  std::optional<Remainder> remainder_;  // while the port binds QPs
};

}  // namespace collectors::qp_counters
