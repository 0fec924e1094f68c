import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irisd.actions.words.sentences import provisional_plan
from irisd.actions.words.targets import parse_target
from irisd_protocol.errors import NotUnderstood


def plan(sentence):
    return [tuple(action.model_dump().values()) for action in provisional_plan(sentence, 100)[0]]


@pytest.mark.parametrize(
    ("sentence", "actions"),
    [
        ("click #submit-button", [("click", "#submit-button")]),
        ("Please click on the Save button.", [("click", "the Save button")]),
        ("click Terms and Conditions", [("click", "Terms and Conditions")]),
        ('click input[value="a, and click b"]', [("click", 'input[value="a, and click b"]')]),
        ("fill #email with user@example.com", [("fill", "#email", "user@example.com")]),
        ("fill Email with a@b.co.", [("fill", "Email", "a@b.co")]),
        ("fill Firm with Acme Inc.", [("fill", "Firm", "Acme Inc.")]),
        ("fill Note with call me please", [("fill", "Note", "call me please")]),
        ("fill Name with Al, please", [("fill", "Name", "Al")]),
        ("fill Name with O'Brien and sons", [("fill", "Name", "O'Brien and sons")]),
        ('fill Name with ""', [("fill", "Name", "")]),
        ("type “stop, then click Go.” into Note", [("fill", "Note", "stop, then click Go.")]),
        (
            "fill #pw with {{secret:PW}}, then press Enter",
            [("fill", "#pw", "{{secret:PW}}"), ("press", "Enter")],
        ),
        ("fill A with 1 and B with 2", [("fill", "A", "1"), ("fill", "B", "2")]),
        ("1. click A\n2. click B", [("click", "A"), ("click", "B")]),
        ("navigate to https://example.com/a,b?c=d", [("navigate", "https://example.com/a,b?c=d")]),
        (
            "open localhost:3000 and go to Settings",
            [("navigate", "localhost:3000"), ("click", "Settings")],
        ),
        ("press ctrl+shift+p", [("press", "Control+Shift+P")]),
        ("press the down arrow key", [("press", "ArrowDown")]),
        ("press Save", [("click", "Save")]),
        ("press the Enter button", [("click", "the Enter button")]),
        ("reload page", [("reload",)]),
        ("select Peru from Country", [("select", "Country", ["Peru"])]),
        ("turn off Dark mode", [("uncheck", "Dark mode")]),
        ("scroll to the bottom", [("scroll", "bottom")]),
        ("wait 1.5 seconds", [("pause", 1500)]),
        ("wait until the spinner disappears", [("wait", "element_absent", "the spinner")]),
        ("check that Saved is visible", [("assert", "text_visible", "Saved")]),
        ('verify the text "Log in" is shown', [("assert", "text_visible", "Log in")]),
        ("assert #error is not visible", [("assert", "element_absent", "#error")]),
        ("verify a@b.co is visible", [("assert", "text_visible", "a@b.co")]),
        ("make sure the URL contains /done", [("assert", "url_matches", "/done")]),
    ],
)
def test_a_sentence_reads_as(sentence, actions):
    assert plan(sentence) == actions


@pytest.mark.parametrize(
    "sentence", ["", "please", "click", "dance", "fill Email with a@b.co, then clik Save"]
)
def test_what_fits_no_wording_is_refused_whole(sentence):
    with pytest.raises(NotUnderstood):
        plan(sentence)


@pytest.mark.parametrize(
    "target", ["#a", ".a b", "form > button", "input[name=q]", "li:nth-child(2)", "//a"]
)
def test_selectors_are_told_from_words(target):
    assert parse_target(target).is_plainly_css


@pytest.mark.parametrize("target", ["Save", "Node.js", "#1 seller", "Total: 5", "Next >"])
def test_words_are_told_from_selectors(target):
    assert not parse_target(target).is_plainly_css


WORDS = [
    "click",
    "fill",
    "with",
    "and",
    "then",
    ",",
    ".",
    '"',
    "'",
    "in",
    "the",
    "verify",
    "is",
    "visible",
    "press",
    "select",
    "2",
    "#a",
    "[",
    "\n",
    "please",
    "text",
    "wait",
    "for",
    '""',
]


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12).map(" ".join))
def test_any_text_is_a_plan_or_a_refusal(sentence):
    assert parse_target(sentence).text == sentence.strip()
    with contextlib.suppress(NotUnderstood):
        assert plan(sentence)
