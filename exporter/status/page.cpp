#include "exporter/status/page.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <thread>

#include "exporter/status/tables.h"

namespace exporter::status {
namespace {

using namespace std::chrono_literals;
using Level = collectors::Finding::Level;

std::string host_name() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

html::Cell verdict(const std::vector<Advice>& all) {
  const auto errors = std::ranges::count(all, Level::kError, &Advice::level);
  const auto warnings = std::ranges::count(all, Level::kWarning, &Advice::level);
  if (errors + warnings == 0) return {"The collectors report no errors and no warnings.", html::Tone::kPlain};
  return {fmt::format("{} error{} and {} warning{}: see the findings.", errors, errors == 1 ? "" : "s",
                      warnings, warnings == 1 ? "" : "s"),
          errors > 0 ? html::Tone::kBad : html::Tone::kWarning};
}

}  // namespace

std::string Page::render() {
  Report report = fresh_report();
  std::unique_lock lock{mutex_};
  if (!rates_.observe(report)) {
    lock.unlock();
    report = {};  // it may hold a fabric's snapshot
    std::this_thread::sleep_for(Rates::kShortestSpan + 50ms);
    report = fresh_report();
    lock.lock();
    rates_.observe(report);
  }
  const std::vector<Advice> advice = advice_of(report);
  return html::document(
      host_name(), verdict(advice),
      {ports_table(report, rates_), troubled_table(report, rates_), busiest_table(report, rates_),
       fabric_table(report), collectors_table(report), findings_table(advice)});
}

// A view never starts a sweep of the fabric, nor a call to ethtool.
Report Page::fresh_report() {
  scheduler_.refresh({"ports", "qp_counters", "resources"}, 1s);
  return registry_.report();
}

}  // namespace exporter::status
