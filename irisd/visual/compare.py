"""`iris compare`: two image files."""

import asyncio
import os
from pathlib import Path

from irisd.call import Call
from irisd.settings import known
from irisd.visual.pixels.alignment import align
from irisd.visual.pixels.difference import Difference, compare
from irisd.visual.pixels.drawing import draw_difference
from irisd.visual.pixels.images import Picture, decode, encode_png
from irisd.workspace import Workspace, write_atomically
from irisd_protocol.errors import InvalidValue, StorageError, VisualChange
from irisd_protocol.operations.visual import CompareParams, ImageComparison, Size
from irisd_protocol.shapes import Problem


async def compare_files(call: Call, params: CompareParams) -> ImageComparison:
    workspace = call.files("Comparing images")
    return await asyncio.to_thread(_compare, call, workspace, params)


def _compare(call: Call, workspace: Workspace, params: CompareParams) -> ImageComparison:
    settings = call.settings
    threshold = settings[known.THRESHOLD] if params.threshold is None else params.threshold
    allowed = (
        settings[known.MAX_DIFF_RATIO] if params.max_diff_ratio is None else params.max_diff_ratio
    )
    megapixels = settings[known.IMAGE_MEGAPIXELS]
    inputs = [workspace.existing_file(given) for given in (params.before, params.after)]
    output = None if params.output is None else _destination(workspace, params.output, inputs)
    before, after = (_read(path, megapixels) for path in inputs)
    _check_extent(before, after, megapixels)
    difference = compare(before, after, threshold)
    alignment = align(before, after, difference)
    regions, omitted = alignment.regions()
    if output:
        write_atomically(output, encode_png(draw_difference(before, after, difference, alignment)))
    problem = _problem(before, after, difference) if difference.exceeds(allowed) else None
    return ImageComparison(
        pixel_difference=difference.count,
        similarity=difference.similarity,
        ssim=difference.ssim,
        regions=regions,
        omitted=omitted or None,
        before_size=Size(width=before.shape[1], height=before.shape[0]),
        after_size=Size(width=after.shape[1], height=after.shape[0]),
        diff_path=str(output) if output else None,
        status="error" if problem else "success",
        error=problem,
    )


def _destination(workspace: Workspace, given: str, inputs: list[Path]) -> Path:
    path = workspace.path(given)
    if os.path.exists(path) and any(path.samefile(source) for source in inputs):
        raise InvalidValue(
            f"--output would overwrite {path}, which is being compared.",
            hint="Choose another path, such as diff.png.",
        )
    if path.suffix.lower() != ".png":
        raise InvalidValue(
            f"The difference is drawn as a PNG, and {given!r} does not end in .png.",
            hint="Choose a path such as diff.png.",
        )
    return path


def _read(path: Path, megapixels: int) -> Picture:
    try:
        # No format takes more room than 16-bit RGBA that is not compressed.
        if path.stat().st_size > (megapixels + 1) * 9_000_000:
            raise InvalidValue(
                f"{path} is too large for an image within the limit of {megapixels} megapixels.",
                hint="Use a smaller image, or raise IRIS_MAX_IMAGE_MEGAPIXELS.",
            )
        data = path.read_bytes()
    except OSError as error:
        raise StorageError(
            f"Could not read {path}: {error.strerror}.", hint="Check the file's permissions."
        ) from None
    return decode(data, str(path), megapixels)


def _check_extent(before: Picture, after: Picture, megapixels: int) -> None:
    """A tall image and a wide one can each be small, and still span a huge canvas."""
    height, width = map(max, before.shape[:2], after.shape[:2])
    if width * height > megapixels * 1_000_000:
        raise InvalidValue(
            f"The two images span {width}x{height}, over the limit of {megapixels} megapixels.",
            hint="Compare images of a similar shape, or raise IRIS_MAX_IMAGE_MEGAPIXELS.",
        )


def _problem(before: Picture, after: Picture, difference: Difference) -> Problem:
    if before.shape == after.shape:
        change = VisualChange(
            f"The images differ in {difference.count:,} of {after.size // 4:,} pixels.",
            hint="--output diff.png shows where; --threshold and --max-diff-ratio allow more.",
        )
    else:
        old, new = (f"{picture.shape[1]}x{picture.shape[0]}" for picture in (before, after))
        change = VisualChange(
            f"The images differ in size: {old} and {new}.", hint="--output diff.png shows where."
        )
    return Problem(**change.as_json())
