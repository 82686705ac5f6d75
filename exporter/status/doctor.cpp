#include "exporter/status/doctor.h"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "collectors/core/capability.h"
#include "collectors/core/text.h"
#include "collectors/sources/netns/namespaces.h"
#include "exporter/exposition/own_metrics.h"
#include "exporter/status/health.h"
#include "exporter/text/escape.h"

namespace exporter::status {
namespace {

using Level = collectors::Finding::Level;

constexpr std::size_t kWidth = 100;

// Breaks `text` at spaces, and indents its further lines to stand under the first.
std::string paragraph(const std::string& lead, std::string_view text) {
  const std::string safe = printable(text);
  std::string out;
  std::string line = lead;
  for (const std::string_view word : collectors::split(safe, " ")) {
    if (line.size() > lead.size() && line.size() + word.size() >= kWidth) {
      out += std::exchange(line, std::string(lead.size(), ' ')) + '\n';
    }
    line.append(" ").append(word);
  }
  return out + line + '\n';
}

std::string capabilities() {
  const auto has = [](unsigned capability) { return collectors::has_capability(capability) ? "yes" : "no"; };
  return fmt::format("CAP_NET_ADMIN {}, CAP_SYS_ADMIN {}, CAP_SYS_PTRACE {}", has(CAP_NET_ADMIN),
                     has(CAP_SYS_ADMIN), has(CAP_SYS_PTRACE));
}

// The service may run as another user, and then fare differently.
std::string describe_process() {
  utsname system{};
  ::uname(&system);
  return fmt::format("rdma-exporter {} on Linux {} {}\nuid {}; {}; {} pid namespace\n", version(),
                     printable(system.release), printable(system.machine), ::geteuid(), capabilities(),
                     collectors::netns::is_in_host_pid_namespace() ? "the host's" : "not the host's");
}

std::string describe_collectors(const Report& report, const config::Settings& settings) {
  std::string out = "\nCollectors\n";
  for (const CollectorReport& collector : report.collectors) {
    out += paragraph(fmt::format("  {:<13} {:<16}", collector.definition->name, health_of(collector)),
                     collector.definition->summary);
  }
  for (const auto& [name, schedule] : settings.collectors) {
    if (!schedule.enabled)
      out += fmt::format("  {:<13} {:<16} --collector.{} turns it on\n", name, "off", name);
  }
  return out;
}

struct Device {
  std::vector<std::string> facts;
  std::map<std::string_view, std::size_t> series;  // by collector
  std::map<std::string_view, std::string_view> stale;
  std::vector<std::string> unreadable;
};

void note_facts(const Series& series, Device& device) {
  const auto add = [&](std::string_view lead, std::string_view label) {
    if (const std::string value = series.label(label); !value.empty())
      device.facts.push_back(fmt::format("{}{}", lead, value));
  };
  if (series.name() == "rdma_device_info") {
    add("", "hca_type");
    add("firmware ", "firmware_version");
    add("PCI ", "pci_addr");
  } else if (series.name() == "rdma_device_workload_info") {
    add("pod ", "pod");
  } else if (series.name() == "rdma_port_info") {
    device.facts.push_back(fmt::format("port {} {} {}", series.label("port"), series.label("link_layer"),
                                       series.label("state")));
  } else if (series.name() == "rdma_port_unreadable") {
    device.unreadable.push_back(series.label("name"));
  }
}

std::map<std::string, Device, ByNumber> gather_devices(const Report& report) {
  std::map<std::string, Device, ByNumber> devices;
  for (const CollectorReport& collector : report.collectors) {
    if (collector.definition->section != collectors::Section::kHost) continue;
    for (const auto& [device, reason] : collector.stale)
      devices[device].stale[collector.definition->name] = reason;
    for_each_series(collector, [&](const Series& series) {
      const std::string name = series.device();
      if (name.empty() || series.name() == "rdma_device_present") return;
      ++devices[name].series[collector.definition->name];
      note_facts(series, devices[name]);
    });
  }
  return devices;
}

std::string describe_devices(const Report& report) {
  auto devices = gather_devices(report);
  std::string out = devices.empty() ? "\nDevices\n  none\n" : "\nDevices\n";
  for (auto& [name, device] : devices) {
    out += paragraph(fmt::format("  {}:", printable(name)), fmt::to_string(fmt::join(device.facts, ", ")));
    for (const CollectorReport& collector : report.collectors) {
      if (collector.definition->section != collectors::Section::kHost || !collector.present) continue;
      const std::string_view key = collector.definition->name;
      std::string verdict =
          device.series.contains(key) ? fmt::format("{} series", device.series[key]) : "no series";
      if (device.stale.contains(key)) verdict = device.stale[key];
      out += fmt::format("    {:<13} {}\n", key, verdict);
    }
    if (!device.unreadable.empty()) {
      out += paragraph("    unreadable   ", fmt::to_string(fmt::join(device.unreadable, ", ")));
    }
  }
  return out;
}

std::string describe_findings(const Report& report) {
  const std::vector<Advice> all = advice_of(report);
  std::string out = all.empty() ? "\nFindings\n  none\n" : "\nFindings\n";
  for (const Advice& advice : all) {
    out += paragraph(fmt::format("  {:<8}", advice.level_name()), advice.where());
    out += paragraph("          ", advice.problem);
    // Not broken, as it may be a command to copy.
    if (!advice.fix.empty()) out += fmt::format("           fix: {}\n", printable(advice.fix));
  }
  return out;
}

}  // namespace

std::string diagnose(const Report& report, const config::Settings& settings) {
  return describe_process() + describe_collectors(report, settings) + describe_devices(report) +
         describe_findings(report) +
         (all_can_work(report)
              ? "\nAll that the configuration asks for can work.\n"
              : "\nSomething that the configuration asks for cannot work: see the errors above.\n");
}

bool all_can_work(const Report& report) {
  return std::ranges::all_of(report.collectors, &CollectorReport::success) &&
         std::ranges::count(advice_of(report), Level::kError, &Advice::level) == 0;
}

}  // namespace exporter::status
