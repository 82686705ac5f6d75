"""When the alerts on a host's links and adapters fire, and when they must not."""

from monitoring.cases import FABRIC, HOST, Ends, Fires, Quiet, during, series

DEVICE = {**HOST, "device": "mlx5_0"}
PORT = {**DEVICE, "port": "1"}
PCI = {"pci_addr": "0000:01:00.0"}
OTHER_PCI = {"pci_addr": "0000:02:00.0"}
UNKNOWN_CABLE = "No fabric collector has seen the far end of this cable."
HALF_HOURS = 8 * 48


def of_port(metric, values, **labels):
    return series(metric, values, **{**PORT, **labels})


def state(name, first, last, **labels):
    return of_port("rdma_port_info", during(first, last), **{
        **PCI, "link_layer": "InfiniBand", "state": name, "is_vf": "false",
        "phys_state": "POLLING" if name == "DOWN" else "LINK_UP", **labels})


def went_down(last=20, **labels):
    return state("ACTIVE", 0, 4, **labels) + state("DOWN", 5, last, **labels)


def rate(values):
    return of_port("rdma_port_rate_bytes_per_second", values)


def pcie(lanes):
    return (series("rdma_device_info", "1+0x30", **DEVICE, **PCI, firmware_version="28.40.1000")
            + series("rdma_pcie_link_width_lanes", lanes, **DEVICE)
            + series("rdma_pcie_link_transfers_per_second", "32000000000+0x30", **DEVICE))


def present(values, **labels):
    return series("rdma_device_present", values, **{**DEVICE, **PCI, **labels})


def exporter(started, success):
    return (series("process_start_time_seconds", started, **HOST)
            + series("rdma_scrape_collector_success", success, **HOST, collector="ports"))


def rebooted(success=1):
    """The host is away from minute 5 to 9."""
    return exporter("0+0x4 stale _x4 590+0x10", f"1+0x4 stale _x4 {success}+0x10")


CABLE_PULLED = (
    series("rdma_device_info", "1+0x20", **DEVICE, node_guid="0xa")
    + of_port("rdma_port_state_id", "4+0x4 1+0x15")
    + series("infiniband_hca_uplink_info", during(0, 4), **FABRIC, guid="0xa", port="1", hca="gpu1",
             uplink="leaf1", uplink_guid="0x1", uplink_port="7", uplink_type="SW"))

CASES = {
    "RdmaPortDown": [
        Fires("the far end is named though the cable is out", went_down() + CABLE_PULLED, "15m",
              {**PORT, **PCI},
              summary="gpu1 mlx5_0/1 is no longer active.",
              description="The cable goes to leaf1 port 7 (0x1)."),
        Fires("a port that keeps trying to train",
              state("ACTIVE", 0, 4) + state("DOWN", 5, 7) + state("DOWN", 8, 12, phys_state="DISABLED"),
              "10m",
              {**PORT, **PCI}, summary="gpu1 mlx5_0/1 is no longer active.", description=UNKNOWN_CABLE),
        Fires("six days on", went_down(HALF_HOURS), "6d", {**PORT, **PCI}, step="30m",
              summary="gpu1 mlx5_0/1 is no longer active.", description=UNKNOWN_CABLE),
        Ends("after a week it is taken for retired", went_down(HALF_HOURS), "7d12h", step="30m"),
        Quiet("an uncabled port", state("DOWN", 0, 20), "20m"),
        Quiet("a short drop", went_down(7) + state("ACTIVE", 8, 20, link_speed="400 Gb/sec"), "20m"),
        Quiet("a renamed device", state("ACTIVE", 0, 4) + state("ACTIVE", 5, 20, device="ibp1s0"), "20m"),
        Quiet("an uncabled adapter takes over the name",
              state("ACTIVE", 0, 4) + state("DOWN", 5, 20, **OTHER_PCI), "20m"),
        Quiet("a virtual function", went_down(is_vf="true"), "20m"),
        Quiet("a host that is off", state("ACTIVE", 0, 4), "20m"),
    ],
    "RdmaNoSubnetManager": [
        Fires("a link stays in INIT", state("INIT", 0, 10), "6m",
              {**PORT, **PCI, "link_layer": "InfiniBand", "state": "INIT", "phys_state": "LINK_UP",
               "is_vf": "false"},
              summary="gpu1 mlx5_0/1 has a link that no subnet manager brings up.",
              description=UNKNOWN_CABLE),
        Quiet("an Ethernet port", state("INIT", 0, 10, link_layer="Ethernet"), "10m"),
        Quiet("the manager comes in time", state("INIT", 0, 2) + state("ACTIVE", 3, 10), "10m"),
        Quiet("a virtual function that is not set up", state("INIT", 0, 10, is_vf="true"), "10m"),
    ],
    "RdmaLinkDropped": [
        Fires("a drop between two scrapes", of_port("rdma_link_downed_total", "2+0x5 3+0x5"), "8m", PORT,
              summary="gpu1 mlx5_0/1 lost its link.", description=UNKNOWN_CABLE),
        Fires("a drop that two counters see is one alert",
              of_port("rdma_link_downed_total", "2+0x5 3+0x5")
              + of_port("rdma_port_state_changes_total", "1+0x5 3+0x5", netdev="eth0"), "8m", PORT,
              summary="gpu1 mlx5_0/1 lost its link.", description=UNKNOWN_CABLE),
        Quiet("old drops", of_port("rdma_link_downed_total", "15+0x15"), "15m"),
        Quiet("the counter is cleared", of_port("rdma_link_downed_total", "15+0x5 0+0x9"), "15m"),
        Quiet("the carrier comes up at boot",
              of_port("rdma_port_state_changes_total", "_ _ _ 1 2+0x10", netdev="eth0"), "14m"),
        Quiet("a virtual function", state("ACTIVE", 0, 10, is_vf="true")
              + of_port("rdma_port_state_changes_total", "0+2x10", netdev="eth0v1"), "10m"),
    ],
    "RdmaLinkFlapping": [
        Fires("three drops", of_port("rdma_link_downed_total", "0+0x9 1 2 3+0x3"), "13m", PORT,
              summary="gpu1 mlx5_0/1 lost its link about 3 times in 10 minutes.", description=UNKNOWN_CABLE),
        Fires("three drops on Ethernet",
              of_port("rdma_port_state_changes_total", "1+0x9 3 5 7+0x3", netdev="eth0"), "13m", PORT,
              summary="gpu1 mlx5_0/1 lost its link about 3 times in 10 minutes.", description=UNKNOWN_CABLE),
        Quiet("two drops", of_port("rdma_link_downed_total", "0+0x9 1 2+0x9"), "20m"),
        Quiet("two drops on Ethernet",
              of_port("rdma_port_state_changes_total", "1+0x9 3 5+0x9", netdev="eth0"),
              "20m"),
    ],
    "RdmaBitErrors": [
        Fires("three a minute", of_port("rdma_symbol_error_total", "0+3x60"), "1h", PORT,
              summary="gpu1 mlx5_0/1 had about 180 symbol errors in an hour.", description=UNKNOWN_CABLE),
        Quiet("one a minute, on top of many old ones", of_port("rdma_symbol_error_total", "9000+1x70"),
              "70m"),
    ],
    "RdmaLinkRetraining": [
        Fires("six a minute", of_port("rdma_link_error_recovery_total", "0+6x10"), "10m", PORT,
              summary="gpu1 mlx5_0/1 retrains 6 times a minute.", description=UNKNOWN_CABLE),
        Quiet("four a minute", of_port("rdma_link_error_recovery_total", "0+4x10"), "10m"),
    ],
    "RdmaLinkIntegrity": [
        *(Fires(f"one of {name}", of_port(f"rdma_{name}_total", "0+0x5 1+0x5"), "7m",
                {**PORT, "name": name, "class": "link"}, summary=f"gpu1 mlx5_0/1 has new {name}.",
                description=UNKNOWN_CABLE)
          for name in ("local_link_integrity_errors", "excessive_buffer_overrun_errors")),
        Quiet("old overruns", of_port("rdma_excessive_buffer_overrun_errors_total", "14+0x10"), "10m"),
        Quiet("another kind of error", of_port("rdma_symbol_error_total", "0+1x10"), "10m"),
    ],
    "RdmaReceiveErrors": [
        Fires("two a second", of_port("rdma_port_rcv_errors_total", "0+120x20"), "20m",
              {**PORT, "name": "port_rcv_errors", "class": "link"}, description=UNKNOWN_CABLE,
              summary="gpu1 mlx5_0/1 receives 2 bad packets a second (port_rcv_errors)."),
        Fires("CRC errors on Ethernet", of_port("rdma_phy_rx_crc_errors_total", "0+120x20", netdev="eth0"),
              "20m",
              {**PORT, "netdev": "eth0", "name": "phy_rx_crc_errors", "class": "link"},
              description=UNKNOWN_CABLE,
              summary="gpu1 mlx5_0/1 receives 2 bad packets a second (phy_rx_crc_errors)."),
        Quiet("one burst", of_port("rdma_port_rcv_errors_total", "0 0 5000+0x20"), "20m"),
        Quiet("one every two seconds", of_port("rdma_port_rcv_errors_total", "0+30x20"), "20m"),
    ],
    "RdmaDiscards": [
        Fires("two a second", of_port("rdma_port_xmit_discards_total", "0+120x20"), "20m", PORT,
              summary="gpu1 mlx5_0/1 discards 2 outgoing packets a second.", description=UNKNOWN_CABLE),
        Quiet("one burst", of_port("rdma_port_xmit_discards_total", "0 0 5000+0x20"), "20m"),
        Quiet("one every two seconds", of_port("rdma_port_xmit_discards_total", "0+30x20"), "20m"),
    ],
    "RdmaLinkSlow": [
        Fires("half the rate", state("ACTIVE", 0, 20) + rate("50+0x4 25+0x15"), "12m", {**PORT, **PCI},
              summary="gpu1 mlx5_0/1 runs at 50% of its best rate of the last week.",
              description=UNKNOWN_CABLE),
        Ends("after a week it is the new normal", state("ACTIVE", 0, HALF_HOURS)
             + rate(f"50 25+0x{HALF_HOURS}"),
             "7d12h", step="30m"),
        Quiet("a port that is down", went_down() + rate("50+0x4 1+0x15"), "20m"),
        Quiet("a 25 Gb/s Ethernet port that said 40 while it was down",
              state("DOWN", 0, 4, link_layer="Ethernet") + state("ACTIVE", 5, 20, link_layer="Ethernet")
              + rate("40+0x4 25+0x15"), "20m"),
        Quiet("a slower adapter takes over the name",
              state("ACTIVE", 0, 4) + state("ACTIVE", 5, 20, **OTHER_PCI) + rate("50+0x4 25+0x15"), "20m"),
        Quiet("it retrains at once", state("ACTIVE", 0, 20) + rate("50+0x4 25 25 50+0x13"), "20m"),
    ],
    "RdmaPcieLinkSlow": [
        Fires("half the lanes", pcie("16+0x4 8+0x25"), "25m", {**DEVICE, **PCI},
              summary="gpu1 mlx5_0 has 50% of its best PCIe bandwidth of the last week.",
              description="Compare LnkSta with LnkCap in lspci -vv -s 0000:01:00.0."),
        Quiet("a slot that was always narrow",
              pcie("8+0x30") + series("rdma_pcie_link_max_width_lanes", "16+0x30", **DEVICE), "30m"),
        Quiet("a passing dip", pcie("16+0x4 8 8 16+0x23"), "30m"),
    ],
    "RdmaDeviceGone": [
        *(Fires(why, inputs, "15m", {**DEVICE, **PCI}, summary="gpu1 has lost mlx5_0.",
                description="There is no RDMA device at PCI address 0000:01:00.0 any more.")
          for why, inputs in [("it falls off the bus", present("1+0x4 0+0x15")),
                              ("it does not come back from a reboot", present(during(0, 4)) + rebooted())]),
        Quiet("a renamed device", present(during(0, 4)) + present(during(10, 20), device="ibp1s0")
              + rebooted(),
              "20m"),
        Quiet("a driver reload", present("1+0x4 0 1+0x14"), "20m"),
        Quiet("a host that is off", present(during(0, 4)), "20m"),
        Quiet("the devices cannot be listed", present(during(0, 4)) + rebooted(success=0), "20m"),
        Quiet("it may be inside a pod",
              present(during(0, 4)) + rebooted() + series("rdma_netns_blind", during(10, 20), **HOST), "20m"),
        Quiet("the running exporter lets it go, as when it is excluded", present(during(0, 4))
              + exporter("0+0x20", "1+0x20"), "20m"),
        Ends("it is forgotten a day after a reboot", present(during(0, 1))
             + exporter("0 0 3000+0x60", "1+0x62"), "26h", step="30m"),
    ],
}
