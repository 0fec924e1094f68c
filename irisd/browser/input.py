"""Real mouse and keyboard input."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import FileChooser

from irisd.browser.pool import first_line
from irisd.browser.tab import Tab
from irisd.browser.window import Window
from irisd.browser.world import Gone
from irisd_protocol.errors import ActionFailed, InvalidValue

Point = tuple[float, float]

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_CHOOSER_SECONDS = 2


async def move(tab: Tab, point: Point) -> None:
    await tab.channel.send("Input.dispatchMouseEvent", _mouse("mouseMoved", point))


async def click(
    tab: Tab, point: Point, button: str = "left", count: int = 1, modifiers: Sequence[str] = ()
) -> None:
    """The events are sent together, as a move that is waited for takes a whole frame."""
    held = {"modifiers": sum(_MODIFIER_BITS[name] for name in set(modifiers))}
    events = [_mouse("mouseMoved", point) | held]
    for number in range(1, count + 1):
        press = held | {"button": button, "clickCount": number}
        events.append(
            _mouse("mousePressed", point) | press | {"buttons": _BUTTON_BITS[button], "force": 0.5}
        )
        events.append(_mouse("mouseReleased", point) | press)
    await asyncio.gather(*(tab.channel.send("Input.dispatchMouseEvent", event) for event in events))


async def insert_text(tab: Tab, text: str) -> None:
    """Enter text in one go, between key events as an input method does, for keyup listeners."""
    key = {"key": "Unidentified", "windowsVirtualKeyCode": 229}
    await asyncio.gather(
        tab.channel.send("Input.dispatchKeyEvent", key | {"type": "rawKeyDown"}),
        tab.channel.send("Input.insertText", {"text": text}),
        tab.channel.send("Input.dispatchKeyEvent", key | {"type": "keyUp"}),
    )


async def type_keys(tab: Tab, text: str) -> None:
    async with _as_gone():
        await tab.page.keyboard.type(text)


async def press(tab: Tab, chord: str) -> None:
    try:
        async with _as_gone():
            await tab.page.keyboard.press(chord)
    except Gone as error:
        if "Unknown key" not in str(error):
            raise
        raise InvalidValue(f"{chord!r} is not a key.", hint="Try Enter, Tab or Ctrl+K.") from None


@contextlib.asynccontextmanager
async def dragging(tab: Tab, start: Point) -> AsyncIterator[None]:
    """Playwright's mouse, because it also carries HTML drag and drop."""
    mouse = tab.page.mouse
    async with _as_gone():
        await mouse.move(*start)
        await mouse.down()
        try:
            # Libraries take the first few pixels as the start of a drag.
            await mouse.move(start[0] + 6, start[1] + 6, steps=2)
            yield
        except ActionFailed:
            await tab.page.keyboard.press("Escape")
            await mouse.up()
            raise
        await mouse.up()


async def drag_to(tab: Tab, point: Point) -> None:
    async with _as_gone():
        await tab.page.mouse.move(*point, steps=6)
        await tab.page.mouse.move(*point)


@contextlib.asynccontextmanager
async def choosing_files(window: Window, files: Sequence[Path]) -> AsyncIterator[None]:
    """Give the files to the chooser that the body opens."""
    page = window.current.page
    choosers: asyncio.Queue[FileChooser] = asyncio.Queue()

    def on_chooser(chooser: FileChooser) -> None:
        choosers.put_nowait(chooser)

    page.on("filechooser", on_chooser)
    window.expects_file_chooser = True
    try:
        yield
        try:
            chooser = await asyncio.wait_for(choosers.get(), _CHOOSER_SECONDS)
        except TimeoutError:
            raise ActionFailed(
                "It is not a file input, and clicking it opened no file chooser.",
                hint="Look for a `file` line in: iris snapshot",
            ) from None
        if len(files) > 1 and not chooser.is_multiple():
            raise ActionFailed("That input takes only one file.", hint="Give it one.")
        async with _as_gone():
            await chooser.set_files(files)
    finally:
        window.expects_file_chooser = False
        page.remove_listener("filechooser", on_chooser)


def _mouse(kind: str, point: Point) -> dict[str, object]:
    return {"type": kind, "x": point[0], "y": point[1]}


@contextlib.asynccontextmanager
async def _as_gone() -> AsyncIterator[None]:
    try:
        yield
    except PlaywrightError as error:
        raise Gone(first_line(error)) from None
