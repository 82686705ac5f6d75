#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "exporter/registry/audience.h"
#include "exporter/registry/journal.h"
#include "exporter/registry/report.h"

namespace exporter {

// The latest outcome of every part of every collector. The scheduler writes it; any thread may read it.
class Registry {
 public:
  using Collector = const collectors::Definition*;
  struct PartId {
    Collector collector;
    std::uint64_t serial;
    std::string device;
  };

  Registry(std::span<const Collector> catalog, Log log);

  void set_enabled(Collector collector, bool enabled);
  // `polled` is the poll's `now`. An error withdraws the part's series.
  void publish(const PartId& part, collectors::Result<collectors::Snapshot> outcome,
               collectors::TimePoint polled);
  void mark_slow(const PartId& part);  // keeps its series
  void mark_hung(const PartId& part);  // withdraws them
  void remove(const PartId& part);
  void conclude_poll(Collector collector, collectors::Clock::duration busy);

  [[nodiscard]] Report report(const Selection& selection = {}) const;
  void record_delivery(const Report& report, const Scraper& scraper);
  // When the newest snapshot that every scraper has received was polled.
  [[nodiscard]] collectors::TimePoint served(const PartId& part);

 private:
  enum class Status { kSlow, kFresh, kNotPresent, kFailed, kHung };
  struct Publication {
    collectors::TimePoint polled;
    collectors::TimePoint published;
  };
  struct PartState {
    std::string device;
    Status status = Status::kSlow;
    std::shared_ptr<const collectors::Snapshot> snapshot;
    std::vector<collectors::Finding> findings;
    std::chrono::system_clock::time_point read_at;
    std::deque<Publication> unserved;
    collectors::TimePoint served = collectors::kNever;

    [[nodiscard]] bool is_healthy() const { return snapshot || status == Status::kNotPresent; }
  };
  struct CollectorState {
    bool enabled = false;
    CollectorReport health{};
    std::map<std::uint64_t, PartState> parts{};
    Audience audience{};
  };

  PartState& find(const PartId& part);
  void replace(const PartId& part, Status status, std::shared_ptr<const collectors::Snapshot> snapshot,
               std::vector<collectors::Finding> findings);

  std::span<const Collector> catalog_;
  mutable std::mutex mutex_;
  Log log_;
  Journal journal_;
  std::map<Collector, CollectorState> collectors_;
  std::uint64_t last_version_ = 0;
};

}  // namespace exporter
