#include "collectors/ports/standard_counters.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "collectors/host/counter_metrics.h"
#include "collectors/ports/metrics.h"

namespace collectors::ports {
namespace {

constexpr std::uint64_t kAllOnes = std::numeric_limits<std::uint64_t>::max();

struct Width {
  std::string_view name;
  int bits;
  bool can_be_extended = false;  // to 64 bits
};

constexpr auto kWidths = std::to_array<Width>({
    {"local_link_integrity_errors", 4},
    {"excessive_buffer_overrun_errors", 4},
    {"link_error_recovery", 8},
    {"link_downed", 8},
    {"port_xmit_constraint_errors", 8},
    {"port_rcv_constraint_errors", 8},
    {"symbol_error", 16},
    {"port_rcv_errors", 16},
    {"port_rcv_remote_physical_errors", 16},
    {"port_rcv_switch_relay_errors", 16},
    {"port_xmit_discards", 16},
    {"VL15_dropped", 16},
    {"port_xmit_wait", 32},
    {"port_xmit_data", 32, true},
    {"port_rcv_data", 32, true},
    {"port_xmit_packets", 32, true},
    {"port_rcv_packets", 32, true},
});

std::uint64_t maximum_of(std::string_view name, bool extended) {
  const auto* width = std::ranges::find(kWidths, name, &Width::name);
  if (width == kWidths.end() || (extended && width->can_be_extended)) return kAllOnes;
  return (std::uint64_t{1} << width->bits) - 1;
}

}  // namespace

void StandardCounters::read(const host::Device& device, const host::Port& port, LabelsId labels,
                            TimePoint now, Snapshot& out) {
  if (folder_.refresh(now)) follow_folder(device);
  for (std::size_t i = 0; i < counters_.size(); ++i) {
    Counter& counter = counters_[i];
    counter.value = folder_.number(i, now);
    if (!counter.value) {
      host::report_unreadable(out, device.title(), labels, counter.name);
      continue;
    }
    const bool at_maximum = counter.value == counter.maximum || counter.value == kAllOnes;
    if (at_maximum) {
      out.add(kSaturated, out.labels(labels, {{"name", counter.name}}), 1);
      out.report(
          {Finding::Level::kWarning, device.link_name(port),
           fmt::format("{} is stuck at its maximum and counts nothing", counter.name),
           fmt::format("clear the port's counters: perfquery -R -C {} -P {}", device.name(), port.number)});
    }
    if (counter.saturation.admit(at_maximum, now)) {
      out.add(counter.metric, labels, *counter.value);
    } else {
      counter.value.reset();
    }
  }
}

std::optional<std::uint64_t> StandardCounters::value(std::string_view name) const {
  const auto entry = folder_.find(name);
  return entry ? counters_[*entry].value : std::nullopt;
}

void StandardCounters::follow_folder(const host::Device& device) {
  std::vector<host::KernelCounter> names;
  for (const sysfs::Entry& entry : folder_.entries()) names.push_back({entry.name});
  const auto metrics = device.counter_metrics().of(names, host::Scope::kPort);
  const bool extended = has("unicast_xmit_packets");

  std::vector<Counter> counters;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = names[i].name;
    const auto known = std::ranges::find(counters_, name, &Counter::name);
    counters.push_back({name, metrics[i], maximum_of(name, extended),
                        known != counters_.end() ? known->saturation : Saturation{}, std::nullopt});
  }
  counters_ = std::move(counters);
}

}  // namespace collectors::ports
