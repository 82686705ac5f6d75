#include "collectors/qp_counters/port_reader.h"

#include <algorithm>
#include <array>

#include "collectors/qp_counters/metrics.h"
#include "collectors/sources/netlink/resources.h"

namespace collectors::qp_counters {
namespace {

using Kind = netlink::BindMode::Kind;
using Level = Finding::Level;

// The port is normally read for hw_counters. This only bounds the remainder's delay where that is off.
constexpr std::chrono::seconds kOldestPortReading{60};

std::string type_name(std::optional<std::uint8_t> type) {
  constexpr std::array kNames{"SMI",           "GSI", "RC",         "UC",      "UD",     "RAW_IPV6",
                              "RAW_ETHERTYPE", "7",   "RAW_PACKET", "XRC_INI", "XRC_TGT"};
  constexpr std::uint8_t kDriverType = 255;
  if (!type) return "any";
  if (*type == kDriverType) return "DRIVER";
  return *type < kNames.size() ? kNames.at(*type) : std::to_string(*type);
}

}  // namespace

Result<void> PortReader::read(host::Port& port, netlink::Session& session, const Poll& poll, Snapshot& out) {
  const auto mode = netlink::read_bind_mode(session, address_);
  if (!mode) return tl::unexpected{mode.error()};
  mode_ = *mode;

  // The port before the sets, so that a race can only understate the remainder.
  const bool binds = mode_.kind != Kind::kNone;
  const host::DriverReading& reading = port.driver_counters.last();
  const bool must_know_driver = binds || poll.purpose == Purpose::kOnce;  // its counters' names tell
  if (must_know_driver && (!remainder_ || reading.taken < poll.now - kOldestPortReading))
    port.driver_counters.read(session, poll.now);
  auto listing = netlink::read_sets(session, address_, tracker_.ids());
  if (!listing) return tl::unexpected{listing.error()};

  const host::Driver& driver =
      reading.counters.empty() ? *host::identify_driver(device_.name(), {}) : *reading.driver;
  tracker_.forget_ended(*listing, poll);
  tracker_.update(std::move(*listing), driver, columns_);
  has_seen_a_set_ = has_seen_a_set_ || !tracker_.sets().empty();
  if (!binds) remainder_.reset();
  if (binds && !remainder_) remainder_.emplace();
  book_sets(session, poll, out);
  if (binds && poll.purpose == Purpose::kServe && !driver.has_separate_sets) book_remainder(reading, poll);

  const LabelsId labels = device_.labels(out, port);
  ledger_.write(columns_, labels, poll, out);
  describe(port, driver, labels, out);
  return {};
}

std::size_t PortReader::bound_qps() {
  std::size_t count = 0;
  for (const auto& [id, set] : tracker_.sets()) count += set.reading.qps.size();
  return count;
}

void PortReader::book_sets(netlink::Session& session, const Poll& poll, Snapshot& out) {
  for (auto& [id, set] : tracker_.sets()) {
    if (!set.is_readable) continue;
    std::erase_if(set.rises, [&](const Rise& rise) { return !is_counted(rise.column); });
    ledger_.add(owner_of(set, session, poll, out), type_name(set.reading.qp_type), set.rises, poll);
    if (!remainder_) continue;
    for (const auto& [column, amount] : set.rises) remainder_->explain(column, amount);
  }
}

void PortReader::book_remainder(const host::DriverReading& reading, const Poll& poll) {
  if (!remainder_) return;
  std::vector<Rise> rises;
  for (const host::DriverCounter& counter : reading.counters) {
    const std::size_t column = columns_.position(counter.name, *reading.driver);
    if (counter.value && is_counted(column))
      rises.push_back({column, remainder_->settle(column, counter.filter.total_rise())});
  }
  ledger_.add({}, "unattributed", rises, poll);
}

host::Owner PortReader::owner_of(TrackedSet& set, netlink::Session& session, const Poll& poll,
                                 Snapshot& out) {
  if (!set.has_owner) {
    // Only a set made under the pid mask is one process's. Before Linux 5.9 every set names a thread, so the
    // port's mask decides while there is one.
    set.has_owner = set.reading.made_in == Kind::kAuto &&
                    (binds_automatically() ? mode_.criteria.by_pid : set.reading.thread.has_value());
  }
  if (!*set.has_owner) return {};
  if (!set.owner && set.owner_search.due(poll.now)) {
    set.owner_search.refused(poll.now);  // it can cost a firmware command
    if (set.reading.thread) set.owner = owners_.of_thread(*set.reading.thread, poll);
    if (!set.owner && !set.reading.qps.empty()) {
      const auto thread = netlink::find_thread_behind(session, address_, set.reading.qps.front());
      if (thread) set.owner = owners_.of_thread(*thread, poll);
    }
  } else if (set.owner && !set.owner->is_final) {
    if (auto again = owners_.of_thread(set.owner->pid, poll)) set.owner = std::move(again);
  }
  host::explain_missing_labels(set.owner, out);
  return set.owner ? set.owner->shown(poll.settings) : host::Owner::unknown();
}

bool PortReader::is_counted(std::size_t column) const {
  return columns_[column].is_filled &&
         (!columns_[column].is_optional || mode_.with_optional_counters == true);
}

void PortReader::describe(const host::Port& port, const host::Driver& driver, LabelsId labels,
                          Snapshot& out) {
  for (const auto& [name, kind] :
       {std::pair{"none", Kind::kNone}, {"auto", Kind::kAuto}, {"manual", Kind::kManual}}) {
    out.add(kBindMode, out.labels(labels, {{"mode", name}}), mode_.kind == kind);
  }
  out.add(kAutoMask, out.labels(labels, {{"criteria", "type"}}), mode_.criteria.by_type);
  out.add(kAutoMask, out.labels(labels, {{"criteria", "pid"}}), mode_.criteria.by_pid);
  const auto unreadable =
      std::ranges::count_if(tracker_.sets(), [](const auto& set) { return !set.second.is_readable; });
  out.add(kSets, labels, tracker_.sets().size());
  out.add(kUnreadableSets, labels, unreadable);

  if (unreadable > 0) {
    out.report({Level::kWarning, device_.link_name(port),
                "some counter sets have too many QPs for the kernel to report; their counts are unattributed",
                "make sets smaller with auto_mode: [type, pid]"});
  }
  if (mode_.kind == Kind::kAuto && !driver.binds_qps && !has_seen_a_set_) {
    out.report({Level::kWarning, device_.link_name(port),
                "auto mode is on, but this driver is not known to bind QPs (mlx5 and ionic are); expect no "
                "series by owner",
                "narrow the match of the rule under `links`"});
  }
  if (mode_.kind != Kind::kNone && driver.has_separate_sets) {
    out.report(
        {Level::kWarning, device_.link_name(port),
         "the port's own counters are withheld: with this driver the kernel adds sets to the wrong ones",
         "set auto_mode: off, if the port's counters matter more"});
  }
  if (mode_.kind == Kind::kNone && driver.binds_qps) {
    out.report({Level::kNote, "", "auto mode is off on some ports, which then have no counters by pod or job",
                "configure links: [{match: \"*\", auto_mode: [type, pid]}] and grant CAP_NET_ADMIN"});
  }
}

}  // namespace collectors::qp_counters
