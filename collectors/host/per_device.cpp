#include "collectors/host/per_device.h"

#include <utility>

namespace collectors::host {
namespace {

Result<Snapshot> explain_absence(const Listing& listing) {
  if (listing.devices.empty()) return no_devices();
  return not_present("RDMA netlink shows no devices, so per-QP counters and resources cannot be read");
}

}  // namespace

Result<std::vector<Part>> PerDeviceCollector::plan(const Poll& poll) {
  const auto listed = host_->list(poll);
  if (!listed) return tl::unexpected{listed.error()};
  const std::shared_ptr<const Listing>& listing = *listed;

  std::vector<Part> parts;
  auto known = std::exchange(readers_, {});
  for (const std::shared_ptr<Device>& device : listing->devices) {
    if (needs_ == Needs::kNetlink && !device->identity().kernel) continue;
    std::shared_ptr<DeviceReader>& reader = known[device];
    if (!reader) reader = make_reader_(*device);
    readers_.emplace(device, reader);
    parts.push_back({device->title(), device.get(),
                     [device, reader](const Poll& p) { return reader->read(*device, p); }});
  }
  if (parts.empty())
    parts.push_back({"", &readers_, [listing](const Poll&) { return explain_absence(*listing); }});
  parts.push_back({"", this, [this, listing](const Poll& p) {
                     Snapshot out;
                     for (const Finding& finding : listing->findings) out.report(finding);
                     describe_host(*listing, p, out);
                     return out;
                   }});
  return parts;
}

}  // namespace collectors::host
