"""Plain words against a page. `make bench` has the larger set, on real pages."""

import pytest

PAGE = """<h1>Save</h1><button id=save>Save</button><button id=draft>Save draft</button><button id=both>Save and close</button>
<button id=no>Don’t publish</button><a id=terms href=#t>Terms and Conditions</a> <a href=#s>Terms</a>
<button id=resume title="Résumé">📄</button><button id=red style="background: #d22">Stop</button><p>Remember to archive your work.</p>
<table><tr><td>Alice<td><button id=alice>Delete</button><tr><td>Bob<td><button id=bob>Delete</button><tr><td>Carol<td></table>
<div><div><b>Dana</b><a id=dana href=#d>Edit</a></div><div><b>Eli</b></div></div>
<h2>Billing</h2><label>City <input id=billing></label><h2>Shipping</h2><label>City <input id=shipping></label>
<div><span>Note</span><textarea id=note></textarea></div><input id=q placeholder="Find a thing">
<script>log = []; onclick = e => log.push(e.target.id); oninput = e => log.push(e.target.id + '=' + e.target.value); onkeydown = e => e.key == 'Enter' && log.push('Enter')</script>"""


@pytest.mark.parametrize(
    ("instruction", "done"),
    [
        ("press Save", ["save"]),
        ("click draft", ["draft"]),
        ("click Save and close", ["both"]),
        ("click don't publish", ["no"]),
        ("click Terms and Conditions, then click RESUME", ["terms", "resume"]),
        ("click the red button", ["red"]),
        ("click Delete in the Alice row and press Delete next to Bob", ["alice", "bob"]),
        ("click the last Delete button", ["bob"]),
        ("click Dana's Edit link", ["dana"]),
        ("fill City under Shipping with Lima", ["shipping=Lima"]),
        ("type Made in Peru in the City field in the Billing section", ["billing=Made in Peru"]),
        ("fill Note with call mum and check the oven", ["note=call mum and check the oven"]),
        ("type lamp into find a thing and press Enter", ["q=lamp", "Enter"]),
    ],
)
def test_words_reach_the_element_that_was_meant(show, iris, instruction, done):
    show(PAGE)
    iris("run", instruction)
    assert iris.js("log") == done


@pytest.mark.parametrize(
    "target",
    [
        "publish",
        "archive",
        "Delete in the Carol row",
        "Delete next to Carol",
        "Edit for Eli",
        "the third Delete",
        "#Save",
        "the green button",
        "Save in the dialog",
    ],
)
def test_a_near_miss_is_refused(show, iris, target):
    show(PAGE)
    iris.fails("not_found", "click", target)
    assert iris.js("log") == []


def test_a_tie_lists_refs_and_a_miss_lists_the_nearest_names(show, iris):
    show(PAGE)
    tied = iris.fails("ambiguous", "click", "Delete").results[0].candidates
    assert [element.context for element in tied] == ["Alice", "Bob"]
    iris.fails("ambiguous", "fill", "input", "x")
    assert (
        iris.fails("not_found", "click", "Save drfat").results[0].candidates[0].name == "Save draft"
    )
    iris("click", tied[1].ref)
    assert iris.js("log") == ["bob"]


def test_a_mistyped_step_is_not_typed_into_the_field_before_it(show, iris):
    show(PAGE)
    iris.fails("not_found", "run", "fill Note with hello and click Sve")
    assert iris.js("log") == ["note=hello"]
