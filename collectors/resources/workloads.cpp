#include "collectors/resources/workloads.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "collectors/resources/metrics.h"

namespace collectors::resources {
namespace {

using netlink::Object;
using netlink::ObjectKind;

// In this order, so that each object's PD and context are known before it.
constexpr std::array kListedKinds{&netlink::kContext, &netlink::kPd,  &netlink::kCq,
                                  &netlink::kMr,      &netlink::kSrq, &netlink::kCmId};

std::uint64_t one(const Object& /*object*/) { return 1; }

// All but the `limit` owners with the most objects, so that a leak is never hidden in the catch-all.
std::vector<host::Owner> smallest(const Counts& sizes, std::size_t limit) {
  if (sizes.size() <= limit) return {};
  std::vector<std::pair<std::int64_t, host::Owner>> ranking;
  for (const auto& [owner, size] : sizes) {
    if (!owner.is_catch_all()) ranking.emplace_back(-size, owner);
  }
  std::ranges::sort(ranking);
  std::vector<host::Owner> rest;
  for (std::size_t i = limit; i < ranking.size(); ++i) rest.push_back(std::move(ranking[i].second));
  return rest;
}

}  // namespace

void Workloads::read(netlink::Session& session, std::span<const netlink::ResourceCount> summary,
                     LabelsId labels, const Poll& poll, Snapshot& out) {
  owners_.begin_poll();
  std::vector<std::pair<const ObjectKind*, Objects>> listed;
  for (const ObjectKind* kind : kListedKinds) {
    if (auto objects =
            list(session, *kind, count_of(summary, *kind), poll.settings.resources.max_objects, poll)) {
      listed.emplace_back(kind, std::move(*objects));
    } else {
      report_unlisted(kind->name, objects.error(), labels, out);
    }
  }

  std::vector<Measure> measures;
  std::optional<Counts> cq_uses;
  for (const auto& [kind, objects] : listed) {
    measures.push_back({&kByOwner, kind->name, tally(objects, one, poll, out)});
    if (kind == &netlink::kCq) cq_uses = tally(objects, [](const Object& cq) { return cq.uses; }, poll, out);
    if (kind == &netlink::kMr) {
      measures.push_back(
          {&kMrBytes, "", tally(objects, [](const Object& mr) { return mr.registered_bytes; }, poll, out)});
    }
  }
  if (auto qps = count_qps(session, cq_uses, count_of(summary, netlink::kQp), poll, out)) {
    measures.push_back(std::move(*qps));
  } else {
    report_unlisted(netlink::kQp.name, qps.error(), labels, out);
  }
  write(std::move(measures), poll.settings.resources.max_owners, labels, out);
}

Result<Workloads::Objects> Workloads::list(netlink::Session& session, const ObjectKind& kind,
                                           std::uint64_t count, std::uint64_t limit, const Poll& poll) {
  if (count == 0) return Objects{};
  if (count > limit) return failed(fmt::format("there are more than the configured {}", limit));
  auto objects = netlink::list_objects(session, index_, kind);
  if (objects) {
    for (const Object& object : *objects) owners_.learn(object, poll);
  }
  return objects;
}

Counts Workloads::tally(const Objects& objects, Weight weight, const Poll& poll, Snapshot& out) const {
  // By address first: comparing owners for each of 100,000 objects would cost more than the dump.
  std::map<const std::optional<host::Identified>*, std::uint64_t> sums;
  for (const Object& object : objects)
    sums[object.is_kernel ? nullptr : &owners_.of(object)] += weight(object);
  Counts counts;
  for (const auto& [found, sum] : sums) {
    host::Owner owner = host::Owner::kernel();
    if (found != nullptr) {
      host::explain_missing_labels(*found, out);
      owner = *found ? (*found)->shown(poll.settings) : host::Owner::unknown();
    }
    counts[owner] += static_cast<std::int64_t>(sum);
  }
  return counts;
}

Result<Workloads::Measure> Workloads::count_qps(netlink::Session& session,
                                                const std::optional<Counts>& cq_uses,
                                                std::uint64_t total_before, const Poll& poll, Snapshot& out) {
  const auto total_so_far = [&] {
    const auto summary = netlink::read_resource_summary(session, index_);
    return QpTotal{total_before, summary ? count_of(*summary, netlink::kQp) : total_before};
  };
  const auto measure = [](Counts qps, bool is_exact) {
    return is_exact ? Measure{&kByOwner, netlink::kQp.name, std::move(qps)}
                    : Measure{&kEstimatedQps, "", std::move(qps)};
  };
  std::optional<QpCensus::Count> count;
  if (cq_uses) count = census_.from_cq_uses(*cq_uses, {total_before, total_before});
  // A summary walks every object, so ask again only if QPs may have come or gone meanwhile.
  if (count && !count->is_exact) count = census_.from_cq_uses(*cq_uses, total_so_far());
  if (count && count->is_exact) return measure(count->qps, true);

  const config::Resources& limits = poll.settings.resources;
  if (total_before <= limits.max_qp_dump && poll.now >= qps_dumped_ + limits.qp_dump_interval) {
    qps_dumped_ = poll.now;
    if (const auto objects = list(session, netlink::kQp, total_before, limits.max_qp_dump, poll)) {
      const Counts qps = tally(*objects, one, poll, out);
      const QpTotal total = total_so_far();
      if (cq_uses && total.before == total.after && total.admits(qps)) census_.calibrate(*cq_uses, qps);
      return measure(qps, total.admits(qps));
    }
  }
  if (!count) return failed("their CQs were not listed");
  return measure(count->qps, false);
}

void Workloads::report_unlisted(std::string_view kind, const Error& error, LabelsId labels,
                                Snapshot& out) const {
  out.add(kUnlisted, out.labels(labels, {{"kind", kind}}), 1);
  out.report({Finding::Level::kWarning, device_,
              fmt::format("{} objects are not counted by owner: {}", kind, error.message),
              error.cause ? "" : "raise collectors.resources.max_objects, if the host can bear the dump"});
}

void Workloads::write(std::vector<Measure> measures, std::size_t max_owners, LabelsId labels, Snapshot& out) {
  Counts sizes;
  for (const Measure& measure : measures) {
    if (measure.metric == &kMrBytes) continue;
    for (const auto& [owner, count] : measure.counts) sizes[owner] += count;
  }
  const std::vector<host::Owner> crowded_out = smallest(sizes, max_owners);
  for (Measure& measure : measures) {
    for (const host::Owner& owner : crowded_out) {
      if (const auto taken = measure.counts.extract(owner))
        measure.counts[host::Owner::other()] += taken.mapped();
    }
    const LabelsId of_kind = out.labels(labels, {{"kind", measure.kind}});
    for (const auto& [owner, count] : measure.counts)
      out.add(*measure.metric, owner.labels(out, of_kind), count);
  }
}

}  // namespace collectors::resources
