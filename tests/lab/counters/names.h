// SPDX-License-Identifier: GPL-2.0
// The counters that are added after rxe's own. The kernel wants the optional ones last.
#pragma once

struct lab_name {
  const char* name;
  int bits;
  bool mlx5_only;
  unsigned int flags;
};

static const struct lab_name names[] = {
    {"rx_write_requests", 32, true},
    {"rx_read_requests", 32, true},
    {"rx_atomic_requests", 32, true},
    {"rx_dct_connect", 32, true},
    {"out_of_buffer", 32, true},
    {"out_of_sequence", 32, true},
    {"rnr_nak_retry_err", 32, true},
    {"packet_seq_err", 32, true},
    {"implied_nak_seq_err", 32, true},
    {"local_ack_timeout_err", 32, true},
    {"resp_local_length_error", 32, true},
    {"resp_cqe_error", 32, true},
    {"req_cqe_error", 32, true},
    {"req_remote_invalid_request", 32, true},
    {"req_remote_access_errors", 32, true},
    {"resp_remote_access_errors", 32, true},
    {"resp_cqe_flush_error", 32, true},
    {"req_cqe_flush_error", 32, true},
    {"req_transport_retries_exceeded", 32, true},
    {"req_rnr_retries_exceeded", 32, true},
    {"roce_adp_retrans", 32, true},
    {"roce_adp_retrans_to", 32, true},
    {"roce_slow_restart", 32, true},
    {"roce_slow_restart_cnps", 32, true},
    {"roce_slow_restart_trans", 32, true},
    {"rp_cnp_ignored", 64, true},
    {"rp_cnp_handled", 64, true},
    {"np_ecn_marked_roce_packets", 64, true},
    {"np_cnp_sent", 64, true},
    {"rx_icrc_encapsulated", 64, true},
    {"cc_rx_ce_pkts", 64, false, IB_STAT_FLAG_OPTIONAL},
    {"cc_rx_cnp_pkts", 64, false, IB_STAT_FLAG_OPTIONAL},
    {"cc_tx_cnp_pkts", 64, false, IB_STAT_FLAG_OPTIONAL},
    {"rdma_tx_packets", 64, true, IB_STAT_FLAG_OPTIONAL},
    {"rdma_tx_bytes", 64, true, IB_STAT_FLAG_OPTIONAL},
    {"rdma_rx_packets", 64, true, IB_STAT_FLAG_OPTIONAL},
    {"rdma_rx_bytes", 64, true, IB_STAT_FLAG_OPTIONAL},
};
