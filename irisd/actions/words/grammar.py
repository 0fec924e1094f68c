"""The wordings of every action. `patterns.py` explains the notation.

A slot's name says what it takes (see `slots.py`). Where several rules fit, the page decides, and
failing that the earlier rule wins.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from irisd.actions.words.claims import CLAIMS, is_there
from irisd.actions.words.slots import unquoted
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


@dataclass(frozen=True)
class Rule:
    pattern: str
    build: Callable[..., Action | list[Action]]
    # "final": later rules are not tried. "last resort": tried only if no other rule fits.
    rank: Literal["usual", "final", "last resort"] = "usual"
    # "click A and B" says "click" twice.
    repeats: bool = False
    # The words are a button's own caption, as in "place the order".
    is_caption: bool = False


_CLICK = "click|tap|press|hit|push|left_click|left-click"
_PRESS = "press|hit|push|tap|strike"
_TYPE = "type|type_in|enter|input|write|put|insert|key_in|paste"
_FILL = "fill|fill_in|fill_out|fill_up|populate|complete"
_SET = "set|change|update|edit|switch|increase|decrease|raise|lower|reduce|slide|adjust"
_WITHIN = "in|on|under|for|from|within|inside"
_CAPTIONS = (
    "save apply continue proceed cancel confirm send finish place pay buy checkout add create "
    "delete "
    "remove edit subscribe unsubscribe register login logout log_in log_out sign_in sign_up "
    "sign_out "
    "reset download export publish approve reject archive retry undo close"
)
_INTO = "in|into|in_to|inside|on|for|as|to|under"
_VALUE = "[the_text|the_value|the_word|the_words]"
_CHOOSE = "select|choose|pick"
_GO = "go_to|navigate_to|browse_to|head_to|open|visit|load|goto|navigate"
_SCROLL = "scroll [the_page|page]"
_DIALOG = "dialog|alert|confirm|confirmation|prompt|confirm_dialog|confirmation_dialog|it"
_DROP = "to|onto|into|on|over|on_to|and_drop_it_on|and_drop_it_onto|and_drop_it_in|and_drop_it_into"
_VERIFY = "verify|assert|check|ensure|expect|confirm|make_sure|validate|see|test"


def _waiting(build: Callable[..., Assert]) -> Callable[..., Assert]:
    return lambda **slots: build(**slots).model_copy(update={"type": "wait"})


def _click(**how: Any) -> Callable[..., Action]:
    return lambda target: Click(selector=target, **how)


def _caption_rules(verb: str) -> Iterator[Rule]:
    """The whole phrase may be the caption, or the rest may say whose button is meant."""
    name = verb.replace("_", " ")
    forms: dict[str, Callable[..., Action]] = {
        f"{verb} [it|them|now]": lambda: Click(selector=name),
        f"{verb} <caption>": lambda caption: Click(selector=f"{name} {caption}"),
        f"{verb} <target>": lambda target: Click(selector=f"the {name} button for {target}"),
    }
    for number, (pattern, build) in enumerate(forms.items()):
        yield Rule(pattern, build, "last resort" if number else "final", is_caption=True)


def _search(text: str, place: str = "the search box") -> list[Action]:
    return [Fill(selector=place, text=text), Press(key="Enter")]


def _fill(target: str, text: str) -> Action:
    # "my email a@b.co in the email field" names the field twice.
    named = re.fullmatch(r"(?:the|my) ((?:[a-z-]+ ){1,2})(\S*[\d@]\S*)", text)
    if named and set(named[1].split()) & set(target.lower().split()):
        text = named[2]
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
        "wait [for_the_page|for_the_page_to_load|for_the_page_to_settle|until_the_page_loads|"
        "for_page_load|for_it_to_load]",
        Pause,
        "final",
    ),
    *(Rule(f"wait for|until|till {claim}", _waiting(build), "final") for claim, build in CLAIMS),
    *(Rule(f"{_VERIFY} that|if|whether {claim}", build, "final") for claim, build in CLAIMS),
    *(Rule(f"{_VERIFY} {claim}", build) for claim, build in CLAIMS[:-1]),
    Rule(
        "verify|assert|expect|check_for|look_for|i_should_see|should_see [to_see] <thing>",
        is_there,
        "last resort",
    ),
    # Keys, before clicks: "press Enter" is a key whatever the page holds.
    Rule(
        f"{_PRESS} [the] <key> [key] <times>", lambda key, times: [Press(key=key)] * times, "final"
    ),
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
    Rule(
        f"{_WITHIN} <to> {_CLICK} [on] <target>",
        lambda to, target: Click(selector=f"{target} in {to}"),
    ),
    Rule(
        f"{_WITHIN} <to> check|tick <target>",
        lambda to, target: Check(type="check", selector=f"{target} in {to}"),
    ),
    Rule(
        f"{_WITHIN} <to> {_FILL}|{_SET} <target> with|to <text>",
        lambda to, target, text: _fill(f"{target} in {to}", text),
    ),
    Rule(
        f"{_WITHIN} <to> {_TYPE} <text> in|into <target>",
        lambda to, target, text: _fill(f"{target} in {to}", text),
    ),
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
    Rule(f"{_SET} <target> to empty|blank|nothing", lambda target: _fill(target, ""), "final"),
    Rule("leave <target> empty|blank", lambda target: _fill(target, ""), "final"),
    Rule(
        f"{_FILL}|{_SET} <target> with|to <text> in|under|within|inside <place>",
        lambda target, text, place: _fill(f"{target} in {place}", text),
    ),
    Rule(
        f"{_SET} <target> from <words> to <text>", lambda target, words, text: _fill(target, text)
    ),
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
    Rule(
        f"{_FILL}|{_TYPE}|set <label> <text>", lambda label, text: _fill(label, text), "last resort"
    ),
    Rule(f"{_FILL} <handle> <text>", lambda handle, text: _fill(handle, text), "last resort"),
    Rule(
        f"type|enter|write|input {_VALUE} <text>",
        lambda text: _fill(FOCUSED_FIELD, text),
        "last resort",
    ),
    Rule(
        f"enter|input|{_FILL} <target> <token>",
        lambda target, token: _fill(target, token),
        "last resort",
    ),
    Rule("clear|empty|erase|clear_out <target>", lambda target: _fill(target, "")),
    Rule("search|search_for|look_up <text> in|on|using <place>", _search),
    Rule("search|search_for|look_up <text> in|on|using <place>", lambda text, place: _search(text)),
    Rule("search_for|look_up <text>", _search, "last resort"),
    Rule("search <caption> for <text>", lambda caption, text: _search(text), "last resort"),
    Rule("search <text>", _search, "last resort"),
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
    Rule("agree_to|agree_with|accept|consent_to|opt_in_to|opt_into <target>", _tick("check")),
    Rule("accept <caption>", lambda caption: Click(selector=f"accept {caption}")),
    Rule("opt_out_of|opt_out_from <target>", _tick("uncheck")),
    Rule("answer <option> to|for <target>", _choose),
    Rule("sort|order [it|the_table|the_list] by <target>", _click()),
    Rule(
        "sort|order [it|the_table|the_list] by <option>",
        lambda option: Select(options=[unquoted(option)]),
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
    *(rule for verb in _CAPTIONS.split() for rule in _caption_rules(verb)),
    Rule(
        "add <target> to [the|my] <token>",
        lambda target, token: Click(selector=f"Add to {token} for {target}"),
    ),
    Rule("go_back_to|return_to <target>", lambda target: Click(selector=f"back to {target}")),
    Rule(
        "go_to|navigate_to|switch_to|open|visit|follow|expand|collapse|activate|focus|focus_on "
        "<target>",
        _click(),
    ),
)
