#include "collectors/ethtool/interface.h"

#include <fmt/core.h>

#include "collectors/ethtool/metrics.h"
#include "collectors/host/counter_metrics.h"
#include "collectors/sources/ethtool/statistics.h"

namespace collectors::ethtool {
namespace {

// sysfs may be another network namespace's, or a capture. The name then stands for another interface, or
// none.
Result<bool> is_the_one_in_sysfs(const Transport& transport, const PhysicalPort& port) {
  if (port.path.empty()) return false;
  const auto address = transport.address(port.netdev);
  if (!address && !address.error().is(std::errc::no_such_device)) return tl::unexpected{address.error()};
  return address && sysfs::read_text(port.path + "/address") == *address;
}

// Renamed or removed since it was found. The kernel refuses this file as soon as a removal begins.
bool has_left(const PhysicalPort& port) {
  return !port.path.empty() && !sysfs::read_text(port.path + "/address");
}

}  // namespace

bool Interface::read(const Transport& transport, const host::Device& device, const PhysicalPort& port,
                     const Poll& poll, Snapshot& out) {
  const LabelsId port_labels = device.labels(out, port.number);
  const auto report = [&](Finding::Level level, std::string_view problem, std::string fix) {
    out.report(
        {level, device.link_name(port.number), fmt::format("{} {}", port.netdev, problem), std::move(fix)});
  };
  const auto report_unreadable = [&](std::string_view problem, std::string fix) {
    out.add(host::kUnreadable, out.labels(port_labels, {{"name", "ethtool " + port.netdev}}), 1);
    report(Finding::Level::kWarning, problem, std::move(fix));
  };

  const auto is_ours = is_the_one_in_sysfs(transport, port);
  if (is_ours == false) {
    if (has_left(port)) return false;
    report_unreadable("is not in this network namespace, so its pause and PHY counters are missing",
                      "run in the host's network namespace (hostNetwork: true), with the host's /sys");
    return false;
  }
  if (!is_ours) {
    report_unreadable("cannot be asked: " + is_ours.error().message, "allow AF_INET sockets");
    return true;
  }
  if (std::exchange(generation_, poll.settings.generation) != poll.settings.generation) backoff_.retry_now();
  if (backoff_.due(poll.now)) {
    outcome_ =
        add_series(transport, port.netdev, poll, out.labels(port_labels, {{"netdev", port.netdev}}), out);
    const bool was_refused = !outcome_ && !outcome_.error().is(std::errc::resource_unavailable_try_again) &&
                             !outcome_.error().is(std::errc::no_such_device);  // as during a reset
    was_refused ? backoff_.refused(poll.now) : backoff_.succeeded();
  }
  if (!outcome_) {
    if (has_left(port)) return false;
    report_unreadable("gives no statistics: " + outcome_.error().message,
                      fmt::format("try `ethtool -S {}`, and see the kernel log", port.netdev));
  } else if (columns_.empty()) {
    report(Finding::Level::kNote, "has no pause or PHY statistics under a known name",
           "to export the driver's own, list them under collectors.ethtool.statistics");
  }
  return true;
}

Result<void> Interface::add_series(const Transport& transport, const std::string& netdev, const Poll& poll,
                                   LabelsId labels, Snapshot& out) {
  auto statistics = read_statistics(transport, netdev, names_);
  if (!statistics) return tl::unexpected{statistics.error()};
  if (statistics->names != names_ || poll.settings.ethtool.statistics != asked_for_) {
    names_ = std::move(statistics->names);
    asked_for_ = poll.settings.ethtool.statistics;
    choose_columns();
  }
  for (const auto& [position, meaning, filter] : columns_) {
    const std::uint64_t raw = statistics->values[position];
    if (const auto value = filter != nullptr ? filter->admit(raw, false) : raw) {
      out.add(*meaning.metric, out.labels(labels, {meaning.direction, meaning.detail}), *value);
    }
  }
  return {};
}

void Interface::choose_columns() {
  columns_.clear();
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const std::string& name = names_[i];
    if (const auto meaning = look_up(name)) {
      columns_.push_back(
          {i, *meaning, meaning->metric->type == MetricType::kCounter ? &filters_[name] : nullptr});
    }
    if (config::matches(asked_for_, name))
      columns_.push_back({i, {&kStatistic, {}, {"name", name}}, nullptr});
  }
}

}  // namespace collectors::ethtool
