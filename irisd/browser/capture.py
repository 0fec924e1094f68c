"""Pixels from a tab."""

import asyncio
import base64
import io
from dataclasses import asdict, dataclass

from PIL import Image
from playwright.async_api import Error as PlaywrightError

from irisd.browser.pool import first_line
from irisd.browser.tab import Tab
from irisd_protocol.errors import Unavailable

# Past its largest texture, Chromium repeats or blanks a capture, so a tall one is taken in strips.
_STRIP_PIXELS = 8000


@dataclass(frozen=True)
class Area:
    """In CSS pixels, from the top left of the document."""

    x: int
    y: int
    width: int
    height: int


async def capture(tab: Tab, area: Area | None) -> Image.Image:
    """The viewport, or an area of the document. One pixel is one CSS pixel."""
    if area is None:
        return await _shoot(tab, None)
    whole = await asyncio.to_thread(Image.new, "RGB", (area.width, area.height), "white")
    for top in range(0, area.height, _STRIP_PIXELS):
        strip = Area(area.x, area.y + top, area.width, min(_STRIP_PIXELS, area.height - top))
        await asyncio.to_thread(whole.paste, await _shoot(tab, strip), (0, top))
    return whole


async def capture_png(tab: Tab, area: Area | None, *, is_in_view: bool, is_scaled: bool) -> bytes:
    """The same, as a PNG that was quick to make. A caller that compares it need not decode it."""
    if is_scaled or (area and area.height > _STRIP_PIXELS * 2):
        encoded, image = io.BytesIO(), await capture(tab, area)
        await asyncio.to_thread(image.save, encoded, "PNG", compress_level=1)
        return encoded.getvalue()
    request: dict[str, object] = {"optimizeForSpeed": True}
    if area:
        request |= {"clip": asdict(area) | {"scale": 1}, "captureBeyondViewport": not is_in_view}
    return base64.b64decode((await tab.channel.send("Page.captureScreenshot", request))["data"])


async def _shoot(tab: Tab, area: Area | None) -> Image.Image:
    try:
        png = await tab.page.screenshot(
            clip={"x": area.x, "y": area.y, "width": area.width, "height": area.height}
            if area
            else None,
            full_page=area is not None,
            scale="css",
            caret="initial",  # hiding it would change the page's styles
            timeout=0,
        )
    except PlaywrightError as error:
        raise Unavailable(
            f"The capture failed: {first_line(error)}", hint="Try it again."
        ) from None
    return await asyncio.to_thread(lambda: Image.open(io.BytesIO(png)).convert("RGB"))
