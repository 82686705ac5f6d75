#include "collectors/host/driver_counters.h"

#include <algorithm>
#include <limits>

#include "collectors/sources/netlink/counter_sets.h"
#include "collectors/sources/netlink/port_totals.h"

namespace collectors::host {
namespace {

void record(DriverCounter& counter, std::optional<std::uint64_t> raw) {
  counter.is_readable = raw && *raw != std::numeric_limits<std::uint64_t>::max();  // ionic's "unreadable"
  if (!raw || !counter.is_readable) {
    counter.value.reset();
  } else {
    counter.value = counter.is_gauge ? raw : counter.filter.admit(*raw, counter.is_narrow);
  }
}

}  // namespace

const DriverReading& DriverCounters::read(netlink::Session& session, TimePoint now) {
  if (reading_.taken >= now) return reading_;
  reading_.taken = now;
  raw_.clear();
  // Before and after, as the last set can end or the first begin meanwhile.
  if (!is_spoilt_by_sets(session) && !read_netlink(session)) read_sysfs();
  if (!raw_.empty() && is_spoilt_by_sets(session)) raw_.clear();
  raw_.resize(reading_.counters.size());
  for (std::size_t i = 0; i < raw_.size(); ++i) record(reading_.counters[i], raw_[i]);
  return reading_;
}

void DriverCounters::retry_refused() {
  netlink_backoff_.retry_now();
  folder_.retry_refused();
}

bool DriverCounters::is_spoilt_by_sets(netlink::Session& session) const {
  if (!address_ || !reading_.driver->has_separate_sets) return false;
  const auto mode = netlink::read_bind_mode(session, *address_);
  return !mode || mode->kind != netlink::BindMode::Kind::kNone;
}

bool DriverCounters::read_netlink(netlink::Session& session) {
  if (!address_ || !netlink_backoff_.due(reading_.taken)) return false;
  const auto counters = netlink::read_port_totals(session, *address_);
  if (counters && !counters->names.empty()) {
    netlink_backoff_.succeeded();
    use_names(counters->names);
    raw_.assign(counters->values.begin(), counters->values.end());
    return true;
  }
  const bool may_have_none = counters || counters.error().is(std::errc::invalid_argument);
  // Other errors, such as a lack of descriptors, say nothing about the driver.
  if (may_have_none || counters.error().is(std::errc::message_size)) netlink_backoff_.refused(reading_.taken);
  reading_.was_refused = !may_have_none || netlink::has_port_counters(session, *address_);
  return false;
}

void DriverCounters::read_sysfs() {
  if (folder_.refresh(reading_.taken)) {
    file_names_.clear();
    for (const sysfs::Entry& entry : folder_.entries()) {
      if (entry.name != "lifespan") file_names_.push_back(entry.name);  // a setting
    }
    // On mlx5 only this file renews the kernel's cache; any other read before it costs firmware commands.
    std::ranges::partition(file_names_,
                           [](const std::string& name) { return name.ends_with("rx_write_requests"); });
    file_entries_.clear();
    for (const std::string& name : file_names_) file_entries_.push_back(folder_.find(name).value_or(0));
  }
  // With nothing to stand in, the counters that netlink gave before are unreadable, and keep their history.
  if (file_names_.empty() && address_) return;
  use_names(file_names_);
  for (const std::size_t entry : file_entries_) raw_.push_back(folder_.number(entry, reading_.taken));
}

void DriverCounters::use_names(const std::vector<std::string>& names) {
  if (std::ranges::equal(names, reading_.counters, {}, {}, &DriverCounter::name)) return;
  const Driver* driver = identify_driver(device_, names);
  std::vector<DriverCounter> counters;
  counters.reserve(names.size());
  for (const std::string& name : names) {
    const auto known = std::ranges::find(reading_.counters, name, &DriverCounter::name);
    counters.push_back({.name = name,
                        .is_gauge = is_listed(driver->gauges, name),
                        .is_narrow = is_narrow(*driver, name),
                        .filter = known != reading_.counters.end() ? known->filter : FallFilter{}});
  }
  reading_.driver = driver;
  reading_.counters = std::move(counters);
  ++reading_.layout;
}

}  // namespace collectors::host
