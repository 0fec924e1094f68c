"""The elements of an HTML file, each with its line."""

from dataclasses import dataclass, field
from functools import lru_cache
from html.parser import HTMLParser

_VOID = {
    *("area", "base", "br", "col", "embed", "hr", "img"),
    *("input", "link", "meta", "source", "track", "wbr"),
}
# Their end tags may be left out.
_CLOSED_BY_TWIN = frozenset({"li", "p", "td", "th", "tr", "dt", "dd", "option"})


@dataclass
class Written:
    tag: str
    id: str
    classes: str
    line: int  # from 0
    end_line: int
    start_tag: str
    # Each run of its own text, with the line on which that starts.
    texts: list[tuple[int, str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join("".join(text for _, text in self.texts).split())

    def line_of(self, words: list[str]) -> int:
        """Where the first of these stands in its text or its tag, else where it starts."""
        for word in filter(None, words):
            for line, text in (*self.texts, (self.line, self.start_tag)):
                if (at := text.find(word)) >= 0:
                    return line + text.count("\n", 0, at)
        return self.line


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[Written] = []
        self._open: list[Written] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _CLOSED_BY_TWIN and self._open and self._open[-1].tag == tag:
            self.handle_endtag(tag)
        given, line = dict(reversed(attrs)), self.getpos()[0] - 1
        classes = " ".join((given.get("class") or "").split())
        written = Written(
            tag, given.get("id") or "", classes, line, line, self.get_starttag_text() or ""
        )
        if not any(at.tag in ("template", "noscript") for at in self._open):
            self.found.append(written)
        if tag not in _VOID:
            self._open.append(written)

    def handle_endtag(self, tag: str) -> None:
        while any(at.tag == tag for at in self._open):
            closed = self._open.pop()
            closed.end_line = self.getpos()[0] - 1
            if closed.tag == tag:
                return

    def handle_data(self, data: str) -> None:
        if self._open:
            self._open[-1].texts.append((self.getpos()[0] - 1, data))


@lru_cache(maxsize=4)
def written_elements(html: str) -> list[Written]:
    reader = _Reader()
    reader.feed(html)
    reader.close()
    return reader.found
