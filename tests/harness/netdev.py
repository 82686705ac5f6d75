"""A network interface in the guest, and the ethtool statistics that tests/lab/counters gives it."""

PARAMETERS = "/sys/module/lab_ethtool/parameters"


class Netdev:
    """A statistic comes to be, at 0, when it is first named."""

    def __init__(self, guest, name):
        self._guest, self.name = guest, name
        guest.run('[ -d /sys/module/lab_ethtool ] || insmod "$LAB_IMAGE/lab_ethtool.ko"')

    def _command(self, verb, amount, statistic):
        self._guest.write("/proc/lab_ethtool", f"{self.name} {verb} {amount} {statistic}")
        return self

    def add(self, statistic, amount=0):
        return self._command("add", amount, statistic)

    def flow(self, statistic, per_second):
        """Makes a statistic rise steadily with the guest's clock."""
        return self._command("flow", per_second, statistic)

    def drop(self, statistic):
        return self._command("drop", 0, statistic)

    def flap(self):
        """Takes the carrier of a dummy interface away, and gives it back."""
        self._guest.run(f"ip link set {self.name} carrier off; ip link set {self.name} carrier on")
