#include "collectors/host/per_device.h"

#include <algorithm>
#include <utility>

namespace collectors::host {

Result<Snapshot> DeviceReader::read_unless_gone(Device& device, const Poll& poll) {
  Result<Snapshot> result = read(device, poll);
  if (result && std::ranges::equal(result->findings(), findings_)) return result;
  if (device.is_gone()) return Snapshot{};
  if (result) findings_.assign(result->findings().begin(), result->findings().end());
  return result;
}

Result<Devices> PerDeviceCollector::choose(const Listing& listing, const Poll& /*poll*/) {
  Devices chosen = listing.devices;
  if (needs_ == Needs::kNetlink)
    std::erase_if(chosen, [](const auto& device) { return !device->identity().kernel; });
  if (chosen.empty())
    return not_present("RDMA netlink shows no devices, so per-QP counters and resources cannot be read");
  return chosen;
}

Result<std::vector<Part>> PerDeviceCollector::plan(const Poll& poll) {
  const auto listed = host_->list(poll);
  if (!listed) return tl::unexpected{listed.error()};
  const std::shared_ptr<const Listing>& listing = *listed;
  Result<Devices> chosen = choose(*listing, poll);
  // All collectors say it in the same words, so that it is logged once.
  if (listing->devices.empty())
    chosen =
        not_present("no RDMA devices: none is present, its driver is not loaded, or `devices` selects none");

  std::vector<Part> parts;
  if (!chosen)
    parts.push_back({"", &readers_, [why = chosen.error()](const Poll&) { return tl::unexpected{why}; }});
  auto known = std::exchange(readers_, {});
  for (const std::shared_ptr<Device>& device : std::move(chosen).value_or(Devices{})) {
    if (!readers_.insert(known.extract(device)).inserted) readers_.emplace(device, make_reader_(*device));
    const std::shared_ptr<DeviceReader>& first = readers_.at(device);
    for (const std::shared_ptr<DeviceReader>& reader : {first->partner(), first}) {
      if (!reader) continue;
      parts.push_back({device->title(), reader->lane(*device),
                       [device, reader](const Poll& p) { return reader->read_unless_gone(*device, p); }});
    }
  }
  parts.push_back({"", this, [this, listing](const Poll& p) {
                     Snapshot out;
                     for (const Finding& finding : listing->findings) out.report(finding);
                     describe_host(*listing, p, out);
                     return out;
                   }});
  return parts;
}

}  // namespace collectors::host
