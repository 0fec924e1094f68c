import hashlib
import io
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from irisd.visual.pixels import drawing, metric, png
from irisd.visual.pixels.alignment import align
from irisd.visual.pixels.difference import compare
from irisd.visual.pixels.images import decode, encode_png
from irisd.visual.pixels.regions import find_regions
from irisd_protocol.errors import InvalidValue

PAIRS = Path(__file__).parents[3] / "shared" / "data" / "image-pairs"
BLACK, WHITE, GREY = (0, 0, 0, 255), (255, 255, 255, 255), (128, 128, 128, 255)


def filled(height, width, colour=WHITE):
    return np.full((height, width, 4), colour, np.uint8)


def noise(height, width, seed=0):
    picture = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    picture[..., 3] = 255
    return picture


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def handmade(width, height, depth, colour_type, lines, interlace=0, **chunks):
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlace)
    body = zlib.compress(b"".join(b"\0" + bytes.fromhex(line) for line in lines))
    parts = {"IHDR": header} | {kind: bytes.fromhex(text) for kind, text in chunks.items()}
    parts |= {"IDAT": body, "IEND": b""}
    return png.SIGNATURE + b"".join(png.chunk(kind.encode(), data) for kind, data in parts.items())


def read(data):
    picture = decode(data, "it.png", 100)
    assert (picture.dtype, picture.shape[2], picture.flags.c_contiguous) == (np.uint8, 4, True)
    return picture


@pytest.mark.parametrize(
    ("depth", "colour_type", "line", "chunks", "expected"),
    [
        (1, 0, "40", {}, "000000ff ffffffff"),
        (1, 0, "40", {"tRNS": "0001"}, "000000ff ffffff00"),
        (2, 0, "60", {"tRNS": "0001"}, "55555500 aaaaaaff"),
        (4, 0, "3c", {"tRNS": "000c"}, "333333ff cccccc00"),
        (8, 0, "1080", {}, "101010ff 808080ff"),
        (16, 0, "10108080", {}, "101010ff 808080ff"),
        (16, 0, "10101011", {"tRNS": "1011"}, "101010ff 10101000"),
        (8, 4, "10208090", {}, "10101020 80808090"),
        (16, 4, "1010202080809090", {}, "10101020 80808090"),
        (8, 2, "010203040506", {}, "010203ff 040506ff"),
        (8, 2, "010203040506", {"tRNS": "000400050006"}, "010203ff 04050600"),
        (16, 2, "101020203030404050506060", {}, "102030ff 405060ff"),
        (16, 2, "101020203030101020203031", {"tRNS": "101020203031"}, "102030ff 10203000"),
        (8, 6, "0102030405060708", {}, "01020304 05060708"),
        (16, 6, "10102020303040405050606070708080", {}, "10203040 50607080"),
        (2, 3, "10", {"PLTE": "010203040506", "tRNS": "80"}, "01020380 040506ff"),
        (8, 3, "0100", {"PLTE": "010203040506"}, "040506ff 010203ff"),
    ],
)
def test_every_kind_of_png_is_read(depth, colour_type, line, chunks, expected):
    picture = read(handmade(2, 1, depth, colour_type, [line], **chunks))
    assert picture.tobytes().hex(" ", 4) == expected


def test_an_interlaced_png_is_read():
    picture = read(handmade(2, 2, 8, 2, ["010101", "020202", "030303040404"], interlace=1))
    assert picture[..., 0].tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("JPEG", "RGB"), ("JPEG", "CMYK"), ("WEBP", "RGB"), ("GIF", "RGB")],
)
def test_other_formats_are_read(kind, mode):
    picture = read(saved(Image.new("RGB", (24, 16), (200, 40, 90)).convert(mode), kind))
    assert np.abs(picture - filled(16, 24, (200, 40, 90, 255)).astype(int)).max() <= 8


def test_a_photograph_is_turned_upright():
    lying = Image.new("L", (32, 16), 255)
    lying.paste(0, (0, 0, 16, 16))
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = read(saved(lying, "JPEG", exif=exif))
    assert (picture.shape[:2], picture[4, 8, 0], picture[28, 8, 0]) == ((32, 16), 0, 255)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF"])
def test_a_file_that_is_cut_short_is_refused(kind):
    data = saved(Image.fromarray(noise(40, 40)[..., :3]), kind)
    for length in (13, 30, len(data) // 2, len(data) - 40):
        with pytest.raises(InvalidValue, match=r"it\.png is damaged"):
            read(data[:length])


def test_no_flipped_bit_in_a_png_goes_unnoticed():
    data = encode_png(noise(6, 6))
    for place in range(len(data)):
        with pytest.raises(InvalidValue):
            read(data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :])


def test_the_size_is_refused_before_any_pixels_are_read():
    with pytest.raises(InvalidValue, match="60000x60000") as refusal:
        read(handmade(60_000, 60_000, 8, 2, []))
    assert "IRIS_MAX_IMAGE_MEGAPIXELS" in refusal.value.hint
    with pytest.raises(InvalidValue, match="1001x1000"):
        decode(saved(Image.new("L", (1001, 1000)), "JPEG"), "it.jpg", 1)


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize(("alpha", "mode"), [(255, "RGB"), (254, "RGBA")])
def test_a_written_png_holds_the_same_pixels(compact, alpha, mode):
    ramp = noise(1, 60) + np.arange(50, dtype=np.uint8)[:, None, None] * np.uint8([1, 1, 1, 0])
    for picture in (page(range(5)), ramp, noise(1, 1)):
        picture[0, 0, 3] = alpha
        data = encode_png(picture, compact=compact)
        image = Image.open(io.BytesIO(data))
        assert image.mode == mode
        assert np.array_equal(image.convert("RGBA"), picture)
        assert np.array_equal(read(data), picture)


@pytest.mark.skipif(not PAIRS.exists(), reason="pixelmatch's image pairs are not beside the repo")
def test_counts_equal_those_of_pixelmatch():
    for pair in json.loads((PAIRS / "expected.json").read_text()):
        before, after = (read((PAIRS / pair[side]).read_bytes()) for side in "ab")
        assert compare(before, after, pair["threshold"]).count == pair["differingPixels"], pair


def speckled(seed, translucent):
    """Blocks of five colours with stray pixels: rich in edges, and in ties between neighbours."""
    values = np.frombuffer(hashlib.shake_128(bytes([seed])).digest(8000), np.uint8)
    palette = values[:20].reshape(5, 4).copy()
    palette[:, 3] = palette[:, 3] if translucent else 255
    blocks = (values[20:120].reshape(10, 10) % 5).repeat(4, 0).repeat(4, 1)
    strays = values[120:3320].reshape(2, 40, 40)
    return [palette[np.where(stray < 50, stray % 5, blocks)] for stray in strays]


@pytest.mark.parametrize("strip_pixels", [1, 1 << 17])
@pytest.mark.parametrize(
    ("translucent", "threshold", "by_pixelmatch"),
    [
        (False, 0, [353, 308, 357, 359]),
        (False, 0.1, [353, 308, 338, 359]),
        (False, 0.4, [184, 0, 309, 111]),
        (True, 0, [359, 310, 356, 350]),
        (True, 0.1, [343, 231, 296, 162]),
        (True, 0.4, [0, 28, 0, 0]),
    ],
)
def test_generated_pictures_count_as_in_pixelmatch(
    monkeypatch, strip_pixels, translucent, threshold, by_pixelmatch
):
    monkeypatch.setattr(metric, "_STRIP_PIXELS", strip_pixels)
    counts = [compare(*speckled(seed, translucent), threshold).count for seed in range(4)]
    assert counts == by_pixelmatch


def test_a_smoothed_edge_is_touched_but_not_counted():
    before = filled(9, 9)
    before[:, :4] = BLACK
    after = before.copy()
    after[:, 4], after[2, 7] = GREY, GREY
    difference = compare(before, after, 0.1)
    assert np.argwhere(difference.counted).tolist() == [[2, 7]]
    assert (difference.count, difference.touched.sum()) == (1, 10)


def test_colour_under_full_transparency_does_not_count():
    assert compare(filled(1, 1, (9, 9, 9, 0)), filled(1, 1, (200, 0, 0, 0)), 0).count == 0
    assert compare(filled(1, 1, (255, 255, 255, 0)), filled(1, 1), 0.1).count == 1


def test_pixels_that_only_one_picture_has_all_count():
    difference = compare(filled(2, 3), filled(3, 2), 1)
    assert difference.counted.tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]
    assert np.array_equal(difference.touched, difference.counted)
    assert (difference.count, difference.similarity, difference.ssim) == (4, 0.5, 0.5)
    assert difference.exceeds(1)


@pytest.mark.parametrize("strip_pixels", [1, 1 << 17])
@pytest.mark.parametrize("seed", range(8))
def test_ssim_equals_the_score_of_the_whole_picture(monkeypatch, strip_pixels, seed):
    monkeypatch.setattr(metric, "_STRIP_PIXELS", strip_pixels)
    before = noise(70, 60) // np.uint8([8, 8, 8, 1])
    after = before.copy()
    for y, x in [(0, 0), (69, 59), *np.random.default_rng(seed).integers(0, 60, (3 * seed, 2))]:
        after[y, x] = WHITE
    bell = np.exp(-(np.arange(-5, 6) ** 2) / 4.5)
    weights = np.outer(bell, bell) / bell.sum() ** 2

    def mean(plane):
        return (np.lib.stride_tricks.sliding_window_view(plane, (11, 11)) * weights).sum((2, 3))

    x, y = (picture[..., :3] @ [0.299, 0.587, 0.114] for picture in (before, after))
    mx, my = mean(x), mean(y)
    light = (2 * mx * my + 6.5025) / (mx**2 + my**2 + 6.5025)
    spread = mean(x * x) - mx**2 + mean(y * y) - my**2
    expected = (light * (2 * (mean(x * y) - mx * my) + 58.5225) / (spread + 58.5225)).mean()
    assert compare(before, after, 0.1).ssim == pytest.approx(expected, abs=1e-9)
    assert compare(before, before, 0.1).ssim == 1


def test_nearby_pixels_make_one_region_and_the_largest_come_first():
    mask = np.zeros((100, 200), bool)
    mask[3, 5] = mask[50:60, 101:110] = mask[52:63, 115:120] = mask[98:, 197:] = True
    regions, omitted = find_regions(mask, most=2)
    boxes = [(r.x, r.y, r.width, r.height, r.pixels) for r in regions]
    assert (boxes, omitted) == ([(101, 50, 19, 13, 145), (197, 98, 3, 2, 6)], 1)
    assert find_regions(np.zeros((5, 5), bool)) == ([], 0)


def line(seed, width=400):
    """30 rows: something like a line of text, with space above and below."""
    strip = filled(30, width)
    ink = np.random.default_rng(seed).random((6, (width - 40) // 3)) < 0.4
    ink = ink.repeat(2, 0).repeat(3, 1)
    strip[9:21, 20 : 20 + ink.shape[1]][ink] = BLACK
    return strip


def page(seeds, width=400):
    return np.vstack([line(seed, width) for seed in seeds])


def with_sidebar(content):
    """Its gradient stretches with the page, and its menu stays put."""
    sidebar = filled(len(content), 101, (40, 60, 0, 255))
    sidebar[..., 2] = np.linspace(200, 170, len(content))[:, None]
    sidebar[:180][page(range(900, 906), 101)[..., 0] == 0] = WHITE
    return np.hstack([sidebar, content])


def regions_of(before, after):
    return align(before, after, compare(before, after, 0.1)).regions()[0]


def story(before, after):
    """From the top down: each move's distance, and the height of everything else."""
    regions = sorted(regions_of(before, after), key=lambda r: (r.y, r.kind == "moved"))
    return [(region.kind, region.dy or region.height) for region in regions]


def test_a_banner_beside_a_fixed_sidebar_is_one_addition_and_one_move():
    before, after = with_sidebar(page(range(12))), with_sidebar(page([0, 1, 77, *range(2, 12)]))
    assert story(before, after) == [("added", 30), ("moved", 30)]
    assert {(region.x, region.width) for region in regions_of(before, after)} == {(101, 400)}


def test_rows_pushed_out_of_the_viewport_are_part_of_the_move():
    assert story(page(range(9)), page([0, 77, *range(1, 8)])) == [("added", 30), ("moved", 30)]


def test_several_shifts_among_repeated_rows_are_told_apart():
    before, after = page([0, 1, 2, 5, 5, 5, 3, 4, 6]), page([0, 2, 5, 5, 5, 3, 77, 78, 4, 6])
    assert story(before, after) == [("removed", 30), ("moved", -30), ("added", 60), ("moved", 30)]


def test_one_column_of_three_moves_alone():
    before = np.hstack([page(range(start, start + 10)) for start in (0, 10, 20)])
    after = before.copy()
    after[:, 400:800] = page([10, 77, *range(11, 19)])
    assert story(before, after) == [("added", 30), ("moved", 30)]
    assert all(380 <= r.x <= 420 and 780 <= r.x + r.width <= 820 for r in regions_of(before, after))


def test_a_shift_by_a_fraction_of_a_pixel_is_one_move():
    lines = [np.vstack([line(seed), filled(1, 400)]) for seed in range(40)]
    rounded = [np.roll(strip, seed % 2, axis=0) for seed, strip in enumerate(lines)]
    told = story(np.vstack(lines), np.vstack([line(77), *rounded]))
    assert [kind for kind, _ in told] == ["added", "moved"]


def test_a_thin_rule_inside_moved_content_is_not_taken_for_rounding():
    after = np.vstack([page([77, 0, 1, 2]), filled(1, 400, BLACK), page([3, 4, 5])])
    assert story(page(range(6)), after) == [
        ("added", 30),
        ("moved", 30),
        ("added", 1),
        ("moved", 31),
    ]


def test_one_pixel_changed_inside_moved_content_is_found():
    after = page([0, 77, *range(1, 9)])
    after[212, 200] = BLACK
    changed = [r for r in regions_of(page(range(9)), after) if r.kind == "changed"]
    assert [(r.x, r.y, r.pixels) for r in changed] == [(200, 212, 1)]


def test_other_text_in_the_same_place_is_a_change_and_no_move():
    assert story(page(range(6)), page([0, 1, 77, 3, 4, 5])) == [("changed", 12)]


@pytest.mark.parametrize("seed", range(40))
def test_any_two_pictures_that_differ_have_regions_and_can_be_drawn(seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 2, 9, 40, 130, 400], (2, 2))
    before, after = (page(random.integers(0, 6, 14))[-h:, -w:].copy() for h, w in sizes)
    after[0, 0] = (255, 0, 0, 200)
    difference = compare(before, after, 0.1)
    regions = regions_of(before, after)
    assert regions
    for region in regions:
        home = before if region.kind == "removed" else after
        assert 0 <= region.y < region.y + region.height <= home.shape[0]
        assert 0 <= region.x < region.x + region.width <= home.shape[1]
    assert drawing.draw_difference(before, after, difference).shape == (*sizes.max(axis=0), 4)
    assert 0 <= difference.similarity < 1 and -1 <= difference.ssim <= 1


def test_only_real_changes_are_drawn_in_the_strong_colour():
    before, after = page(range(10)), page([0, 77, 78, 1, 2, 3, 4, 6, 7, 8, 9])
    after[272, 200] = BLACK
    drawn = drawing.draw_difference(before, after, compare(before, after, 0.1))
    assert np.argwhere((drawn == drawing.CHANGED).all(axis=2)).tolist() == [[272, 200]]
    assert (drawn == drawing.REMOVED).all(axis=(1, 2))[195:225].any()
    unmoved, added, moved = drawn[[5, 60, 120], 5, :3].tolist()
    assert (unmoved, np.argmax(added), np.argmax(moved)) == ([255] * 3, 1, 2)
    assert min(moved) > 230


def test_a_change_within_the_tolerance_is_drawn_when_there_is_no_other():
    before, after = filled(4, 4), filled(4, 4)
    after[1, 2, 0] = 254
    drawn = drawing.draw_difference(before, after, compare(before, after, 0.1))
    assert np.argwhere((drawn == drawing.FORGIVEN).all(axis=2)).tolist() == [[1, 2]]
