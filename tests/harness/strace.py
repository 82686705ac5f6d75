"""The system calls of an exporter, to show what it does not do."""


class Trace:
    """Give `options` to the exporter. `calls` is strace's list of those to record."""

    def __init__(self, path, calls="%file,%desc"):
        self._path = path
        self.options = {
            "prefix": ["strace", "-D", "-f", "-qq", "-y", "-s", 256, "-o", path, "-e", f"trace={calls}"],
            "env": {"ASAN_OPTIONS": "detect_leaks=0"},  # the leak check cannot run under a tracer
        }

    def calls(self, *words):
        """The lines that hold all of `words`."""
        lines = self._path.read_text(errors="replace").splitlines()
        return [line for line in lines if all(word in line for word in words)]
