"""A strict reader of Prometheus's text format."""

import re
import subprocess
from collections import namedtuple

Sample = namedtuple("Sample", "name labels value")

_LABEL = r'([a-zA-Z_]\w*)="((?:[^"\\]|\\["\\n])*)"'
_SAMPLE = re.compile(rf"([a-zA-Z_:][\w:]*)(?:\{{((?:{_LABEL},?)*)\}})? (\S+)", re.ASCII)


def _unescape(text):
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], text)


def _parse_sample(line):
    match = _SAMPLE.fullmatch(line)
    assert match, f"not a sample: {line!r}"
    pairs = re.findall(_LABEL, match[2] or "")
    labels = {name: _unescape(value) for name, value in pairs}
    assert len(labels) == len(pairs), f"a label is repeated: {line!r}"
    return Sample(match[1], labels, int(match[5]) if match[5].isdigit() else float(match[5]))


class Metrics:
    """One scrape. A repeated series, and a family that is repeated or split, are failures.

    Queries take a name and some of the labels; `label=None` asks for series without that label.
    """

    def __init__(self, body):
        self.text = body.decode() if isinstance(body, bytes) else body
        self.types, self.helps, self._samples = {}, {}, {}
        assert self.text == "" or self.text.endswith("\n"), "the last line is cut short"
        family, seen = None, set()
        for line in filter(None, self.text.split("\n")):
            if line.startswith("#"):
                _, keyword, family, rest = line.split(" ", 3)
                table = {"HELP": self.helps, "TYPE": self.types}[keyword]
                assert family not in table, f"a family is repeated: {line!r}"
                table[family] = rest
                continue
            sample = _parse_sample(line)
            suffixes = ("_bucket", "_sum", "_count") if self.types[family] in ("histogram", "summary") else ()
            assert sample.name in [family + end for end in ("", *suffixes)], f"outside its family: {line!r}"
            series = (sample.name, frozenset(item for item in sample.labels.items() if item[1]))
            assert series not in seen, f"a series is repeated: {line!r}"
            seen.add(series)
            self._samples.setdefault(sample.name, []).append(sample)

    def __iter__(self):
        return (sample for samples in self._samples.values() for sample in samples)

    def __len__(self):
        return sum(map(len, self._samples.values()))

    def select(self, name=None, /, **labels):
        wanted = {label: None if value is None else str(value) for label, value in labels.items()}
        return [sample for sample in (self if name is None else self._samples.get(name, []))
                if all(sample.labels.get(label) == value for label, value in wanted.items())]

    def one(self, name, /, **labels):
        found = self.select(name, **labels)
        assert len(found) == 1, f"{len(found)} of {name}{labels} among {self.select(name)[:20]}"
        return found[0]

    def value(self, name, /, **labels):
        """The value of the one series that matches, or None if there is none."""
        return self.one(name, **labels).value if self.select(name, **labels) else None

    def by(self, label, name, /, **labels):
        """The values of the series that match, by their `label`."""
        found = self.select(name, **labels)
        values = {sample.labels.get(label): sample.value for sample in found}
        assert len(values) == len(found), f"{label} does not tell these apart: {found}"
        return values

    def check_with_promtool(self):
        result = subprocess.run(["promtool", "check", "metrics"], input=self.text.encode(), timeout=120,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert (result.returncode, result.stdout.decode()) == (0, "")
