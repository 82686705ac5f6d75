#include "collectors/sources/sysfs/pci.h"

#include <fmt/core.h>

#include <cmath>

#include "collectors/core/text.h"
#include "collectors/sources/sysfs/files.h"
#include "config/settings.h"

namespace collectors::sysfs {
namespace {

// Inside a virtual machine nothing else tells a virtual function. From the PCI ID database.
bool has_a_virtual_functions_id(const std::string& function_path) {
  const std::string id = read_text(function_path + "/vendor").value_or("") + ':' +
                         read_text(function_path + "/device").value_or("");
  return config::matches({"0x15b3:0x100[24]", "0x15b3:0x101[2468ace]", "0x15b3:0xa2d3",  // NVIDIA
                          "0x14e4:0x160[69]", "0x14e4:0x16c[1b]", "0x14e4:0x16d[3c]", "0x14e4:0x16e[15]",
                          "0x14e4:0x180[6-9]",  // Broadcom
                          "0x8086:0x1889",      // Intel
                          "0x1dd8:0x1003"},     // AMD Pensando
                         id);
}

// A function with no link of its own shows 0, and one that has left the bus all ones.
std::optional<std::uint64_t> parse_width(std::string_view text) {
  constexpr std::uint64_t kWidest = 32;
  const auto lanes = parse_number<std::uint64_t>(text);
  return lanes > 0U && lanes <= kWidest ? lanes : std::nullopt;
}

// "2.5 GT/s PCIe", "8 GT/s" or "Unknown".
std::optional<std::uint64_t> parse_speed(std::string_view text) {
  constexpr double kFarPastAnyLink = 1e6;
  const auto words = split(text, " ");
  const auto giga = words.size() > 1 && words[1] == "GT/s" ? parse_number<double>(words[0]) : std::nullopt;
  if (!(giga > 0.0 && giga < kFarPastAnyLink)) return std::nullopt;
  return std::llround(*giga * 1e9);
}

}  // namespace

Function function_of(const std::string& path) {
  const std::string parent = link_name(path + "/device");
  if (!config::matches({"????*:??:??.?"}, parent)) {
    const bool is_subfunction = !parent.empty() && exists(path + "/device/sfnum");
    return {"", is_subfunction, is_subfunction};
  }
  const bool is_made_here = !link_name(path + "/device/physfn").empty();
  return {parent, is_made_here || has_a_virtual_functions_id(path + "/device"), is_made_here};
}

bool share_a_card(std::string_view pci_address, std::string_view other) {
  return pci_address.substr(0, pci_address.rfind('.')) == other.substr(0, other.rfind('.'));
}

PcieLink read_pcie_link(const std::string& function_path, std::string_view which) {
  const auto file = [&](std::string_view name) {
    return read_text(fmt::format("{}/{}_link_{}", function_path, which, name)).value_or("");
  };
  return {parse_width(file("width")), parse_speed(file("speed"))};
}

}  // namespace collectors::sysfs
