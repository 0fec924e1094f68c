"""Image files to pictures, and pictures to PNG."""

import io
import struct
from collections.abc import Callable

import cv2
import numpy as np
import pyspng  # type: ignore[import-untyped]
from numpy.typing import NDArray
from PIL import Image, ImageOps
from PIL.GifImagePlugin import GifImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.WebPImagePlugin import WebPImageFile

from irisd.visual.pixels import png
from irisd_protocol.errors import InvalidValue

# Height x width x RGBA, contiguous.
Picture = NDArray[np.uint8]
Mask = NDArray[np.bool_]

# The least packed pixel that is opaque.
OPAQUE = 0xFF000000

_LFS_POINTER = b"version https://git-lfs."
# What the decoders raise for bad data.
_DAMAGE = (
    OSError,
    EOFError,
    SyntaxError,
    ValueError,
    IndexError,
    RuntimeError,
    struct.error,
    Image.DecompressionBombError,
)


def decode(data: bytes, name: str, megapixels: int) -> Picture:
    """An animation gives its first frame. Colour profiles are not applied."""
    try:
        if data.startswith(png.SIGNATURE):
            return _decode_png(data, name, megapixels)
        image = _reader(data, name)(io.BytesIO(data))
        _check_size(image.width, image.height, name, megapixels)
        ImageOps.exif_transpose(image, in_place=True)
        return np.array(image.convert("RGBA"))
    except _DAMAGE:
        raise InvalidValue(
            f"{name} is damaged or cut short, and cannot be read as an image.",
            hint="Restore the file, or make it again.",
        ) from None


def encode_png(picture: Picture, *, compact: bool = False) -> bytes:
    if is_opaque(picture):
        picture = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB), np.uint8)
    return png.write(picture, level=6 if compact else 1)


def packed(picture: Picture) -> NDArray[np.uint32]:
    """The same memory, with one number for each pixel."""
    return picture.view(np.uint32)[..., 0]


def is_opaque(picture: Picture) -> bool:
    return bool(packed(picture).min() >= OPAQUE)


def on_white(picture: Picture) -> Picture:
    if is_opaque(picture):
        return picture
    ink = (255 - picture).astype(np.uint16) * picture[..., 3:]
    flattened: Picture = (255 - (ink + 127) // 255).astype(np.uint8)
    flattened[..., 3] = 255
    return flattened


def grey(picture: Picture) -> NDArray[np.uint8]:
    return np.asarray(cv2.cvtColor(on_white(picture), cv2.COLOR_RGBA2GRAY), np.uint8)


def _reader(data: bytes, name: str) -> Callable[[io.BytesIO], Image.Image]:
    """Chosen here because `Image.open` tries dozens of formats, and has a size limit of its own."""
    if data.startswith(b"\xff\xd8\xff"):
        return JpegImageFile
    if data.startswith(b"GIF8"):
        return GifImageFile
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return WebPImageFile
    if not data:
        raise InvalidValue(f"{name} is empty.", hint="Restore the file, or make it again.")
    if data.startswith(_LFS_POINTER):
        raise InvalidValue(
            f"{name} is a Git LFS pointer, not an image.", hint="Fetch it with: git lfs pull"
        )
    raise InvalidValue(
        f"{name} is not a PNG, JPEG, WebP or GIF image.", hint="Convert it to one of these."
    )


def _check_size(width: int, height: int, name: str, megapixels: int) -> None:
    if width * height > megapixels * 1_000_000:
        raise InvalidValue(
            f"{name} is {width}x{height}, over the limit of {megapixels} megapixels.",
            hint="Use a smaller image, or raise IRIS_MAX_IMAGE_MEGAPIXELS.",
        )


def _decode_png(data: bytes, name: str, megapixels: int) -> Picture:
    header = png.read_header(data)
    _check_size(header.width, header.height, name, megapixels)
    has_colour_key = b"tRNS" in png.checked_chunks(data)
    is_plain = header.depth == 8 and not header.interlaced and not has_colour_key
    if is_plain and header.colour_type == png.RGB:
        # Faster than having the decoder add the alpha.
        return np.asarray(cv2.cvtColor(pyspng.load(data), cv2.COLOR_RGB2RGBA), np.uint8)
    if is_plain and header.colour_type == png.RGBA:
        return np.asarray(pyspng.load(data), np.uint8)
    image = PngImageFile(io.BytesIO(data))
    if header.colour_type == png.GREY and header.depth > 1:
        return _from_grey(image, header.depth)
    if header.colour_type == png.RGB and header.depth == 16 and has_colour_key:
        return _from_deep_colour(data)
    return np.array(image.convert("RGBA"))


def _from_grey(image: Image.Image, depth: int) -> Picture:
    """Pillow would clip 16 bits to white, and does not scale a transparent shade."""
    shades = np.asarray(image)
    picture = np.full((*shades.shape, 4), 255, np.uint8)
    picture[..., :3] = (shades >> 8 if depth == 16 else shades)[..., None]
    if (key := image.info.get("transparency")) is not None:
        picture[shades == key * max(1, 255 // (2**depth - 1)), 3] = 0
    return picture


def _from_deep_colour(data: bytes) -> Picture:
    """Pillow drops the low bytes before it looks for the transparent colour."""
    deep = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if deep is None:
        raise ValueError("bad pixel data")
    return (np.asarray(cv2.cvtColor(deep, cv2.COLOR_BGRA2RGBA), np.uint16) >> 8).astype(np.uint8)
