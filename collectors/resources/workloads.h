#pragma once

#include <span>
#include <string>

#include "collectors/resources/object_owners.h"
#include "collectors/resources/qp_census.h"

namespace collectors::resources {

// One device's objects, counted by workload.
class Workloads {
 public:
  Workloads(std::string device, std::uint32_t index, std::shared_ptr<host::Owners> owners)
      : device_{std::move(device)}, index_{index}, owners_{std::move(owners)} {}

  void read(netlink::Session& session, std::span<const netlink::ResourceCount> summary, LabelsId labels,
            const Poll& poll, Snapshot& out);

 private:
  struct Measure {
    const Metric* metric;
    std::string_view kind;  // empty for a metric without that label
    Counts counts;
  };
  using Objects = std::vector<netlink::Object>;
  using Weight = std::uint64_t (*)(const netlink::Object&);

  [[nodiscard]] Result<Objects> list(netlink::Session& session, const netlink::ObjectKind& kind,
                                     std::uint64_t count, std::uint64_t limit, const Poll& poll);
  [[nodiscard]] Counts tally(const Objects& objects, Weight weight, const Poll& poll, Snapshot& out) const;
  [[nodiscard]] Result<Measure> count_qps(netlink::Session& session, const std::optional<Counts>& cq_uses,
                                          std::uint64_t total_before, const Poll& poll, Snapshot& out);
  void report_unlisted(std::string_view kind, const Error& error, LabelsId labels, Snapshot& out) const;
  static void write(std::vector<Measure> measures, std::size_t max_owners, LabelsId labels, Snapshot& out);

  std::string device_;
  std::uint32_t index_;
  ObjectOwners owners_;
  QpCensus census_;
  TimePoint qps_dumped_ = kNever;
};

}  // namespace collectors::resources
