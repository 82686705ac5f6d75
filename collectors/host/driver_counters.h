#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/core/backoff.h"
#include "collectors/host/drivers.h"
#include "collectors/host/fall_filter.h"
#include "collectors/sources/netlink/session.h"
#include "collectors/sources/sysfs/folder.h"

namespace collectors::host {

struct DriverCounter {
  std::string name;
  bool is_gauge = false;
  bool is_narrow = false;
  bool is_readable = true;
  std::optional<std::uint64_t> value{};  // empty while unreadable or dipping
  FallFilter filter{};
};

struct DriverReading {
  TimePoint taken = kNever;
  const Driver* driver = identify_driver({}, {});
  std::vector<DriverCounter> counters;
  // While `counters` is empty: the port has some, but not even their names are known.
  bool was_refused = false;
  std::uint64_t layout = 0;  // changes when the list of names does, so that readers can cache by position
};

// The driver counters of a port or of a whole device. A reading can cost thousands of firmware commands, so
// all collectors that one scrape starts share one.
class DriverCounters {
 public:
  // Without `address` they come from `folder`, which also stands in when netlink refuses.
  DriverCounters(std::string device, sysfs::Folder folder, std::optional<netlink::PortAddress> address)
      : device_{std::move(device)}, folder_{std::move(folder)}, address_{address} {}

  // A reading taken at `now` or later.
  const DriverReading& read(netlink::Session& session, TimePoint now);
  [[nodiscard]] const DriverReading& last() const { return reading_; }
  void retry_refused();

 private:
  [[nodiscard]] bool is_spoilt_by_sets(netlink::Session& session) const;
  bool read_netlink(netlink::Session& session);
  void read_sysfs();
  void use_names(const std::vector<std::string>& names);

  std::string device_;
  sysfs::Folder folder_;
  std::optional<netlink::PortAddress> address_;
  Backoff netlink_backoff_;
  std::vector<std::string> file_names_;
  std::vector<std::size_t> file_entries_;  // parallel to file_names_
  // Parallel to the counters, or empty if there are no values.
  std::vector<std::optional<std::uint64_t>> raw_;
  DriverReading reading_;
};

}  // namespace collectors::host
