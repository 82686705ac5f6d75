#include "collectors/sources/umad/local_port.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "collectors/sources/sysfs/files.h"
#include "collectors/sources/sysfs/port_values.h"
#include "config/number.h"

// libibumad's own port list would read excluded devices, and it prints to stderr.
namespace collectors::umad {
namespace {

constexpr unsigned kStateDown = 1;
constexpr unsigned kStateActive = 4;
constexpr unsigned kFullMember = 0x8000;

std::optional<std::uint16_t> read_hex(const std::string& path) {
  return config::parse_hex<std::uint16_t>(sysfs::read_text(path).value_or(""));
}

struct Candidate {
  config::PortName name;
  std::string folder;
  unsigned state;
  bool virtual_function;

  // A multi-plane adapter has a second device, smiN, which cannot ask for counters.
  [[nodiscard]] auto rank() const {
    return std::tuple{name.device.starts_with("smi"),
                      -static_cast<int>(state),
                      virtual_function,
                      name.device.size(),
                      name.device,
                      name.port};
  }
};

std::vector<Candidate> list_candidates(const config::Settings& settings, const config::PortName& wanted) {
  std::vector<Candidate> candidates;
  const std::string devices = settings.paths.sysfs + "/class/infiniband/";
  for (const auto& [device, inode] : sysfs::entries_of(devices)) {
    if (!settings.devices.selects(device) || (!wanted.device.empty() && device != wanted.device)) continue;
    const std::string path = devices + device;
    // Omni-Path gives its link layer as InfiniBand, but has other management datagrams.
    if (sysfs::link_name(path + "/device/driver") == "hfi1") continue;
    const bool virtual_function = sysfs::exists(path + "/device/physfn");
    for (const sysfs::Entry& entry : sysfs::entries_of(path + "/ports")) {
      const auto port = config::parse_number<std::uint8_t>(entry.name);
      if (!port || (wanted.port && port != wanted.port)) continue;
      std::string folder = fmt::format("{}/ports/{}/", path, entry.name);
      if (sysfs::read_text(folder + "link_layer").value_or("InfiniBand") != "InfiniBand") continue;
      const unsigned state = sysfs::parse_state(sysfs::read_text(folder + "state").value_or("")).value_or(0);
      candidates.push_back({{device, port}, std::move(folder), state, virtual_function});
    }
  }
  return candidates;
}

// Each entry can cost a firmware command, so the search ends at the first full membership.
Result<LocalPort> join_partition(LocalPort port, const std::string& folder, unsigned p_key) {
  std::optional<std::uint16_t> limited;
  for (std::uint16_t index = 0; const auto entry = read_hex(fmt::format("{}pkeys/{}", folder, index));
       ++index) {
    if (*entry == (p_key | kFullMember)) {
      port.p_key_index = index;
      return port;
    }
    if (*entry == (p_key & ~kFullMember)) limited = index;
  }
  if (!limited) {
    return failed(
        fmt::format("{} is not in partition {:#06x}; add it there in the subnet manager, or set p_key",
                    port.name.text(), p_key));
  }
  port.p_key_index = *limited;
  port.full_member = false;
  return port;
}

}  // namespace

Result<LocalPort> find_local_port(const config::Settings& settings, const config::PortName& wanted) {
  const std::vector<Candidate> candidates = list_candidates(settings, wanted);
  if (candidates.empty() && wanted.device.empty()) {
    return not_present("this host has no InfiniBand port, or devices.exclude hides it");
  }
  if (candidates.empty()) {
    return failed(fmt::format("there is no InfiniBand port {}, or devices.exclude hides it", wanted.text()),
                  ENODEV);
  }
  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::rank);
  const std::string name = best.name.text();
  if (best.state <= kStateDown) return failed(name + " is down; check its cable and the switch port");
  if (best.state < kStateActive) {
    return failed(name + " has a link, but no subnet manager has activated it; start one, such as opensm");
  }
  // Read, as the simulator stands in for open() and not for access().
  if (!sysfs::read_text(settings.paths.sysfs + "/class/infiniband_mad/abi_version")) {
    return failed(name + " has no umad device; run `modprobe ib_umad`");
  }
  const auto lid = [&](const char* file) { return read_hex(best.folder + file).value_or(0); };
  return join_partition({best.name, best.virtual_function, lid("lid"), lid("sm_lid")}, best.folder,
                        settings.fabric.access.p_key);
}

}  // namespace collectors::umad
