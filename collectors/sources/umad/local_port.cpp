#include "collectors/sources/umad/local_port.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <tuple>

// libibumad's own port list would read excluded devices, and it prints to stderr. Like that library, this
// file keeps to open() and opendir() on whole paths: a fabric simulator stands in for nothing else.
namespace collectors::umad {
namespace {

constexpr unsigned kStateDown = 1;
constexpr unsigned kStateActive = 4;
constexpr unsigned kFullMember = 0x8000;

std::vector<std::string> list(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> entries{::opendir(folder.c_str()), ::closedir};
  if (!entries) return names;
  while (const dirent* entry = ::readdir(entries.get())) {  // NOLINT(concurrency-mt-unsafe): our own stream
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  return names;
}

// Empty for a folder; nothing if there is no such path.
std::optional<std::string> read(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string text(32, '\0');
  text.resize(std::max<ssize_t>(::read(file, text.data(), text.size()), 0));
  ::close(file);
  return text;
}

// "0x1f" or "4: ACTIVE"
unsigned number(const std::string& text) {
  return static_cast<unsigned>(std::strtoul(text.c_str(), nullptr, 0));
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
  const std::string devices = settings.paths.sysfs + "/class/infiniband";
  for (const std::string& device : list(devices)) {
    if (!settings.devices.selects(device) || (!wanted.device.empty() && device != wanted.device)) continue;
    const bool virtual_function = read(fmt::format("{}/{}/device/physfn", devices, device)).has_value();
    for (const std::string& entry : list(fmt::format("{}/{}/ports", devices, device))) {
      const auto port = static_cast<std::uint8_t>(number(entry));
      if (wanted.port && port != *wanted.port) continue;
      std::string folder = fmt::format("{}/{}/ports/{}/", devices, device, entry);
      if (!read(folder + "link_layer").value_or("InfiniBand").starts_with("InfiniBand")) continue;
      const unsigned state = number(read(folder + "state").value_or(""));
      candidates.push_back({{device, port}, std::move(folder), state, virtual_function});
    }
  }
  return candidates;
}

// Each entry can cost a firmware command, so the search ends at the first full membership.
Result<LocalPort> join_partition(LocalPort port, const std::string& folder, unsigned p_key) {
  std::optional<std::uint16_t> limited;
  for (std::uint16_t index = 0; const auto entry = read(fmt::format("{}pkeys/{}", folder, index)); ++index) {
    if (number(*entry) == (p_key | kFullMember)) {
      port.p_key_index = index;
      return port;
    }
    if (number(*entry) == (p_key & ~kFullMember)) limited = index;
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
  if (!read(settings.paths.sysfs + "/class/infiniband_mad/abi_version")) {
    return failed(name + " has no umad device; run `modprobe ib_umad`");
  }
  const auto lid = [&](const char* file) {
    return static_cast<Lid>(number(read(best.folder + file).value_or("")));
  };
  return join_partition({best.name, best.virtual_function, lid("lid"), lid("sm_lid")}, best.folder,
                        settings.fabric.access.p_key);
}

}  // namespace collectors::umad
