#include "exporter/registry/registry.h"

#include <algorithm>

namespace exporter {

using collectors::Clock;
using collectors::Error;
using collectors::Finding;
using collectors::Snapshot;
using collectors::TimePoint;

bool is_selected(const Selection& selection, const collectors::Definition& collector) {
  return selection.empty() || std::ranges::find(selection, collector.name) != selection.end();
}

Registry::Registry(std::span<const Collector> catalog, Log log)
    : catalog_{catalog}, log_{log}, journal_{std::move(log)} {
  for (const Collector collector : catalog) set_enabled(collector, false);
}

void Registry::set_enabled(Collector collector, bool enabled) {
  const std::scoped_lock lock{mutex_};
  for (const auto& [serial, part] : collectors_[collector].parts)
    journal_.update(collector->name, part.findings, {});
  collectors_[collector] = {.enabled = enabled,
                            .health = {.definition = collector, .version = ++last_version_}};
}

void Registry::publish(const PartId& part, collectors::Result<Snapshot> outcome, TimePoint polled) {
  const std::scoped_lock lock{mutex_};
  if (!outcome) {
    const bool failed = outcome.error().kind == Error::Kind::kFailed;
    replace(part, failed ? Status::kFailed : Status::kNotPresent, nullptr,
            {{failed ? Finding::Level::kError : Finding::Level::kNote, part.device, outcome.error().message,
              ""}});
    return;
  }
  const auto snapshot = std::make_shared<const Snapshot>(std::move(*outcome));
  replace(part, Status::kFresh, snapshot, {snapshot->findings().begin(), snapshot->findings().end()});

  constexpr std::size_t kRemembered = 32;  // forgetting one only makes `served` later
  std::deque<Publication>& unserved = find(part).unserved;
  if (unserved.size() == kRemembered) unserved.erase(unserved.begin() + kRemembered / 2);
  unserved.push_back({polled, Clock::now()});
}

void Registry::mark_slow(const PartId& part) {
  const std::scoped_lock lock{mutex_};
  if (PartState& state = find(part); state.status == Status::kFresh) state.status = Status::kSlow;
}

void Registry::mark_hung(const PartId& part) {
  const std::scoped_lock lock{mutex_};
  if (find(part).status == Status::kHung) return;
  std::vector<Finding> findings = find(part).findings;  // nothing says that they have ended
  findings.push_back({Finding::Level::kError, part.device,
                      "a read has hung; its series are withdrawn until it returns",
                      "look for firmware or driver errors in the kernel log"});
  replace(part, Status::kHung, nullptr, std::move(findings));
}

void Registry::remove(const PartId& part) {
  const std::scoped_lock lock{mutex_};
  if (!collectors_.at(part.collector).parts.contains(part.serial)) return;
  replace(part, Status::kNotPresent, nullptr, {});
  collectors_.at(part.collector).parts.erase(part.serial);
}

void Registry::conclude_poll(Collector collector, Clock::duration busy) {
  const std::scoped_lock lock{mutex_};
  CollectorState& state = collectors_.at(collector);
  state.health.has_polled = true;
  state.health.duration = busy;
  bool is_healthy = true;
  auto oldest_read = std::chrono::system_clock::now();
  for (const auto& [serial, part] : state.parts) {
    is_healthy = is_healthy && part.is_healthy();
    if (part.status == Status::kSlow) oldest_read = std::min(oldest_read, part.read_at);
  }
  if (is_healthy) state.health.last_success = oldest_read;
  log_.write(Log::Level::kDebug, "polled",
             {{"collector", collector->name}, {"seconds", std::to_string(state.health.duration.count())}});
}

Report Registry::report(const Selection& selection) const {
  const std::scoped_lock lock{mutex_};
  Report report{Clock::now(), {}};
  for (const Collector collector : catalog_) {
    const CollectorState& state = collectors_.at(collector);
    if (!state.enabled || !is_selected(selection, *collector)) continue;
    CollectorReport& out = report.collectors.emplace_back(state.health);
    out.success = out.has_polled;
    for (const auto& [serial, part] : state.parts) {
      out.success = out.success && part.is_healthy();
      out.present = out.present && part.status != Status::kNotPresent;
      if (part.snapshot) out.snapshots.push_back(part.snapshot);
      out.findings.insert(out.findings.end(), part.findings.begin(), part.findings.end());
      if (part.device.empty() || part.status == Status::kFresh || part.status == Status::kNotPresent)
        continue;
      const bool slow = part.status == Status::kSlow;
      out.stale.push_back({part.device, slow ? "slow" : part.status == Status::kHung ? "hung" : "failed"});
    }
    // A device can have several parts. "slow" sorts last, so a graver reason wins.
    std::ranges::sort(out.stale);
    out.stale.erase(std::ranges::unique(out.stale, {}, &StaleDevice::device).begin(), out.stale.end());
  }
  return report;
}

void Registry::record_delivery(const Report& report, const Scraper& scraper) {
  const std::scoped_lock lock{mutex_};
  for (const CollectorReport& collector : report.collectors) {
    collectors_.at(collector.definition).audience.record(scraper, report.taken);
  }
}

TimePoint Registry::served(const PartId& part) {
  const std::scoped_lock lock{mutex_};
  CollectorState& collector = collectors_.at(part.collector);
  const auto found = collector.parts.find(part.serial);
  if (found == collector.parts.end()) return collectors::kNever;
  PartState& state = found->second;
  const TimePoint reached = collector.audience.reached_all(Clock::now());
  for (; !state.unserved.empty() && state.unserved.front().published <= reached; state.unserved.pop_front()) {
    state.served = state.unserved.front().polled;
  }
  return state.served;
}

Registry::PartState& Registry::find(const PartId& part) {
  PartState& state = collectors_.at(part.collector).parts[part.serial];
  state.device = part.device;
  return state;
}

void Registry::replace(const PartId& part, Status status, std::shared_ptr<const Snapshot> snapshot,
                       std::vector<Finding> findings) {
  PartState& state = find(part);
  journal_.update(part.collector->name, state.findings, findings);
  if (!snapshot) state.unserved.clear();  // no later scrape can have seen them
  state.status = status;
  state.read_at = std::chrono::system_clock::now();
  state.snapshot = std::move(snapshot);
  state.findings = std::move(findings);
  collectors_.at(part.collector).health.version = ++last_version_;
}

}  // namespace exporter
