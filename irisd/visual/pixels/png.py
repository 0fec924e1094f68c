"""The PNG container: checking one, and writing one."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GREY, RGB, RGBA = 0, 2, 6
_HEADER = struct.Struct(">IIBBBBB")
_FILTER_UP = 2


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    depth: int
    colour_type: int
    interlaced: bool


def read_header(data: bytes) -> Header:
    if data[12:16] != b"IHDR":
        raise ValueError("no header")
    width, height, depth, colour_type, _, _, interlace = _HEADER.unpack_from(data, 16)
    return Header(width, height, depth, colour_type, bool(interlace))


def checked_chunks(data: bytes) -> set[bytes]:
    """The kinds of chunk. The decoders skip checksums, and would return wrong pixels."""
    kinds: set[bytes] = set()
    view, start = memoryview(data), len(SIGNATURE)
    while b"IEND" not in kinds:
        length, kind = struct.unpack_from(">I4s", data, start)
        end = start + 8 + length
        if struct.unpack_from(">I", data, end)[0] != zlib.crc32(view[start + 4 : end]):
            raise ValueError("wrong checksum")
        kinds.add(kind)
        start = end + 4
    return kinds


def write(pixels: NDArray[np.uint8], level: int) -> bytes:
    """From RGB or RGBA. Text packs best unfiltered, and photographs do not; a sample decides."""
    height, width, channels = pixels.shape
    rows = pixels.reshape(height, -1)
    sample = rows[np.arange(height) % 128 < 8]
    lines = min(
        (_unfiltered, _filtered_up), key=lambda way: len(zlib.compress(way(sample).data, level))
    )(rows)
    header = _HEADER.pack(width, height, 8, RGB if channels == 3 else RGBA, 0, 0, 0)
    body = zlib.compress(lines.data, level)
    return SIGNATURE + chunk(b"IHDR", header) + chunk(b"IDAT", body) + chunk(b"IEND", b"")


def chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def _unfiltered(rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.pad(rows, ((0, 0), (1, 0)))


def _filtered_up(rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    lines = _unfiltered(rows)
    lines[:, 0] = _FILTER_UP
    lines[1:, 1:] -= rows[:-1]
    return lines
