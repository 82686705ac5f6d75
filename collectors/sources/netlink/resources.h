#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/sources/netlink/session.h"

namespace collectors::netlink {

struct ResourceCount {
  std::string kind;
  std::uint64_t current;
  std::optional<std::uint64_t> maximum;  // only from kernels of 2026 on
};

// Costs no firmware command, and is exact where a dump under churn is not.
[[nodiscard]] Result<std::vector<ResourceCount>> read_resource_summary(Session& session,
                                                                       std::uint32_t device);

struct ObjectKind {
  std::string_view name;  // as in the summary
  unsigned command;
  std::uint16_t table;
  std::uint16_t entry;
  std::uint16_t id;
};

inline constexpr ObjectKind kContext{"ctx", RDMA_NLDEV_CMD_RES_CTX_GET, RDMA_NLDEV_ATTR_RES_CTX,
                                     RDMA_NLDEV_ATTR_RES_CTX_ENTRY, RDMA_NLDEV_ATTR_RES_CTXN};
inline constexpr ObjectKind kPd{"pd", RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD,
                                RDMA_NLDEV_ATTR_RES_PD_ENTRY, RDMA_NLDEV_ATTR_RES_PDN};
inline constexpr ObjectKind kCq{"cq", RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ,
                                RDMA_NLDEV_ATTR_RES_CQ_ENTRY, RDMA_NLDEV_ATTR_RES_CQN};
inline constexpr ObjectKind kMr{"mr", RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR,
                                RDMA_NLDEV_ATTR_RES_MR_ENTRY, RDMA_NLDEV_ATTR_RES_MRN};
inline constexpr ObjectKind kSrq{"srq", RDMA_NLDEV_CMD_RES_SRQ_GET, RDMA_NLDEV_ATTR_RES_SRQ,
                                 RDMA_NLDEV_ATTR_RES_SRQ_ENTRY, RDMA_NLDEV_ATTR_RES_SRQN};
inline constexpr ObjectKind kCmId{"cm_id", RDMA_NLDEV_CMD_RES_CM_ID_GET, RDMA_NLDEV_ATTR_RES_CM_ID,
                                  RDMA_NLDEV_ATTR_RES_CM_ID_ENTRY, RDMA_NLDEV_ATTR_RES_CM_IDN};
// Reading a QP is a firmware command on mlx5. The other kinds are read from memory.
inline constexpr ObjectKind kQp{"qp", RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP,
                                RDMA_NLDEV_ATTR_RES_QP_ENTRY, RDMA_NLDEV_ATTR_RES_LQPN};

[[nodiscard]] inline std::uint64_t count_of(std::span<const ResourceCount> summary, const ObjectKind& kind) {
  const auto found = std::ranges::find(summary, kind.name, &ResourceCount::kind);
  return found != summary.end() ? found->current : 0;
}

// Replies can also hold memory keys, which are never read.
struct Object {
  std::uint32_t id;
  std::uint32_t port;
  bool is_kernel;
  std::optional<std::uint32_t> thread;   // that made it, while it lives and is visible to us
  std::optional<std::uint32_t> pd;       // a PD names itself
  std::optional<std::uint32_t> context;  // and so does a context
  std::uint64_t uses;                    // of a CQ: one for each send queue and each receive queue
  std::uint64_t registered_bytes;        // of an MR
};

// The kernel's cost is quadratic in the number of objects.
[[nodiscard]] Result<std::vector<Object>> list_objects(Session& session, std::uint32_t device,
                                                       const ObjectKind& kind);

// The living thread that made a QP, or else its PD, or else that one's context.
[[nodiscard]] std::optional<std::uint32_t> find_thread_behind(Session& session, PortAddress port,
                                                              std::uint32_t qp);

}  // namespace collectors::netlink
