"""The status page as headless Chromium builds it."""

import subprocess
import tempfile
from html.parser import HTMLParser


def _chromium(address, *arguments):
    # It resolves no name, so it reaches nothing but the exporter. Its sandbox refuses to run as root.
    with tempfile.TemporaryDirectory() as profile:
        return subprocess.run(
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
             "--no-proxy-server", "--disable-background-networking",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
             f"--user-data-dir={profile}", *arguments, f"http://{address}/"],
            check=True, capture_output=True, text=True, timeout=180).stdout


def screenshot(address, path, width=1000, height=800):
    _chromium(address, f"--screenshot={path}", f"--window-size={width},{height}", "--hide-scrollbars")


class Page(HTMLParser):
    """`tags` holds every kind of element, and `links` every address that one refers to."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self._sections, self._cell = set(), [], {}, None
        self.feed(html)

    @classmethod
    def in_browser(cls, address):
        return cls(_chromium(address, "--dump-dom"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "section":
            self._rows = self._sections[dict(attributes)["id"]] = []
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th"):
            self._cell = ""

    def handle_data(self, data):
        if self._cell is not None:
            self._cell += data

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self._rows[-1].append(self._cell)
            self._cell = None

    def rows(self, section):
        """Each row as {column's title: text}."""
        titles, *rows = self._sections.get(section) or [[]]
        return [dict(zip(titles, row, strict=True)) for row in rows]

    def by_first_column(self, section):
        return {next(iter(row.values())): row for row in self.rows(section)}
