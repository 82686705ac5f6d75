#include "collectors/host/counter_help.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace collectors::host {
namespace {

constexpr auto kCounters = std::to_array<CounterHelp>({
    // The standard counters
    {"symbol_error", "Bit errors on the link. A steady rise points to a failing cable or transceiver."},
    {"link_error_recovery", "Times the link retrained and stayed up."},
    {"link_downed", "Times the link went down."},
    {"port_rcv_errors", "Packets received damaged or malformed."},
    {"port_rcv_remote_physical_errors",
     "Packets received already marked bad: the fault is on an earlier link."},
    {"port_rcv_switch_relay_errors", "Packets dropped because a switch could not forward them."},
    {"port_xmit_discards", "Outgoing packets dropped because the port was down or congested."},
    {"port_xmit_constraint_errors",
     "Packets not sent because partition or raw-packet filtering forbade them."},
    {"port_rcv_constraint_errors", "Packets dropped on arrival by partition or raw-packet filtering."},
    {"local_link_integrity_errors", "Times physical errors passed the link's threshold."},
    {"excessive_buffer_overrun_errors",
     "Times the receive buffer overran in consecutive flow-control periods."},
    {"VL15_dropped", "Subnet management packets dropped for lack of buffers."},
    {"port_xmit_data", "Data sent, in 4-byte words. rdma_port_transmit_bytes_total has it in bytes."},
    {"port_rcv_data", "Data received, in 4-byte words. rdma_port_receive_bytes_total has it in bytes."},
    {"port_xmit_packets", "Packets sent."},
    {"port_rcv_packets", "Packets received."},
    {"port_xmit_wait",
     "Ticks with data to send and no credit to send it: congestion. A tick depends on the device."},
    {"unicast_xmit_packets", "Unicast packets sent."},
    {"unicast_rcv_packets", "Unicast packets received."},
    {"multicast_xmit_packets", "Multicast packets sent."},
    {"multicast_rcv_packets", "Multicast packets received."},
    // mlx5, and drivers that use its names
    {"rx_write_requests", "RDMA WRITE requests received."},
    {"rx_read_requests", "RDMA READ requests received."},
    {"rx_atomic_requests", "Atomic requests received."},
    {"rx_dct_connect", "Connection requests received by dynamically connected targets."},
    {"out_of_buffer", "Packets dropped because the application had posted no receive: a slow receiver."},
    {"out_of_sequence", "Packets received out of order: loss or reordering on the way here."},
    {"duplicate_request", "Requests received again because the sender retransmitted."},
    {"rnr_nak_retry_err", "Receiver-not-ready replies received within the retry limit: the peer is slow."},
    {"packet_seq_err", "Sequence-error replies received: packets from here were lost and are sent again."},
    {"implied_nak_seq_err",
     "Times a response skipped an outstanding READ or atomic, which is then sent again."},
    {"local_ack_timeout_err",
     "Times no acknowledgement came in time, within the retry limit: a retransmission."},
    {"resp_local_length_error", "Received messages that did not fit the posted buffer."},
    {"resp_cqe_error", "Completions with an error on the responder's side."},
    {"req_cqe_error", "Completions with an error on the requester's side."},
    {"resp_cqe_flush_error", "Receives flushed because their QP was in the error state."},
    {"req_cqe_flush_error", "Sends flushed because their QP was in the error state."},
    {"req_remote_invalid_request", "Requests that the peer rejected as invalid."},
    {"req_remote_access_errors", "Requests that the peer rejected for a bad memory key or range."},
    {"resp_remote_access_errors", "Requests rejected here for a bad memory key or range."},
    {"req_transport_retries_exceeded",
     "Requests that failed after every retry. The QP is broken, and usually its job."},
    {"req_rnr_retries_exceeded", "Requests that failed because the receiver never became ready."},
    {"roce_adp_retrans", "Adaptive retransmissions of RoCE packets."},
    {"roce_adp_retrans_to", "Times adaptive retransmission ran into its timeout."},
    {"roce_slow_restart", "Times RoCE slow restart was used."},
    {"roce_slow_restart_cnps", "Congestion notifications caused by RoCE slow restart."},
    {"roce_slow_restart_trans", "Times a flow entered RoCE slow restart."},
    {"rp_cnp_handled", "Congestion notifications received and obeyed by slowing down."},
    {"rp_cnp_ignored",
     "Congestion notifications received and ignored: congestion control is off or misconfigured."},
    {"np_ecn_marked_roce_packets", "RoCE packets received with a switch's congestion mark."},
    {"np_cnp_sent", "Congestion notifications sent."},
    {"rx_icrc_encapsulated", "RoCE packets received with a wrong invariant CRC."},
    {"cc_rx_ce_pkts", "RoCE packets received with a congestion mark (optional counter)."},
    {"cc_rx_cnp_pkts", "Congestion notifications received (optional counter)."},
    {"cc_tx_cnp_pkts", "Congestion notifications sent (optional counter)."},
    {"rdma_rx_bytes", "RDMA bytes received (optional counter)."},
    {"rdma_tx_bytes", "RDMA bytes sent (optional counter)."},
    {"rdma_rx_packets", "RDMA packets received (optional counter)."},
    {"rdma_tx_packets", "RDMA packets sent (optional counter)."},
    // Soft-RoCE
    {"sent_pkts", "Packets sent."},
    {"rcvd_pkts", "Packets received."},
    {"out_of_seq_request", "Requests received out of order: loss or reordering on the way here."},
    {"rcvd_rnr_err", "Receiver-not-ready replies received: the peer is slow."},
    {"send_rnr_err", "Receiver-not-ready replies sent: the application here is slow."},
    {"rcvd_seq_err", "Sequence-error replies received: packets from here were lost."},
    {"ack_deferred", "Acknowledgements whose processing was put off."},
    {"retry_exceeded_err", "Requests that failed after every retry."},
    {"retry_rnr_exceeded_err", "Requests that failed because the receiver never became ready."},
    {"completer_retry_err", "Retransmissions started."},
    {"send_err", "Packets that the network stack would not send."},
    {"rdma_sends", "SEND operations completed."},
    {"rdma_recvs", "Receives completed."},
    // Retransmissions, drops and congestion on other drivers
    {"to_retransmits", "Retransmissions after a timeout (bnxt_re)."},
    {"seq_err_naks_rcvd", "Sequence-error replies received (bnxt_re)."},
    {"max_retry_exceeded", "Requests that failed after every retry (bnxt_re)."},
    {"rx_roce_discards", "RoCE packets dropped on arrival (bnxt_re)."},
    {"rx_ecn_marked_pkts", "RoCE packets received with a congestion mark (bnxt_re)."},
    {"retrans_pkts", "Packets retransmitted (EFA)."},
    {"retrans_timeout_events", "Timeouts that made a connection change its path (EFA)."},
    {"rx_drops", "Packets dropped on arrival (EFA)."},
    {"tx_rdma_retx_pkts", "Packets retransmitted (ionic)."},
    {"tcpRetransSegs", "Segments retransmitted (irdma)."},
    {"RxECNMrkd", "Packets received with a congestion mark (irdma)."},
    {"RcResend", "Reliable-connection requests sent again (hfi1)."},
});

}  // namespace

std::span<const CounterHelp> documented_counters() { return kCounters; }

std::string counter_help(std::string_view kernel_name) {
  const auto* known = std::ranges::find(kCounters, kernel_name, &CounterHelp::name);
  return known != kCounters.end() ? std::string{known->help}
                                  : fmt::format("The driver's {}, in its own unit.", kernel_name);
}

}  // namespace collectors::host
