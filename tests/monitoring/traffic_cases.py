"""When the alerts on a host's traffic and workloads, and on the exporter, fire, and when they must not."""

from monitoring.cases import HOST, Ends, Fires, Quiet, during, series
from monitoring.link_cases import DEVICE, PORT, UNKNOWN_CABLE, of_port

POD = {"comm": "python", "namespace": "ml", "pod": "train-0"}
JOB = {"comm": "mpirun", "hpc_job": "42"}
PAUSE = {"netdev": "eth0", "priority": "3"}
TIMEOUTS = of_port("rdma_local_ack_timeout_err_total", "0+600x10")
TIMEOUT_SUMMARY = "gpu1 mlx5_0/1 has 10 ACK timeouts a second."
LEAK_SUMMARY = "gpu1 mlx5_0: one owner holds 19000 queue pairs, and has been adding more for an hour."


def exact_qps(values, **owner):
    return series("rdma_workload_resources", values, **DEVICE, kind="qp", **owner)


def scraped(up, build_info):
    return series("up", up, **HOST) + series("rdma_exporter_build_info", build_info, **HOST, version="1")


def last_success(values):
    return series("rdma_scrape_collector_last_success_timestamp_seconds", values, **HOST, collector="ports")


def saturated(name, first):
    return of_port("rdma_port_saturated", during(first, 90), name=name) + of_port("rdma_port_state_id",
                                                                                  "4+0x90")


CASES = {
    "RdmaAckTimeouts": [
        Fires("the worst workload is named, not the catch-all",
              TIMEOUTS + of_port("rdma_qp_local_ack_timeout_err_total", "0+300x10", qp_type="unattributed")
              + of_port("rdma_qp_local_ack_timeout_err_total", "0+200x10", qp_type="RC", **POD)
              + of_port("rdma_qp_local_ack_timeout_err_total", "0+100x10", qp_type="RC", **JOB), "10m", PORT,
              summary=TIMEOUT_SUMMARY,
              description="Of the workloads that are counted, most come from python in pod ml/train-0."),
        Fires("without counter sets", TIMEOUTS, "10m", PORT, summary=TIMEOUT_SUMMARY,
              description="The workload is not known."),
        Quiet("a 32-bit counter wraps",
              of_port("rdma_local_ack_timeout_err_total", "4294967250+10x4 4+10x10"),
              "15m"),
        Quiet("a slow receiver", of_port("rdma_rnr_nak_retry_err_total", "0+6000x10"), "10m"),
        Quiet("a few", of_port("rdma_local_ack_timeout_err_total", "0+30x10"), "10m"),
    ],
    "RdmaRetriesExceeded": [
        Fires("one request fails", of_port("rdma_req_transport_retries_exceeded_total", "0+0x5 1+0x5")
              + of_port("rdma_qp_req_transport_retries_exceeded_total", "0+0x5 1+0x5", qp_type="RC", **JOB),
              "7m",
              {**PORT, "name": "req_transport_retries_exceeded", "class": "failure"},
              summary="gpu1 mlx5_0/1 gave up on a peer after every retry.",
              description="Of the workloads that are counted, most come from mpirun in job 42."),
        Quiet("old failures", of_port("rdma_req_transport_retries_exceeded_total", "7+0x10"), "10m"),
    ],
    "RdmaCongestionNoticesIgnored": [
        Fires("steadily", of_port("rdma_rp_cnp_ignored_total", "0+5x15"), "15m", PORT,
              summary="gpu1 mlx5_0/1 ignores congestion notifications."),
        Quiet("they are handled", of_port("rdma_rp_cnp_ignored_total", "9+0x15")
              + of_port("rdma_rp_cnp_handled_total", "0+5000x15"), "15m"),
        Quiet("one, once", of_port("rdma_rp_cnp_ignored_total", "0 0 1+0x15"), "15m"),
    ],
    "RdmaPauseStorm": [
        *(Fires(f"half the time, {direction}",
                of_port("rdma_roce_pfc_pause_duration_total", "0+30000000x10", **PAUSE, direction=direction),
                "10m",
                {**PORT, **PAUSE, "direction": direction}, description=description,
                summary="gpu1 mlx5_0/1 is paused 50% of the time on priority 3.")
          for direction, description in [("tx", "This host pauses the switch, so the cause is here."),
                                         ("rx", "The switch pauses this host, so the cause is further on.")]),
        Quiet("a tenth of the time",
              of_port("rdma_roce_pfc_pause_duration_total", "0+6000000x10", **PAUSE, direction="rx"), "10m"),
        Quiet("one bad minute", of_port("rdma_roce_pfc_pause_duration_total", "0 0 0 50000000+0x10", **PAUSE,
                                        direction="rx"), "10m"),
    ],
    "RdmaPauseWatchdog": [
        Fires("an error event",
              of_port("rdma_netdev_pause_storm_events_total", "0+0x5 1+0x5", netdev="eth0", severity="error"),
              "7m",
              {**PORT, "netdev": "eth0"}, summary="gpu1 mlx5_0/1 stalled, and its pause watchdog tripped."),
        Quiet("a warning event",
              of_port("rdma_netdev_pause_storm_events_total", "0+1x10", netdev="eth0", severity="warning"),
              "10m"),
    ],
    "RdmaQpLeak": [
        Fires("exact counts", exact_qps("12000+100x70", **POD), "70m", {**DEVICE, **POD},
              summary=LEAK_SUMMARY,
              description="The owner is python in pod ml/train-0."),
        Fires("the count turns into an estimate on the way", exact_qps("12000+100x29 stale", **JOB)
              + series("rdma_workload_estimated_qps", "_x30 15000+100x40", **DEVICE, **JOB), "70m",
              {**DEVICE, **JOB}, summary=LEAK_SUMMARY, description="The owner is mpirun in job 42."),
        Quiet("a large job that starts and stays", exact_qps("0 9000 18000 40000+0x90", **POD), "90m"),
        Quiet("a small job that grows", exact_qps("0+10x90", **POD), "90m"),
    ],
    "RdmaExporterDown": [
        Fires("it stops answering", scraped("1+0x4 0+0x15", during(0, 4)), "16m", HOST,
              summary="gpu1: Prometheus cannot scrape rdma-exporter."),
        Quiet("a reboot", scraped("1+0x4 0+0x5 1+0x9", "1+0x4 stale _x5 1+0x9"), "20m"),
        Quiet("another exporter", series("up", "0+0x20", job="node", instance="gpu1")
              + scraped("1+0x20", "1+0x20"), "20m"),
        Ends("it is forgotten after a day", scraped("1 0+0x60", during(0, 0)), "26h", step="30m"),
    ],
    "RdmaCollectorBlind": [
        Fires("no poll succeeds", last_success("0+0x10"), "10m", {**HOST, "collector": "ports"},
              summary="gpu1: the ports collector has had no complete poll for 10m 0s."),
        Quiet("polls succeed", last_success("0+60x15"), "15m"),
        Quiet("the last sample lingers, as after Prometheus restarts", last_success("0 30+60x4"), "15m"),
    ],
    "RdmaSettingNotApplied": [
        Fires("it never takes", of_port("rdma_link_setting_applied", "0+0x35", setting="auto_mode"), "35m",
              {**PORT, "setting": "auto_mode"},
              summary="gpu1 mlx5_0/1 has not taken the configured auto_mode."),
        Quiet("the mode was busy for a while",
              of_port("rdma_link_setting_applied", "0+0x9 1+0x25", setting="auto_mode"), "35m"),
    ],
    "RdmaReloadRefused": [
        Fires("a bad file stays", series("rdma_exporter_config_last_reload_successful", "1 0+0x14", **HOST),
              "15m",
              HOST, summary="gpu1: rdma-exporter has refused its new configuration."),
        Quiet("it is put right",
              series("rdma_exporter_config_last_reload_successful", "1 0 0 1+0x12", **HOST),
              "15m"),
    ],
    "RdmaCounterJustSaturated": [
        Fires("it sticks", saturated("symbol_error", 70), "75m", {**PORT, "name": "symbol_error"},
              summary="gpu1 mlx5_0/1: symbol_error has just reached its maximum, and counts no more.",
              description=UNKNOWN_CABLE),
        Ends("it is news for an hour", of_port("rdma_port_saturated", during(3, 8), name="symbol_error")
             + of_port("rdma_port_state_id", "4+0x8"), "4h", step="30m"),
        Quiet("it was stuck when monitoring began", saturated("symbol_error", 0), "90m"),
        Quiet("the wait counter", saturated("port_xmit_wait", 70), "90m"),
    ],
    "RdmaCountersSaturated": [
        Fires("one ticket for a host", of_port("rdma_port_saturated", "1+0x70", name="symbol_error")
              + of_port("rdma_port_saturated", "1+0x70", name="port_xmit_wait", device="mlx5_1"), "70m", HOST,
              summary="gpu1 has counters stuck at their maximum: 2."),
        Quiet("it is cleared", of_port("rdma_port_saturated", during(0, 30), name="symbol_error"), "70m"),
    ],
}
