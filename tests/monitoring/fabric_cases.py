"""When the fabric's alerts fire, and when they must not."""

from monitoring.cases import FABRIC, Ends, Fires, Quiet, during, series

END = {"guid": "0x1", "port": "5"}
PORT = {**FABRIC, **END}
ADAPTER_PORT = {**FABRIC, "guid": "0xa", "port": "1"}
SPINE = {"uplink": "spine1", "uplink_guid": "0x2", "uplink_port": "1", "uplink_type": "SW"}
GPU = {"uplink": "gpu1", "uplink_guid": "0xa", "uplink_port": "1", "uplink_type": "CA"}
TO_SPINE = "Seen at leaf1 port 5 (0x1). The cable goes to spine1 port 1 (0x2)."
TO_GPU = "Seen at leaf1 port 5 (0x1). The cable goes to gpu1 port 1 (0xa)."


def counter(name, values):
    return series(f"infiniband_switch_port_{name}_total", values, **PORT)


def gauge(name, values, **labels):
    return series(f"infiniband_switch_port_{name}", values, **{**PORT, "switch": "leaf1", **labels})


def cable(far_end, first=0, last=90, **labels):
    return series("infiniband_switch_uplink_info", during(first, last),
                  **{**PORT, "switch": "leaf1", **far_end, **labels})


def switch_up(values):
    return series("infiniband_switch_up", values, **FABRIC, guid="0x1", switch="leaf1")


def saturated(name, first, **labels):
    return series("infiniband_switch_port_saturated", during(first, 90), **{**PORT, "name": name, **labels})


def down_labels(far_end):
    return {"job": "infiniband", **END,
            **{name: value for name, value in far_end.items() if name != "uplink"}}


def ports_read(values):
    return (series("infiniband_fabric_ports_read", values, **FABRIC)
            + series("infiniband_fabric_ports_expected", "100+0x20", **FABRIC))


PULLED = gauge("state", "1+0x4 0+0x40")

CASES = {
    "InfiniBandSwitchLinkDown": [
        Fires("the far end is named though the cable is out", PULLED + cable(SPINE, last=4), "10m",
              down_labels(SPINE), description=TO_SPINE),
        Fires("the last far end is named", PULLED + cable(GPU, last=1) + cable(SPINE, 2, 4), "10m",
              down_labels(SPINE), description=TO_SPINE),
        Quiet("an uncabled port", gauge("state", "0+0x15"), "15m"),
        Quiet("a link to a host", PULLED + cable(GPU, last=4), "15m"),
        Quiet("the switch moves to another shard",
              gauge("state", during(0, 4)) + cable(SPINE, last=4)
              + gauge("state", during(5, 15), instance="other") + cable(SPINE, 5, instance="other"), "15m"),
        Quiet("a short drop", gauge("state", "1+0x4 0 0 1+0x9") + cable(SPINE), "15m"),
        Quiet("the cable moves to another port", PULLED + cable(SPINE, last=4)
              + gauge("state", "0+0x5 1+0x9", port="6") + cable(SPINE, 6, port="6"), "15m"),
        Ends("after a week it is taken for removed", gauge("state", "1 0+0x380") + cable(SPINE, last=0),
             "7d12h", step="30m"),
    ],
    "InfiniBandHostLinkDown": [
        Fires("it stays down", PULLED + cable(GPU, last=4), "40m", down_labels(GPU), description=TO_GPU),
        Quiet("a reboot", gauge("state", "1+0x4 0+0x14 1+0x20") + cable(GPU, last=4), "40m"),
        Quiet("an uncabled port", gauge("state", "0+0x40"), "40m"),
    ],
    "InfiniBandLinkDropped": [
        Fires("between switches", counter("link_downed", "0+0x5 1+0x5") + cable(SPINE), "8m", PORT,
              description=TO_SPINE),
        Quiet("a host reboots", counter("link_downed", "0+0x5 1+0x5") + cable(GPU), "10m"),
        Quiet("old drops", counter("link_downed", "9+0x10") + cable(SPINE), "10m"),
    ],
    "InfiniBandLinkFlapping": [
        Fires("three drops", counter("link_downed", "0+0x9 1 2 3+0x3") + cable(GPU), "13m", PORT,
              summary="A link dropped about 3 times in 10 minutes.", description=TO_GPU),
        Fires("with no known far end", counter("link_downed", "0+0x9 1 2 3+0x3"), "13m", PORT,
              summary="A link dropped about 3 times in 10 minutes.",
              description="Seen at 0x1 port 5, whose far end is not known."),
        Quiet("two drops", counter("link_downed", "0+0x9 1 2+0x9"), "20m"),
    ],
    "InfiniBandBitErrors": [
        Fires("at an adapter", series("infiniband_hca_port_symbol_error_total", "0+3x60", **ADAPTER_PORT)
              + series("infiniband_hca_uplink_info", "1+0x60", **ADAPTER_PORT, hca="gpu1", uplink="leaf1",
                       uplink_guid="0x1", uplink_port="5", uplink_type="SW"), "1h", ADAPTER_PORT,
              summary="A link had about 180 symbol errors in an hour.",
              description="Seen at gpu1 port 1 (0xa). The cable goes to leaf1 port 5 (0x1)."),
        Quiet("many old ones are cleared", counter("symbol_error", "9000+1x30 0+1x30"), "1h"),
    ],
    "InfiniBandLinkRetraining": [
        Fires("six a minute", counter("link_error_recovery", "0+6x10") + cable(SPINE), "10m",
              {**PORT, "name": "link_error_recovery", "class": "link"},
              summary="A link retrains 6 times a minute.", description=TO_SPINE),
        Quiet("four a minute", counter("link_error_recovery", "0+4x10"), "10m"),
    ],
    "InfiniBandLinkIntegrity": [
        *(Fires(f"one of {name}", counter(name, "0+0x5 1+0x5") + cable(SPINE), "7m",
                {**PORT, "name": name, "class": "link"}, summary=f"A link has new {name}.",
                description=TO_SPINE)
          for name in ("local_link_integrity_errors", "excessive_buffer_overrun_errors")),
        Quiet("old overruns", counter("excessive_buffer_overrun_errors", "14+0x10"), "10m"),
    ],
    "InfiniBandReceiveErrors": [
        Fires("two a second", counter("receive_errors", "0+120x20") + cable(SPINE), "20m",
              {**PORT, "name": "receive_errors", "class": "link"},
              summary="A port receives 2 bad packets a second.", description=TO_SPINE),
        Quiet("one burst", counter("receive_errors", "0 0 5000+0x20"), "20m"),
        Quiet("packets that an earlier link damaged", counter("receive_remote_physical_errors", "0+120x20"),
              "20m"),
        Quiet("one every two seconds", counter("receive_errors", "0+30x20"), "20m"),
    ],
    "InfiniBandDiscards": [
        Fires("on an active port", counter("transmit_discards", "0+120x20") + gauge("state", "1+0x20")
              + cable(GPU),
              "20m", {**PORT, "name": "transmit_discards", "class": "discard"},
              summary="A port discards 2 outgoing packets a second.", description=TO_GPU),
        Quiet("towards a host that is off", counter("transmit_discards", "0+120x20") + PULLED, "20m"),
        Quiet("one every two seconds", counter("transmit_discards", "0+30x20"), "20m"),
    ],
    "InfiniBandCongestion": [
        Fires("for over half an hour", counter("transmit_wait", "0+120000000x40") + cable(GPU), "40m", PORT,
              summary="A port has been waiting to send for half an hour, now 2M ticks a second.",
              description=TO_GPU),
        Quiet("for ten minutes", counter("transmit_wait", "0+120000000x10 1200000000+0x30"), "40m"),
        Quiet("light waiting", counter("transmit_wait", "0+30000000x40"), "40m"),
    ],
    "InfiniBandLinkSlow": [
        Fires("an active link", gauge("degraded", "1+0x15") + gauge("state", "1+0x15") + cable(SPINE), "15m",
              PORT,
              description=TO_SPINE),
        Quiet("a link as fast as its ends", gauge("degraded", "0+0x15") + gauge("state", "1+0x15"), "15m"),
        Quiet("a link that is not in use", gauge("degraded", "1+0x15") + gauge("state", "0+0x15"), "15m"),
        Quiet("it retrains at once", gauge("degraded", "1 1 0+0x13") + gauge("state", "1+0x15"), "15m"),
    ],
    "InfiniBandSwitchGone": [
        Fires("it stays silent", switch_up("1 0+0x10"), "10m", {**FABRIC, "guid": "0x1", "switch": "leaf1"},
              summary="Switch leaf1 does not answer.",
              description="Its GUID is 0x1. It is off, cut off, or its management agent has hung."),
        Quiet("it misses a sweep", switch_up("1 0 1+0x10"), "10m"),
        Quiet("a host is off", series("infiniband_hca_up", "0+0x10", **FABRIC, guid="0xa", hca="gpu1"),
              "10m"),
    ],
    "InfiniBandSweepIncomplete": [
        Fires("a fifth is missing", ports_read("80+0x20"), "20m", FABRIC,
              summary="monitor reads only 80% of the fabric's linked ports."),
        Quiet("a few hosts reboot", ports_read("98+0x20"), "20m"),
        Quiet("a rack reboots", ports_read("80+0x5 100+0x14"), "20m"),
    ],
    "InfiniBandCounterJustSaturated": [
        Fires("it sticks", saturated("symbol_error", 70) + switch_up("1+0x90") + cable(SPINE), "75m",
              {**PORT, "name": "symbol_error"}, description=TO_SPINE,
              summary="A port's symbol_error has just reached its maximum, and counts no more."),
        Quiet("it was stuck when monitoring began", saturated("symbol_error", 0) + switch_up("1+0x90"),
              "90m"),
        Quiet("the switch was silent an hour ago", saturated("symbol_error", 70) + switch_up("0+0x69 1+0x20"),
              "90m"),
        Quiet("the wait counter", saturated("transmit_wait", 70) + switch_up("1+0x90"), "90m"),
    ],
    "InfiniBandCountersSaturated": [
        Fires("one ticket for all ports", saturated("transmit_wait", 0)
              + series("infiniband_hca_port_saturated", "1+0x70", **ADAPTER_PORT, name="transmit_wait"),
              "70m",
              {"job": "infiniband", "name": "transmit_wait"},
              summary="Ports whose transmit_wait is stuck at its maximum: 2."),
        Quiet("it is cleared",
              series("infiniband_switch_port_saturated", during(0, 30), **PORT, name="symbol_error"), "70m"),
    ],
}
