"""The words that describe an element. `scripts/isolated/kinds.js` says what each kind is."""


def _by_phrase(table: dict[str, str]) -> dict[tuple[str, ...], str]:
    return {
        tuple(phrase.split()): meaning
        for meaning, phrases in table.items()
        for phrase in phrases.split(",")
    }


ARTICLES = frozenset({"the", "a", "an", "this", "that", "my"})

NOUNS = _by_phrase(
    {
        "button": "button, btn",
        "submit": "submit button",
        "link": "link, hyperlink, anchor, page, nav link, navigation link, menu link",
        "tab": "tab",
        "field": "field, input, box, textbox, text box, text field, textfield, text input, "
        "input field, input box, form field, edit box, bar, date picker, picker, number",
        "textarea": "textarea, text area, editor",
        "search": "search, search box, searchbox, search field, search bar, search input",
        "checkbox": "checkbox, check box, tickbox, tick box, box",
        "radio": "radio, radio button, radio option",
        "switch": "switch, toggle, toggle switch",
        "dropdown": "dropdown, drop-down, drop down, select, select box, selector, combobox, "
        "combo box, listbox, list box, dropdown menu, dropdown list, select menu",
        "option": "option, choice, menu item, menuitem, menu entry, menu option, entry, result",
        "slider": "slider, range",
        "file": "file input, file field, file picker, upload field, file upload",
        "icon": "icon, icon button",
        "image": "image, picture, photo, logo, avatar, thumbnail, chart",
        "heading": "heading, headline, title, column header, column heading",
        "text": "text, label, word, words, cell, element",
        "row": "row, line, table row, record",
        "item": "item, list item, todo, task",
        "card": "card, tile, product",
        "section": "section, panel, group, fieldset, area, region, pane, column, block, widget",
        "dialog": "dialog, modal, popup, pop-up, dialog box, modal dialog, dialogue, lightbox",
        "form": "form",
        "table": "table, grid",
        "list": "list",
        "menu": "menu",
        "navigation": "navigation, nav, navbar, nav bar, navigation bar, navigation menu",
        "sidebar": "sidebar, side bar, side menu, side panel, drawer",
        "header": "header, top bar, topbar, page header",
        "footer": "footer, page footer",
        "toolbar": "toolbar",
        "main": "main content, main area, content",
        "message": "message, toast, alert, notification, banner",
        "error": "error, error message",
        "spinner": "spinner, loader, loading indicator, progress bar",
        "frame": "iframe, frame",
    }
)
# Nouns with a second sense, tried when the first finds nothing as good.
OTHER_SENSES = {
    ("box",): ("field",),
    ("menu",): ("dropdown",),
    ("list",): ("dropdown",),
    ("item",): ("option",),
    ("entry",): ("item",),
    ("result",): ("item",),
    ("picker",): ("dropdown",),
    ("header",): ("heading",),
    ("column",): ("heading",),
    ("message",): ("text",),
    ("error",): ("text",),
    ("error", "message"): ("text",),
    ("todo",): ("text",),
    ("task",): ("text",),
}

# What people call a control by its looks.
OTHER_NAMES = {"x": ("close",), "cross": ("close",), "hamburger": ("menu", "toggle navigation")}

# Between a noun and its name: "the button labelled Save".
NAMING = tuple(
    _by_phrase(
        {
            "": "labelled, labeled, named, called, titled, saying, marked, that says, which says, "
            "that reads, reading, with the text, with text, with the label, with label, "
            "with the name, with the placeholder, with placeholder, with the title, containing, "
            "that contains, with, for, of, to"
        }
    )
)

RELATIONS = _by_phrase(
    {
        "in": "in, inside, inside of, within, on, of, for, from, at, in the same row as",
        "near": "next to, beside, near, nearest, nearest to, closest to, by, alongside",
        "below": "below, under, underneath, beneath",
        "above": "above, over",
        "left": "left of, to the left of, on the left of",
        "right": "right of, to the right of, on the right of",
        "after": "after, following",
        "before": "before",
    }
)

_COUNTING = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
ORDINALS: dict[tuple[str, ...], int] = {
    **{(word,): number for number, word in enumerate(_COUNTING.split(), 1)},
    ("top",): 1,
    ("last",): -1,
    ("final",): -1,
    ("bottom",): -1,
    ("penultimate",): -2,
    ("second", "last"): -2,
    ("second", "to", "last"): -2,
    ("second-to-last",): -2,
}

COLOURS = {
    **{name: name for name in ("red", "orange", "yellow", "green", "teal", "blue", "purple")},
    **{name: name for name in ("pink", "brown", "black", "white", "grey")},
    "gray": "grey",
    "violet": "purple",
    "cyan": "teal",
    "turquoise": "teal",
    "navy": "blue",
}

# Words that narrow nothing.
FILLERS = frozenset({"only", "open", "visible", "current"})
