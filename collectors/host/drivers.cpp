#include "collectors/host/drivers.h"

#include <algorithm>
#include <array>

#include "collectors/core/text.h"
#include "config/settings.h"

namespace collectors::host {
namespace {

// From the drivers' sources in Linux 6.12, and in 6.18 for later names. The first match wins: newer bnxt_re
// and mana have taken over some of mlx5's names.
constexpr std::array kDrivers{
    Driver{.name = "bnxt_re",
           .device_prefix = "bnxt_re",
           .signature = "recoverable_errors",
           .gauges = "active_* watermark_* db_fifo_register",
           .received_bytes = "rx_bytes",
           .transmitted_bytes = "tx_bytes"},
    Driver{.name = "mana",
           .device_prefix = "mana",
           .signature = "requester_timeout sent_cnps",
           .gauges = "current_rate",
           .received_bytes = "rx_bytes",
           .transmitted_bytes = "tx_bytes"},
    Driver{.name = "ionic",
           .device_prefix = "ionic",
           .signature = "tx_rdma_ucast_bytes",
           .received_bytes = "rx_rdma_[um]cast_bytes",
           .transmitted_bytes = "tx_rdma_[um]cast_bytes",
           .binds_qps = true,
           .has_separate_sets = true},
    Driver{.name = "mlx5",
           .device_prefix = "mlx5",
           .signature = "rx_write_requests vport_rx_write_requests",
           .narrow =
               "vport_* rx_*_requests rx_dct_connect out_of_buffer out_of_sequence duplicate_request "
               "rnr_nak_retry_err packet_seq_err implied_nak_seq_err local_ack_timeout_err req_* resp_* "
               "roce_adp_retrans* roce_slow_restart*",
           .optional = "cc_[rt]x_* rdma_[rt]x_*",
           .zero_in_sets = "rp_cnp_* np_* rx_icrc_encapsulated",
           .binds_qps = true},
    Driver{.name = "mlx4",
           .device_prefix = "mlx4",
           .signature = "rq_num_lle",
           .narrow = "[rs]q_num_* num_cqovf"},
    Driver{.name = "hfi1",
           .device_prefix = "hfi1",
           .signature = "TxWords DcXmitFlits",
           .gauges = "DcFltCrdts DRIVER_CtxtsOpen",
           .narrow = "*,32",
           .widened = "SwLink* XmitDscd* RcvOverflow,32 RxLenErr,32 RxShrErr,32 RxICrcErr,32 RxEbpCnt,32"},
    Driver{.name = "irdma",
           .device_prefix = "irdma",
           .signature = "ip4InOctets",
           .received_bytes = "ip[46]InOctets",
           .transmitted_bytes = "ip[46]OutOctets"},
    Driver{.name = "erdma",
           .device_prefix = "erdma",
           .signature = "*tx_bytes_cnt",
           .received_bytes = "rx_bytes_cnt hw_rx_bytes_cnt",
           .transmitted_bytes = "tx_bytes_cnt hw_tx_bytes_cnt"},
    Driver{.name = "cxgb4", .device_prefix = "cxgb4", .signature = "ip4OutRsts", .narrow = "ip[46]OutRsts"},
};

// EFA and soft-RoCE need no more than this.
constexpr Driver kPlain{.received_bytes = "rx_bytes", .transmitted_bytes = "tx_bytes"};

}  // namespace

const Driver* identify_driver(std::string_view device, std::span<const std::string> counters) {
  const auto* found = std::ranges::find_if(kDrivers, [&](const Driver& driver) {
    return std::ranges::any_of(counters,
                               [&](const std::string& name) { return is_listed(driver.signature, name); });
  });
  if (found != kDrivers.end()) return found;
  found = std::ranges::find_if(
      kDrivers, [&](const Driver& driver) { return device.starts_with(driver.device_prefix); });
  return found != kDrivers.end() ? found : &kPlain;
}

bool is_listed(std::string_view list, const std::string& counter) {
  const auto patterns = split(list, " ");
  return config::matches({patterns.begin(), patterns.end()}, counter);
}

bool is_narrow(const Driver& driver, const std::string& counter) {
  return is_listed(driver.narrow, counter) && !is_listed(driver.widened, counter);
}

}  // namespace collectors::host
