"""The CSS properties that a page state holds, and what kind of thing each does."""

import re
from functools import cache

SIDES = ("top", "right", "bottom", "left")


def _group(**usual: str | None) -> dict[str, str | None]:
    return {name.replace("_", "-"): value for name, value in usual.items()}


# Each with the value that a state leaves out. One with None is always there if its group is,
# and is compared only where both states have it. `looks.js` says where each group is read.
GROUPS: dict[str, dict[str, str | None]] = {
    "always": _group(
        display=None,
        position="static",
        visibility="visible",
        opacity="1",
        background_color="rgba(0, 0, 0, 0)",
        background_image="none",
        box_shadow="none",
        filter="none",
        clip_path="none",
    ),
    "margin": {f"margin-{side}": "0px" for side in SIDES},
    "padding": {f"padding-{side}": "0px" for side in SIDES},
    **{
        f"border-{side}": {
            f"border-{side}-width": "0px",
            f"border-{side}-style": None,
            f"border-{side}-color": None,
        }
        for side in SIDES
    },
    "box": _group(
        width="auto",
        height="auto",
        min_width=None,
        min_height=None,
        max_width="none",
        max_height="none",
        box_sizing="content-box",
        overflow_x="visible",
        overflow_y="visible",
        float="none",
        transform="none",
        translate="none",
        rotate="none",
        scale="none",
        text_align="start",
        text_overflow="clip",
        _webkit_line_clamp="none",
        mask_image="none",
    ),
    "positioned": {**dict.fromkeys(SIDES, "auto"), "clip": "auto", "backdrop-filter": "none"},
    "stacked": _group(z_index="auto"),
    "inline": _group(vertical_align="baseline"),
    "container": _group(
        flex_direction="row",
        flex_wrap="nowrap",
        justify_content="normal",
        align_items="normal",
        align_content="normal",
        row_gap="normal",
        column_gap="normal",
    ),
    "grid": _group(
        grid_template_columns="none",
        grid_template_rows="none",
        grid_auto_flow="row",
        justify_items="normal",
    ),
    "item": _group(flex_grow="0", flex_shrink="1", flex_basis="auto", align_self="auto", order="0"),
    "gridItem": _group(grid_column="auto", grid_row="auto", justify_self="auto"),
    "table": _group(border_collapse="separate", border_spacing=None, table_layout="auto"),
    "list": _group(list_style_type=None, list_style_position="outside"),
    "background": _group(background_size=None, background_position=None, background_repeat=None),
    "outline": _group(
        outline_style="none", outline_width=None, outline_color=None, outline_offset="0px"
    ),
    "replaced": _group(object_fit="fill", object_position="50% 50%", aspect_ratio="auto"),
    "svg": _group(fill=None, stroke=None, color=None),
    "control": _group(accent_color="auto", appearance=None),
    "text": _group(
        color=None,
        direction="ltr",
        font_family=None,
        font_size=None,
        font_weight=None,
        font_style="normal",
        line_height=None,
        letter_spacing="normal",
        word_spacing="0px",
        text_transform="none",
        text_indent="0px",
        text_shadow="none",
        white_space="normal",
    ),
    "decoration": _group(
        text_decoration_line="none", text_decoration_color=None, text_decoration_style=None
    ),
    "corners": _group(border_radius=None),
}
USUAL = {name: value for group in GROUPS.values() for name, value in group.items()}

_PAINT = re.compile(
    r"color$|^(background|outline|text-decoration|mask|object-|list-style-type|fill|stroke)"
    r"|shadow$|filter$|radius$|^(opacity|visibility|z-index|clip|clip-path|appearance)$"
    r"|^border.*-style$|^(overflow|text-overflow)"
)
# These change how letters look, and may or may not move anything.
_LETTERING = re.compile(r"^font|^text-transform$|^(rotate|scale|transform)$")
_INHERITED = re.compile(
    r"^(color|font|line-height|letter-spacing|word-|text-(align|transform|indent|shadow|wrap)"
    r"|white-space|visibility|list-style|border-(collapse|spacing)|fill|stroke|accent-color"
    r"|direction|hyphens|overflow-wrap|writing-mode|tab-size|--)"
)
_SHORTHANDS = {
    "inset": r"top|right|bottom|left",
    "gap": r"(row|column)-gap",
    "font": r"font-.*|line-height",
    "flex": r"flex-(grow|shrink|basis)",
    "flex-flow": r"flex-(direction|wrap)",
    "place-items": r"(align|justify)-items",
    "place-content": r"(align|justify)-content",
    "place-self": r"(align|justify)-self",
    "grid-area": r"grid-(row|column)",
    "border": r"border-(top|right|bottom|left)-.*",
    "border-color": r"border-\w+-color",
    "border-width": r"border-\w+-(width|style|color)",
    "border-style": r"border-\w+-(style|width|color)",
    "inline-size": r"width",
    "block-size": r"height",
    "line-clamp": r"-webkit-line-clamp",
    "text-wrap": r"white-space",
    "all": r".*",
}
_LOGICAL = {"inline": "(left|right)", "block": "(top|bottom)"}


def is_paint(name: str) -> bool:
    """Whether it can show without moving anything."""
    return _PAINT.search(name) is not None


def is_lettering(name: str) -> bool:
    return _LETTERING.search(name) is not None


def is_inherited(name: str) -> bool:
    return _INHERITED.match(name) is not None


@cache
def sets(declared: str, name: str) -> bool:
    """Whether a declaration, perhaps a shorthand or a logical one, sets this property."""
    if declared == name:
        return True
    declared = re.sub(r"^-(webkit|moz|ms)-|^grid-(?=.*gap$)", "", declared)
    if declared in _SHORTHANDS:
        return re.fullmatch(_SHORTHANDS[declared], name) is not None
    if declared.endswith("radius"):
        return name == "border-radius"
    if size := re.fullmatch(r"(min|max)-(inline|block)-size", declared):
        return name == f"{size[1]}-{'width' if size[2] == 'inline' else 'height'}"
    if logical := re.fullmatch(r"(\w+)-(inline|block)(?:-start|-end)?(-\w+)?", declared):
        family = "" if logical[1] == "inset" else f"{logical[1]}-"
        pattern = f"{family}{_LOGICAL[logical[2]]}{logical[3] or '(-.*)?'}"
        return re.fullmatch(pattern, name) is not None
    # With no style, a border has no width.
    is_border_style = declared.endswith("-style") and name == declared[:-5] + "width"
    is_part = declared.startswith(f"{name}-") and name.startswith(("grid-", "background-pos"))
    return declared == name or name.startswith(f"{declared}-") or is_border_style or is_part
