"""Proving that a browser works, by running a page in it."""

from irisd.browser.pool import BrowserPool, Launch, first_line
from irisd_protocol.errors import NoBrowser

# The scripts that run in pages use Set.prototype.difference.
OLDEST_CHROMIUM = 122


async def try_browser(launch: Launch) -> str:
    """Returns the browser's version."""
    pool = BrowserPool()
    try:
        browser = await pool.acquire(launch)
        try:
            await (await browser.new_page()).set_content("<p>IRIS</p>")
        except Exception as error:
            raise NoBrowser(
                f"{launch.executable} starts, but cannot open a page: {first_line(error)}",
                hint="In a container, give it more shared memory (--shm-size=1g).",
            ) from None
        if int(browser.version.partition(".")[0]) < OLDEST_CHROMIUM:
            raise NoBrowser(
                f"{launch.executable} is version {browser.version}, and IRIS needs "
                f"{OLDEST_CHROMIUM} or newer.",
                hint="Update it, or run: iris setup",
            )
        return browser.version
    finally:
        await pool.close()
