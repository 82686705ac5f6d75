#include "exporter/exposition/own_metrics.h"

#include <fcntl.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "collectors/core/text.h"
#include "collectors/sources/sysfs/files.h"
#include "exporter/text/escape.h"

namespace exporter {
namespace {

using collectors::counter;
using collectors::gauge;
using collectors::Metric;

constexpr Metric kSuccess = gauge("rdma_scrape_collector_success", "collector",
                                  "1 if every part of the last poll was read, or had nothing to read.");
constexpr Metric kPresent =
    gauge("rdma_scrape_collector_present", "collector", "0 where the host has no such source.");
constexpr Metric kDuration =
    gauge("rdma_scrape_collector_duration_seconds", "collector", "How long the last poll was busy.");
constexpr Metric kLastSuccess =
    gauge("rdma_scrape_collector_last_success_timestamp_seconds", "collector",
          "When all was last read successfully; until it has been, when the exporter started.");
constexpr Metric kStale =
    gauge("rdma_scrape_device_stale", "collector, device, reason",
          "1 for a device whose read is slow (its series are old), has hung or has failed (they are gone).");
constexpr Metric kBuild = gauge("rdma_exporter_build_info", "version", "Always 1.");
constexpr Metric kReload =
    gauge("rdma_exporter_config_last_reload_successful", "", "0 after a reload was refused.");
constexpr Metric kCpu = counter("process_cpu_seconds_total", "", "CPU time used.");
constexpr Metric kResident = gauge("process_resident_memory_bytes", "", "Memory in use.");
constexpr Metric kVirtual = gauge("process_virtual_memory_bytes", "", "Address space in use.");
constexpr Metric kOpenFds = gauge("process_open_fds", "", "Open descriptors, counted at most once a minute.");
constexpr Metric kMaxFds = gauge("process_max_fds", "", "The limit on open descriptors.");
constexpr Metric kStart = gauge("process_start_time_seconds", "", "When the process started.");

class Families {
 public:
  void add(const Metric& metric, double value, std::vector<prometheus::ClientMetric::Label> labels = {}) {
    auto family = std::ranges::find(families_, metric.name, &prometheus::MetricFamily::name);
    if (family == families_.end()) {
      const bool counts = metric.type == collectors::MetricType::kCounter;
      family =
          families_.insert(family, {std::string{metric.name},
                                    std::string{metric.help},
                                    counts ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge,
                                    {}});
    }
    prometheus::ClientMetric& series = family->metric.emplace_back();
    series.label = std::move(labels);
    series.counter.value = series.gauge.value = value;
  }

  [[nodiscard]] std::string text() const { return prometheus::TextSerializer{}.Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

double seconds(std::chrono::system_clock::time_point time) {
  return std::chrono::duration<double>{time.time_since_epoch()}.count();
}

Families health_families(const Report& report, std::chrono::system_clock::time_point started) {
  Families out;
  out.add(kBuild, 1, {{"version", std::string{version()}}});
  for (const CollectorReport& collector : report.collectors) {
    const prometheus::ClientMetric::Label name{"collector", std::string{collector.definition->name}};
    out.add(kSuccess, collector.success ? 1 : 0, {name});
    // An alert on its age must fire for a collector that has never worked too.
    out.add(kLastSuccess, seconds(collector.last_success.value_or(started)), {name});
    if (!collector.has_polled) continue;
    out.add(kPresent, collector.present ? 1 : 0, {name});
    out.add(kDuration, collector.duration.count(), {name});
    for (const auto& [device, reason] : collector.stale) {
      out.add(kStale, 1, {name, {"device", printable(device)}, {"reason", std::string{reason}}});
    }
  }
  return out;
}

}  // namespace

std::string_view version() { return RDMA_EXPORTER_VERSION; }

OwnMetrics::OwnMetrics() : memory_file_{::open("/proc/self/statm", O_RDONLY | O_CLOEXEC)} {}

std::vector<Metric> OwnMetrics::reference() {
  return {kSuccess, kPresent,  kDuration, kLastSuccess, kStale,  kBuild, kReload,
          kCpu,     kResident, kVirtual,  kOpenFds,     kMaxFds, kStart};
}

std::string OwnMetrics::health(const Report& report) const {
  return health_families(report, started_).text();
}

std::string OwnMetrics::all(const Report& report) {
  Families out = health_families(report, started_);
  out.add(kReload, reload_succeeded_ && web_change_succeeded_ ? 1 : 0);
  out.add(kStart, seconds(started_));
  out.add(kCpu, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);

  std::array<char, 128> line;
  const ssize_t size = ::pread(memory_file_.get(), line.data(), line.size(), 0);
  const auto pages =
      collectors::split({line.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))}, " ");
  if (pages.size() > 1) {
    out.add(kVirtual, collectors::parse_number<double>(pages[0]).value_or(0) * ::getpagesize());
    out.add(kResident, collectors::parse_number<double>(pages[1]).value_or(0) * ::getpagesize());
  }
  if (const std::size_t open = open_descriptors(); open > 0) out.add(kOpenFds, static_cast<double>(open));
  if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0)
    out.add(kMaxFds, static_cast<double>(limit.rlim_cur));
  return out.text();
}

// Counting costs as much as half a poll.
std::size_t OwnMetrics::open_descriptors() {
  const std::scoped_lock lock{mutex_};
  if (const auto now = collectors::Clock::now(); now >= descriptors_counted_ + std::chrono::minutes{1}) {
    const auto entries = collectors::sysfs::list("/proc/self/fd");
    descriptors_ = entries ? entries->size() - 1 : 0;  // one is the listing's own
    descriptors_counted_ = now;
  }
  return descriptors_;
}

}  // namespace exporter
