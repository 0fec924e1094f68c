import json

import pytest
from PIL import Image

from irisd.visual.pixels import drawing


@pytest.fixture
def pair(project):
    """a.png is white. b.png has a black box of 200 pixels, and a pale one of 100."""
    image = Image.new("RGB", (100, 100), "white")
    image.save(project / "a.png")
    image.paste("black", (10, 20, 30, 30))
    image.paste((250, 250, 250), (60, 60, 70, 70))
    image.save(project / "b.png")
    return "a.png", "b.png"


def test_the_same_pixels_in_another_format_pass(iris, project, pair):
    Image.open(project / "b.png").save(project / "b.webp", lossless=True)
    result = iris("compare", "b.png", "b.webp")
    assert (result.pixelDifference, result.similarity, result.ssim, result.regions) == (0, 1, 1, [])


def test_a_difference_exits_5_and_says_where(iris, pair):
    result = iris.fails("visual_change", "compare", *pair, exits=5)
    assert (result.pixelDifference, result.similarity) == (200, 0.98)
    assert 0.8 < result.ssim < 1
    box = {"x": 10, "y": 20, "width": 20, "height": 10}
    assert result.regions == [box | {"pixels": 200, "kind": "changed"}]
    done = iris.text("compare", *pair)
    assert (done.returncode, "changed: 20x10 at 10,20" in done.stdout) == (5, True)


def test_the_tolerances_come_from_flags_or_else_settings(iris, project, pair):
    assert iris("compare", *pair, "--max-diff-ratio", "0.02").pixelDifference == 200
    iris("compare", *pair, "--max-diff-ratio", "0.019", exits=5)
    config = project / "settings.json"
    config.write_text(json.dumps({"visual": {"threshold": 0.01, "maxDiffRatio": 0.5}}))
    configured = iris.having(IRIS_CONFIG_PATH=config)
    assert configured("compare", *pair).pixelDifference == 300
    assert configured("compare", *pair, "--threshold", "1").pixelDifference == 0
    configured("compare", *pair, "--max-diff-ratio", "0", exits=5)


def test_unequal_sizes_always_differ(iris, project, pair):
    Image.new("RGB", (100, 110), "white").save(project / "tall.png")
    result = iris("compare", "a.png", "tall.png", "--max-diff-ratio", "1", exits=5)
    assert "100x100 and 100x110" in result.error.message
    assert (result.pixelDifference, result.afterSize.height) == (1000, 110)
    assert [(r.kind, r.y, r.height) for r in result.regions] == [("added", 100, 10)]


def test_the_difference_is_drawn_on_request(iris, project, pair):
    result = iris("compare", *pair, "--output", "out/diff.png", exits=5)
    assert result.diffPath == str(project / "out" / "diff.png")
    drawn = Image.open(result.diffPath)
    assert (drawn.size, drawn.getpixel((15, 25))) == ((100, 100), drawing.CHANGED[:3])


@pytest.mark.parametrize("output", ["a.png", "./b.png", "here/b.png", "diff.jpg"])
def test_the_drawing_is_a_png_and_never_replaces_an_input(iris, project, pair, output):
    (project / "here").symlink_to(project)
    kept = [(project / name).read_bytes() for name in pair]
    iris.fails("invalid_value", "compare", *pair, "--output", output)
    assert [(project / name).read_bytes() for name in pair] == kept


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "There is no file"),
        (b"", "is empty"),
        (b"<html>404</html>", "is not a PNG, JPEG, WebP or GIF"),
        (b"\x89PNG\r\n\x1a\n\0\0", "damaged or cut short"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"),
    ],
)
def test_a_bad_file_is_named(iris, project, pair, content, said):
    if content is not None:
        (project / "bad.png").write_bytes(content)
    error = iris.fails("invalid_value", "compare", "a.png", "bad.png").error
    assert said in error.message and "bad.png" in error.message and error.hint


@pytest.mark.parametrize("sizes", [[(9, 9), (1001, 1000)], [(2000, 1), (1, 2000)]])
def test_the_size_limit_is_named(alone, project, sizes):
    for name, size in zip("ab", sizes, strict=True):
        Image.new("L", size).save(project / f"{name}.png")
    limited = alone.having(IRIS_MAX_IMAGE_MEGAPIXELS=1)
    error = limited.fails("invalid_value", "compare", "a.png", "b.png").error
    assert "IRIS_MAX_IMAGE_MEGAPIXELS" in error.hint
