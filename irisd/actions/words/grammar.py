"""The wordings of every action and assertion. `patterns.py` explains the notation.

A slot's name says what it takes (see `SLOTS`). Where several rules fit, the page decides, and
failing that the earlier rule wins.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from irisd.actions.words.keys import is_only_a_key, parse_chord
from irisd.actions.words.targets import parse_target
from irisd.actions.words.tokens import meant, tokenize
from irisd.actions.words.vocabulary import ARTICLES
from irisd_protocol.actions import (
    Action,
    AnswerDialog,
    Assert,
    Check,
    Click,
    Drag,
    Fill,
    Hover,
    Navigate,
    Pause,
    Press,
    Scroll,
    Select,
    Travel,
    Upload,
    UseTab,
)

FOCUSED_FIELD = "the focused field"

_URL = re.compile(
    r"(?:[a-z][a-z\d+.-]*://|(?:about|data|file|javascript|chrome|view-source):|\.{0,2}/|:\d).*"
    r"|(?:localhost|\[[\da-f:]+\]|[\w-]+:\d+|[\w-]+(?:\.[\w-]+)+)(?:[:/?#]\S*)?|\S+\.html?",
    re.IGNORECASE | re.DOTALL,
)
_DURATION = re.compile(
    r"(\d+(?:\.\d+)?|an?|one|two|three|half a)\s*(ms|milliseconds?|s|secs?|seconds?)", re.IGNORECASE
)
_AMOUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "half a": 0.5}


def unquoted(text: str) -> str:
    return meant(text, tokenize(text))


def milliseconds(text: str) -> int | None:
    if not (duration := _DURATION.fullmatch(text.strip())):
        return None
    amount = _AMOUNTS.get(duration[1].lower()) or float(duration[1][:9])
    return round(amount * (1 if duration[2].lower().startswith("m") else 1000))


def _pixels(text: str) -> int | None:
    amount = re.fullmatch(r"([1-9]\d{0,6})\s*(?:px|pixels?)?", text)
    return int(amount[1]) if amount else None


def _one_of(*words: str) -> Callable[[str], str | None]:
    return lambda text: text.lower() if text.lower() in words else None


def _target(text: str) -> str | None:
    return None if text.lower() in ("the", "on", "it") or not unquoted(text).strip() else text


# What each slot makes of its words. None means that they do not fit.
SLOTS: dict[str, Callable[[str], Any]] = {
    "target": _target,
    "to": _target,
    "thing": _target,
    "text": unquoted,
    "words": lambda text: unquoted(text).strip() or None,
    "option": _target,
    "quoted": lambda text: unquoted(text) if unquoted(text) != text else None,
    "handle": lambda text: (
        text if re.fullmatch(r"(@e|[#.\[])\S+", text) or unquoted(text) != text else None
    ),
    "url": lambda text: unquoted(text) if _URL.fullmatch(unquoted(text)) else None,
    "key": lambda text: parse_chord(unquoted(text)),
    "sure_key": lambda text: parse_chord(unquoted(text)) if is_only_a_key(unquoted(text)) else None,
    "duration": milliseconds,
    "pixels": _pixels,
    "direction": _one_of("up", "down", "left", "right"),
    "end": _one_of("top", "bottom"),
    "number": lambda text: text if text.isdecimal() else None,
}


@dataclass(frozen=True)
class Rule:
    pattern: str
    build: Callable[..., Action | list[Action]]
    # "final": later rules are not tried. "last resort": tried only if no other rule fits.
    rank: Literal["usual", "final", "last resort"] = "usual"
    # "click A and B" says "click" twice.
    repeats: bool = False


def presence(thing: str, *, present: bool, mode: Literal["assert", "wait"] = "assert") -> Assert:
    """Whether words name an element or are text to look for."""
    said = re.fullmatch(
        r"(?:the |an? )?(?:text|words?|message|phrase|string):? (.+)", thing, re.I | re.S
    )
    labelled = re.fullmatch(r"(?:the )?(.+) (?:text|message)", thing, re.I | re.S)
    for quoted in (said, labelled):
        if quoted and (unquoted(quoted[1]) != quoted[1] or thing.lower().startswith("the text ")):
            thing = f'"{unquoted(quoted[1])}"' if unquoted(quoted[1]) == quoted[1] else quoted[1]
    target = parse_target(thing)
    has_article = thing.split()[0] in ARTICLES and len(thing.split()) > 1
    is_scoped = any("scope" in query and query["scope"][-1].get("kind") for query in target.queries)
    is_named = has_article or (is_scoped and " the " in thing)
    is_selector = target.ref or (
        target.is_plainly_css and not re.fullmatch(r"[\w.@-]+\.[a-z]{2,4}", thing)
    )
    if unquoted(thing) == thing and (is_selector or is_named or _ends_in_control(thing)):
        return Assert(
            type=mode, kind="element_visible" if present else "element_absent", target=thing
        )
    return Assert(
        type=mode, kind="text_visible" if present else "text_absent", target=unquoted(thing)
    )


def _ends_in_control(thing: str) -> bool:
    nouns = "button|link|field|input|checkbox|dropdown|dialog|modal|heading|spinner|icon|tab|row"
    return re.search(rf"(?:^|\s)(?:{nouns})$", thing) is not None


_CLICK = "click|tap|press|hit|push|left_click|left-click"
_PRESS = "press|hit|push|tap|strike"
_TYPE = "type|type_in|enter|input|write|put|insert|key_in|paste"
_FILL = "fill|fill_in|fill_out|fill_up|populate|complete"
_SET = "set|change|update|edit"
_INTO = "in|into|in_to|inside|on|for|as|to|under"
_VALUE = "[the_text|the_value|the_word|the_words]"
_CHOOSE = "select|choose|pick"
_GO = "go_to|navigate_to|browse_to|head_to|open|visit|load|goto|navigate"
_SCROLL = "scroll [the_page|page]"
_DIALOG = "dialog|alert|confirm|confirmation|prompt|confirm_dialog|confirmation_dialog|it"
_DROP = "to|onto|into|on|over|on_to|and_drop_it_on|and_drop_it_onto|and_drop_it_in|and_drop_it_into"
_VERIFY = "verify|assert|check|ensure|expect|confirm|make_sure|validate|see|test"
_BE = "is|are|should_be|to_be|becomes|to_become|has_been|was|must_be"
_BE_NOT = (
    "is_not|isn't|are_not|aren't|should_not_be|shouldn't_be|not_to_be|to_not_be|is_no_longer"
    "|are_no_longer|to_no_longer_be"
)
_SEEN = "visible|shown|displayed|present|there|showing|on_screen|on_the_page|on_the_screen|open"
_HERE = "[on_the_page|on_screen|on_the_screen|now|anymore|any_more]"
_SHOW = (
    "contains|shows|says|displays|includes|reads|has_text|has_the_text|should_contain|should_show"
)
_SHOW += "|should_say|to_contain|to_show|to_say|to_have_text|should_include|to_include"
_SHOW_NOT = "does_not_contain|doesn't_contain|does_not_show|doesn't_show|does_not_say|doesn't_say"
_SHOW_NOT += "|no_longer_shows|no_longer_contains|should_not_contain|should_not_show|not_to_contain"
_EQUALS = "is|equals|should_be|to_be|to_equal|should_equal|becomes"
_URL_OF = "[the] [current|page] url|address|path"
_MATCHES = "matches|ends_with|has|to_match|should_match|to_end_with|changes_to|to_change_to"

_Claim = tuple[str, Callable[..., Assert]]


def _state(kind: Any) -> Callable[..., Assert]:
    return lambda target: Assert(kind=kind, target=target)


def _is_there(thing: str) -> Assert:
    return presence(thing, present=True)


def _is_gone(thing: str) -> Assert:
    return presence(thing, present=False)


def _url_is(words: str) -> Assert:
    return Assert(kind="url_matches", target=words, exact=True)


def _holds(target: str, text: str) -> Assert:
    return Assert(kind="has_value", target=target, value=text)


# What can follow "verify that" and "wait until".
_CLAIMS: tuple[_Claim, ...] = (
    (
        f"{_URL_OF} {_SHOW}|{_MATCHES} <words>",
        lambda words: Assert(kind="url_matches", target=words),
    ),
    (f"{_URL_OF} {_EQUALS} [now] <words>", _url_is),
    ("we_are|we're|i_am|i'm|the_page_is|you_are on|at <url>", lambda url: _url_is(url)),
    (
        f"[the] [page] title {_SHOW}|{_MATCHES} <words>",
        lambda words: Assert(kind="title_matches", target=words),
    ),
    (
        f"[the] [page] title {_EQUALS} <words>",
        lambda words: Assert(kind="title_matches", target=words, exact=True),
    ),
    (f"[the] page|screen|it {_SHOW_NOT} <thing>", _is_gone),
    (f"[the] page|screen|it {_SHOW}|has <thing>", _is_there),
    (f"i|you|we don't_see|do_not_see|cannot_see|can't_see|no_longer_see <thing> {_HERE}", _is_gone),
    (f"i|you|we see|can_see|should_see <thing> {_HERE}", _is_there),
    (f"there_is_no|there's_no|there_are_no <thing> {_HERE}", _is_gone),
    (f"there_is|there's|there_are <thing> {_HERE}", _is_there),
    (f"<thing> {_BE_NOT} {_SEEN} {_HERE}", _is_gone),
    (
        f"<thing> {_BE} [now] gone|hidden|absent|invisible|missing|removed|closed [from_the_page]",
        _is_gone,
    ),
    (
        "<thing> disappears|disappeared|has_disappeared|to_disappear|goes_away|to_go_away|closes"
        "|to_close|vanishes|to_vanish|does_not_exist|doesn't_exist|does_not_appear|doesn't_appear"
        f"|no_longer_appears|no_longer_exists|should_disappear|should_not_appear {_HERE}",
        _is_gone,
    ),
    (f"<thing> {_BE} [now|still] {_SEEN} {_HERE}", _is_there),
    (
        "<thing> appears|appear|appeared|has_appeared|to_appear|should_appear|exists|to_exist"
        f"|shows_up|to_show_up|to_show|opens|to_open|to_load {_HERE}",
        _is_there,
    ),
    (f"<target> {_BE_NOT} checked|ticked|selected|on", _state("unchecked")),
    (f"<target> {_BE} unchecked|unticked|off", _state("unchecked")),
    (f"<target> {_BE} checked|ticked|selected|on", _state("checked")),
    (f"<target> {_BE_NOT} disabled", _state("enabled")),
    (f"<target> {_BE_NOT} enabled", _state("disabled")),
    (f"<target> {_BE} enabled", _state("enabled")),
    (f"<target> {_BE} disabled", _state("disabled")),
    (f"<target> {_BE} empty|blank", lambda target: _holds(target, "")),
    (f"[the] value of <target> {_EQUALS} <text>", _holds),
    (
        "<target> has_value|has_the_value|holds|equals|to_have_value|to_equal|is_set_to <text>",
        _holds,
    ),
    (
        f"<target> {_SHOW} <words>",
        lambda target, words: Assert(kind="has_text", target=target, value=words),
    ),
    (f"<target> {_EQUALS} <quoted>", lambda target, quoted: _holds(target, quoted)),
    ("[to_see|for] <thing>", _is_there),
)


def _waiting(build: Callable[..., Assert]) -> Callable[..., Assert]:
    return lambda **slots: build(**slots).model_copy(update={"type": "wait"})


def _click(**how: Any) -> Callable[..., Action]:
    return lambda target: Click(selector=target, **how)


def _fill(target: str, text: str) -> Action:
    return Fill(selector=target, text=text)


def _choose(target: str, option: str) -> Action:
    return Select(selector=target, options=[unquoted(option)])


def _tick(verb: Any) -> Callable[..., Action]:
    return lambda target: Check(type=verb, selector=target)


RULES: tuple[Rule, ...] = (
    Rule(
        "go_back|navigate_back|back [to_the_previous_page|a_page|one_page]",
        lambda: Travel(type="back"),
        "final",
    ),
    Rule("go_to|return_to [the] previous page", lambda: Travel(type="back")),
    Rule(
        "go_forward|navigate_forward|forward [a_page|one_page]",
        lambda: Travel(type="forward"),
        "final",
    ),
    Rule("reload|refresh [the|this] [page|browser|tab]", lambda: Travel(type="reload"), "final"),
    Rule(f"{_GO} <url> in [a] new tab", lambda url: UseTab(verb="new", tab=url), "final"),
    Rule(f"{_GO} [the_page|the_url|url] <url>", lambda url: Navigate(url=url), "final"),
    Rule(
        "switch_to|go_to [the] new_tab|new_window|popup|opened_tab",
        lambda: UseTab(verb="switch", tab="last"),
        "final",
    ),
    Rule(
        "switch_to|switch_back_to|go_back_to|return_to [the] original_tab|main_tab|first_window",
        lambda: UseTab(verb="switch", tab="1"),
        "final",
    ),
    Rule(
        "switch_to tab|window <number>", lambda number: UseTab(verb="switch", tab=number), "final"
    ),
    Rule("close [the|this] [current] tab|window", lambda: UseTab(verb="close"), "final"),
    Rule(f"accept|confirm|ok|approve [the] {_DIALOG}", lambda: AnswerDialog(accept=True), "final"),
    Rule(
        f"accept|answer [the] {_DIALOG} with <text>",
        lambda text: AnswerDialog(accept=True, text=text),
        "final",
    ),
    Rule(
        f"dismiss|cancel|reject|decline [the] {_DIALOG}",
        lambda: AnswerDialog(accept=False),
        "final",
    ),
    Rule(
        "close|dismiss [the|this] dialog|modal|popup|pop-up",
        lambda: Click(selector="the Close button in the dialog"),
        "final",
    ),
    Rule("submit [the_form|form|it]", lambda: Click(selector="the submit button"), "final"),
    Rule("submit <target>", lambda target: Click(selector=f"the submit button in {target}")),
    # Waiting and asserting.
    Rule("wait|pause|sleep [for] <duration>", lambda duration: Pause(ms=duration), "final"),
    Rule(
        "wait [for_the_page|for_the_page_to_load|for_the_page_to_settle|until_the_page_loads|for_page_load|for_it_to_load]",
        Pause,
        "final",
    ),
    *(Rule(f"wait for|until|till {claim}", _waiting(build), "final") for claim, build in _CLAIMS),
    *(Rule(f"{_VERIFY} that|if|whether {claim}", build, "final") for claim, build in _CLAIMS),
    *(Rule(f"{_VERIFY} {claim}", build) for claim, build in _CLAIMS[:-1]),
    Rule(
        "verify|assert|expect|check_for|look_for|i_should_see|should_see [to_see] <thing>",
        _is_there,
        "last resort",
    ),
    Rule(f"<thing> should_be {_SEEN}", _is_there, "last resort"),
    Rule(f"<thing> should_not_be|shouldn't_be {_SEEN}", _is_gone, "last resort"),
    # Keys, before clicks: "press Enter" is a key whatever the page holds.
    Rule(f"{_PRESS} [the] <key> key", lambda key: Press(key=key), "final"),
    Rule(f"{_PRESS} [the] <sure_key>", lambda sure_key: Press(key=sure_key), "final"),
    Rule(
        f"{_PRESS} [the] <key> key in|on|inside <target>",
        lambda key, target: Press(key=key, selector=target),
        "final",
    ),
    Rule(
        f"{_PRESS} [the] <sure_key> in|on|inside <target>",
        lambda sure_key, target: Press(key=sure_key, selector=target),
        "final",
    ),
    Rule(
        "double_click|double-click|doubleclick|dblclick|double_tap|double-tap [on] <target>",
        _click(count=2),
        "final",
    ),
    Rule(
        "right_click|right-click|rightclick|context_click [on] <target>",
        _click(button="right"),
        "final",
    ),
    Rule(f"{_CLICK} [on] <target> twice", _click(count=2), "final"),
    Rule(f"{_CLICK} [on|in|into] <target>", _click(), repeats=True),
    Rule("press|hit [the] <key>", lambda key: Press(key=key)),
    Rule("find|locate <target> and|then|and_then click|press|tap [on] it", _click(), "final"),
    Rule(
        "hover|mouse_over|mouseover|point_at|point_to [over|on] <target>",
        lambda target: Hover(selector=target),
    ),
    Rule(
        "move [the] mouse|cursor|pointer to|over|onto <target>",
        lambda target: Hover(selector=target),
        "final",
    ),
    # Fields.
    Rule(f"{_FILL}|replace <target> with|in_with|using {_VALUE} <text>", _fill, repeats=True),
    Rule(f"{_SET} [the_value_of] <target> to|as|=|with <text>", _fill, repeats=True),
    Rule(f"{_SET} <target> to <option>", _choose),
    Rule(f"{_TYPE} {_VALUE} <text> {_INTO} <target>", _fill, repeats=True),
    Rule(
        f"{_TYPE} in|into <target> {_VALUE} <quoted>", lambda target, quoted: _fill(target, quoted)
    ),
    Rule(f"{_FILL} <text> in|into|for <target>", _fill),
    Rule(f"{_FILL}|enter <target> as|=|to <text>", _fill),
    Rule("use <text> as|for <target>", _fill),
    Rule(f"in|into|for|on|under <target> {_TYPE}|{_FILL} {_VALUE} <text>", _fill),
    Rule(
        f"{_FILL}|{_TYPE}|set <target> <quoted>",
        lambda target, quoted: _fill(target, quoted),
        "last resort",
    ),
    Rule(f"{_FILL} <handle> <text>", lambda handle, text: _fill(handle, text), "last resort"),
    Rule(
        f"type|enter|write|input {_VALUE} <text>",
        lambda text: _fill(FOCUSED_FIELD, text),
        "last resort",
    ),
    Rule("clear|empty|erase|clear_out <target>", lambda target: _fill(target, "")),
    Rule(
        "search|search_for|look_up <text>",
        lambda text: [_fill("the search box", text), Press(key="Enter")],
    ),
    # Options and ticks.
    Rule(
        f"{_CHOOSE} [the_option|option] <option> [option] from|in|for|as|on|under <target>",
        _choose,
        repeats=True,
    ),
    Rule(f"in|from|for|under <target> {_CHOOSE} <option>", _choose),
    Rule(f"{_CHOOSE} <option>", lambda option: Select(options=[unquoted(option)]), repeats=True),
    Rule(
        "uncheck|untick|unselect|deselect|unmark|disable|turn_off|switch_off|toggle_off <target>",
        _tick("uncheck"),
        repeats=True,
    ),
    Rule("turn|switch|toggle <target> off", _tick("uncheck")),
    Rule("turn|switch|toggle <target> on", _tick("check")),
    Rule("mark <target> [as] done|complete|completed|checked", _tick("check")),
    Rule(
        "check|tick|check_off|tick_off|mark|enable|turn_on|switch_on|toggle_on <target>",
        _tick("check"),
        repeats=True,
    ),
    Rule("toggle|flip <target>", _tick("toggle")),
    Rule("toggle <target>", _click()),
    Rule(
        "upload|attach [the_file|file] <words> to|in|into|as|for|with|using|via <target>",
        lambda words, target: Upload(selector=target, files=[words]),
    ),
    Rule(
        "upload|attach [the_file|file] <words>",
        lambda words: Upload(selector="the file input", files=[words]),
        "last resort",
    ),
    Rule(
        f"drag|drag_and_drop|move <target> {_DROP} <to>",
        lambda target, to: Drag(selector=target, to=to),
    ),
    # Scrolling.
    Rule(
        f"{_SCROLL} [to_the] <direction> [a_bit|a_little|a_page]",
        lambda direction: Scroll(direction=direction),
        "final",
    ),
    Rule(
        f"{_SCROLL} <direction> [by] <pixels>",
        lambda direction, pixels: Scroll(direction=direction, pixels=pixels),
        "final",
    ),
    Rule(
        f"{_SCROLL} [up|down|back|back_up|all_the_way] to [the] <end> [of_the_page]",
        lambda end: Scroll(direction=end),
        "final",
    ),
    Rule(
        "scroll [up|down] to [the] <end> of <target>",
        lambda end, target: Scroll(direction=end, selector=target),
        "final",
    ),
    Rule(
        "scroll <direction> in|inside|within <target>",
        lambda direction, target: Scroll(direction=direction, selector=target),
        "final",
    ),
    Rule("scroll <target> into view", lambda target: Scroll(selector=target), "final"),
    Rule(f"{_SCROLL} [up|down] to <target>", lambda target: Scroll(selector=target), "final"),
    Rule(
        "scroll <target> to [the] <end>",
        lambda target, end: Scroll(direction=end, selector=target),
        "final",
    ),
    Rule(
        "scroll <target> <direction>",
        lambda target, direction: Scroll(direction=direction, selector=target),
        "final",
    ),
    # Other words for a click.
    Rule(
        "go_to|navigate_to|switch_to|open|visit|follow|expand|collapse|activate|focus|focus_on <target>",
        _click(),
    ),
)
