"""The selectors and labels that a PromQL expression names."""

import re

_TEXT = r'"(?:[^"\\]|\\.)*"'
_GROUPING = r"\b(?:by|without|on|ignoring|group_left|group_right) ?\(([\w, ]*)\)"
_TOKEN = re.compile(rf"""{_TEXT} | \[[$\w]+\] | \d[\w.]*
                         | (?P<selector> (?:[\w:]*\{{(?:{_TEXT}|[^}}])*\}} | [\w:]+) (?![\w:]|\s*\() )
                         | [\w:]+""", re.VERBOSE)
_KEYWORDS = {"and", "or", "unless", "bool", "offset", "group_left", "group_right"}


def grouping_labels(expression):
    return {label for labels in re.findall(_GROUPING, expression) for label in re.findall(r"\w+", labels)}


def selectors(expression):
    """Each selector, and a variant that selects each alternative or exclusion in it."""
    found = {token["selector"] for token in _TOKEN.finditer(re.sub(_GROUPING, "()", expression))}
    return {variant for selector in found - _KEYWORDS - {None} for variant in _variants(selector)}


def _variants(selector):
    yield selector
    yield selector.replace('!="', '="')
    for match in re.finditer(r'(?<==~")[^"()]*\|[^"()]*(?=")|(?<=\()[\w|]+(?=\))', selector):
        for alternative in match[0].split("|"):
            yield selector[:match.start()] + alternative + selector[match.end():]
