#include "collectors/resources/collector.h"

#include <algorithm>

#include "collectors/core/backoff.h"
#include "collectors/host/per_device.h"
#include "collectors/resources/metrics.h"
#include "collectors/resources/workloads.h"
#include "collectors/sources/verbs/limits.h"

namespace collectors::resources {
namespace {

using namespace std::chrono_literals;

class Reader final : public host::DeviceReader {
 public:
  Reader(const std::string& device, std::uint32_t index, std::shared_ptr<host::Owners> owners,
         std::shared_ptr<verbs::Limits> limits)
      : index_{index}, limits_{std::move(limits)}, workloads_{device, index, std::move(owners)} {}

  Result<Snapshot> read(host::Device& device, const Poll& poll) override {
    netlink::Session session = device.session();
    const auto summary = netlink::read_resource_summary(session, index_);
    if (!summary) return failed("cannot read the resource summary: " + summary.error().message);

    Snapshot out;
    const LabelsId labels = device.labels(out);
    workloads_.read(session, *summary, labels, poll, out);
    // Last, because asking opens a context of our own, which the counts should not show.
    const bool kernel_sends_maxima =
        std::ranges::any_of(*summary, [](const auto& count) { return count.maximum.has_value(); });
    if (!kernel_sends_maxima) ask_for_maxima(poll.now, out);
    for (const auto& [kind, current, maximum] : *summary) {
      const LabelsId of_kind = out.labels(labels, {{"kind", kind}});
      out.add(kCurrent, of_kind, current);
      if (maximum) out.add(kMaximum, of_kind, *maximum);
      if (maxima_ && maxima_->contains(kind)) out.add(kMaximum, of_kind, maxima_->at(kind));
    }
    return out;
  }

 private:
  void ask_for_maxima(TimePoint now, Snapshot& out) {
    if (!maxima_ && limits_backoff_.due(now)) {
      maxima_ = limits_->query(index_);
      limits_backoff_.refused(now);
    }
    if (maxima_) return;
    out.report({Finding::Level::kNote, "", "rdma_resources_max is missing: " + maxima_.error().message,
                "install libibverbs with its providers, and allow access to /dev/infiniband/uverbs*"});
  }

  std::uint32_t index_;
  std::shared_ptr<verbs::Limits> limits_;
  Backoff limits_backoff_{Backoff::kSoon};  // a new device's node in /dev may come a moment later
  Result<verbs::Maxima> maxima_ = not_present("not asked yet");
  Workloads workloads_;
};

class ResourcesCollector final : public host::PerDeviceCollector {
 public:
  explicit ResourcesCollector(const Environment& environment)
      : PerDeviceCollector{environment.host, Needs::kNetlink,
                           [owners = environment.owners,
                            limits = std::make_shared<verbs::Limits>()](const host::Device& device) {
                             return std::make_shared<Reader>(
                                 device.title(), device.identity().kernel.value().index, owners, limits);
                           }},
        owners_{environment.owners} {}

 private:
  void describe_host(const host::Listing& /*listing*/, const Poll& /*poll*/, Snapshot& out) override {
    out.add(host::kPodLookupErrors, LabelsId::kNone, owners_->pod_lookup_errors());
  }

  std::shared_ptr<host::Owners> owners_;
};

}  // namespace

constexpr Definition kCollector{
    .name = "resources",
    .summary = "QPs, CQs, MRs and other objects, by device and by pod and job",
    .defaults = {.enabled = true, .interval = 60s, .min_interval = 4s},
    .section = Section::kHost,
    .make = [](const Environment& environment) -> std::unique_ptr<Collector> {
      return std::make_unique<ResourcesCollector>(environment);
    },
    .metrics =
        [] {
          return std::vector{
              kCurrent, kMaximum, kByOwner, kEstimatedQps, kMrBytes, kUnlisted, host::kPodLookupErrors};
        },
};

}  // namespace collectors::resources
