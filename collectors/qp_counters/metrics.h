#pragma once

#include "collectors/core/metric.h"

namespace collectors::qp_counters {

inline constexpr Metric kBindMode =
    gauge("rdma_qp_bind_mode", "device, port, mode",
          "1 for the port's way of binding QPs to sets: none, auto or manual.");
inline constexpr Metric kAutoMask = gauge("rdma_qp_auto_mask", "device, port, criteria",
                                          "1 for each criterion by which auto mode groups QPs: type, pid.");
inline constexpr Metric kSets =
    gauge("rdma_qp_sets", "device, port", "Live counter sets. mlx5 has room for about 255.");
inline constexpr Metric kUnreadableSets =
    gauge("rdma_qp_unreadable_sets", "device, port",
          "Sets with too many QPs for the kernel to report. Their counts are unattributed.");

}  // namespace collectors::qp_counters
