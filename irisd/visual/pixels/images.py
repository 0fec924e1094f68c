"""Image files to pictures, and pictures to PNG."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import (
    GifImagePlugin,
    Image,
    JpegImagePlugin,
    PngImagePlugin,
    WebPImagePlugin,
)

from irisd_protocol.errors import InvalidValue

Picture = NDArray[np.uint8]
"""Height x width x RGBA, contiguous."""
Mask = NDArray[np.bool_]

_PNG = b"\x89PNG\r\n\x1a\n"
_READERS = {
    _PNG: PngImagePlugin.PngImageFile,
    b"\xff\xd8\xff": JpegImagePlugin.JpegImageFile,
    b"GIF8": GifImagePlugin.GifImageFile,
    b"RIFF": WebPImagePlugin.WebPImageFile,
}


def decode(data: bytes, name: str, megapixels: int) -> Picture:
    reader = next((kind for magic, kind in _READERS.items() if data.startswith(magic)), None)
    if reader is None:
        raise InvalidValue(f"{name} is not an image.", hint="Use a PNG, JPEG, WebP or GIF file.")
    try:
        image = reader(io.BytesIO(data))
        if image.width * image.height > megapixels * 1e6:
            raise InvalidValue(f"{name} is too large.", hint="Raise IRIS_MAX_IMAGE_MEGAPIXELS.")
        return np.array(image.convert("RGBA"))
    except (OSError, SyntaxError, ValueError):
        raise InvalidValue(f"{name} is damaged.", hint="Save it again.") from None


def encode_png(picture: Picture, *, compact: bool = False) -> bytes:
    file = io.BytesIO()
    opaque = bool((picture[..., 3] == 255).all())
    Image.fromarray(picture[..., :3] if opaque else picture).save(
        file, "PNG", compress_level=6 if compact else 1
    )
    return file.getvalue()


def packed(picture: Picture) -> NDArray[np.uint32]:
    """The same memory, with one number for each pixel."""
    return picture.view(np.uint32)[..., 0]


def is_opaque(picture: Picture) -> bool:
    return bool(packed(picture).min() >= 0xFF000000)


def on_white(picture: Picture) -> Picture:
    if is_opaque(picture):
        return picture
    ink = (255 - picture).astype(np.uint16) * picture[..., 3:]
    flattened = (255 - (ink + 127) // 255).astype(np.uint8)
    flattened[..., 3] = 255
    return flattened
