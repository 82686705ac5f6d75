#pragma once

#include "collectors/core/metric.h"

namespace collectors::resources {

inline constexpr Metric kCurrent =
    gauge("rdma_resources", "device, kind", "Objects in use, the kernel's own included.");
inline constexpr Metric kMaximum =
    gauge("rdma_resources_max", "device, kind",
          "The most objects that the device advertises. Creation can fail far below it.");
inline constexpr Metric kByOwner =
    gauge("rdma_workload_resources", "device, kind, OWNER", "Objects by workload.");
inline constexpr Metric kEstimatedQps =
    gauge("rdma_workload_estimated_qps", "device, OWNER",
          "QPs by workload, estimated from their CQs. Replaces kind=\"qp\" of rdma_workload_resources while "
          "the counts do not add up to the device's.");
inline constexpr Metric kMrBytes = gauge("rdma_workload_mr_bytes", "device, OWNER",
                                         "Registered memory by workload. Overlapping regions count twice.");
inline constexpr Metric kUnlisted =
    gauge("rdma_resources_unlisted", "device, kind",
          "1 for a kind that has no series by workload, because its dump failed or would be too large.");

}  // namespace collectors::resources
