"""However a mask was saved, it reads as the same silhouette; and what cannot be read is said."""

import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from loaders.made_files import encoded, opened, pixels, put, put_frames, put_people, walk
from PIL import Image

from gaitbench import GaitbenchError
from gaitbench.vision.normalisation import normalise
from gaitbench_plugins.loaders import masks

MASK = walk()[5]
OPAQUE = np.full_like(MASK, 255)
PARTS = MASK // 255 * (1 + np.arange(72, dtype=np.uint8)[:, None] // 16)
COLOURS = np.uint8([[0, 0, 0], [0, 0, 255], [0, 85, 255], [85, 85, 0], [0, 51, 85], [64, 0, 0]])


def by_pillow(mode, palette=None, **options):
    image = Image.fromarray(MASK // 255 if palette else MASK).convert(mode)
    if palette:
        image.putpalette(palette)
    image.save(stream := io.BytesIO(), **{"format": "png"} | options)
    return stream.getvalue()


SAVED = {
    "0/1": encoded(MASK // 255),
    "0/1 inverted": encoded(1 - MASK // 255),
    "16-bit": encoded(MASK.astype(np.uint16) * 257),
    "16-bit 0/1": encoded((MASK // 255).astype(np.uint16)),
    "16-bit 0/255": encoded(MASK.astype(np.uint16)),
    "float": encoded(MASK.astype(np.float32) / 255, ".tiff"),
    "inverted": encoded(255 - MASK),
    "rgb": encoded(cv2.merge([MASK] * 3)),
    "rgb inverted": encoded(cv2.merge([255 - MASK] * 3)),
    "red": encoded(cv2.merge([MASK * 0, MASK * 0, MASK // 2])),
    "opaque alpha": encoded(cv2.merge([MASK, MASK, MASK, OPAQUE])),
    "white with alpha": encoded(cv2.merge([OPAQUE, OPAQUE, OPAQUE, MASK])),
    "black with alpha": encoded(cv2.merge([MASK * 0] * 3 + [MASK])),
    "grey with alpha": by_pillow("LA"),
    "1-bit": by_pillow("1"),
    "palette": by_pillow("P", [68, 1, 84, 253, 231, 36]),
    "palette with transparency": by_pillow("P", [0, 0, 0, 0, 0, 0], transparency=0),
    "body parts": encoded(MASK // 255 * (1 + np.arange(72, dtype=np.uint8)[:, None] // 8)),
    "body parts times 13": encoded(PARTS * 13),
    "body parts in 16 bits": encoded(PARTS.astype(np.uint16) * 1000),
    "body parts in colour": encoded(COLOURS[PARTS]),
    "body parts on white": encoded(255 - COLOURS[PARTS]),
    "two shades": encoded(np.where(PARTS > 2, MASK // 4, MASK)),
    "uneven background": encoded(
        np.maximum(MASK, np.pad(np.full((50, 90), 3, np.uint8), [(11,), (15,)]))
    ),
    "marked shadow": encoded(np.maximum(MASK, np.roll(MASK, 5) // 2)),
    **{suffix: encoded(MASK, suffix) for suffix in (".jpg", ".pbm", ".pgm", ".bmp", ".webp")},
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_a_mask_gives_the_same_silhouette(form):
    silhouette = masks.silhouette(masks.decode(SAVED[form], form))
    np.testing.assert_array_equal(silhouette.image((120, 72)), MASK > 0)


@pytest.mark.parametrize("shade", [0, 1, 255])
@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_a_frame_of_one_shade_is_blank(shade, kind):
    assert masks.silhouette(np.full((20, 30), shade, kind)).blank


def test_colours_keep_their_darker_parts_through_jpeg_and_a_soft_edge_is_cut_at_half():
    parts = PARTS.repeat(4, axis=0).repeat(4, axis=1)
    found = masks.silhouette(masks.decode(encoded(COLOURS[parts], ".jpg"), "")).image((480, 288))
    assert (found & (parts > 0)).sum() / (found | (parts > 0)).sum() > 0.9
    soft = cv2.GaussianBlur((parts > 0) * np.uint8(255), (0, 0), 2)
    np.testing.assert_array_equal(masks.silhouette(soft).image((480, 288)), soft > 127)


@pytest.mark.parametrize("labels", ["grey", "colour", "swapping"])
@pytest.mark.parametrize("left", [60, 130])
def test_the_walker_is_followed_past_a_larger_bystander(tmp_path, labels, left):
    still = masks.silhouette(walk(3)[5]).mask
    random, images = np.random.default_rng(0), []
    truth = np.pad(np.array(walk()) > 0, ((0, 0), (0, 0), (0, 60)))
    for walker in truth:
        own, other = random.permutation([1, 2]) if labels == "swapping" else (2, 1)
        image, x = np.zeros(walker.shape, np.uint8), left + random.integers(2)
        image[3 : 3 + len(still), x : x + still.shape[1]][still] = other
        image[walker] = own
        images.append(
            np.uint8([[0, 0, 0], [128, 0, 0], [0, 128, 0]])[image] if labels == "colour" else image
        )
    put_frames(tmp_path / "a/w1/c", images)
    np.testing.assert_array_equal(pixels(opened(tmp_path).recordings[0]), truth)


@pytest.mark.parametrize("name", ["{}.png", "{}.jpg"])
def test_one_persons_parts_and_shades_are_not_several_people(tmp_path, name):
    rows, columns = np.indices(MASK.shape)
    sides = [
        columns > masks.silhouette(i).left + len(masks.silhouette(i).mask.T) / 2 for i in walk()
    ]
    legs = [
        i // 255 * np.where(rows < 38, 1, 2 + s) * 80 for i, s in zip(walk(), sides, strict=True)
    ]
    put_frames(tmp_path / "a/w1/c", np.uint8(legs) if name == "{}.png" else walk(), name)
    np.testing.assert_array_equal(pixels(opened(tmp_path).recordings[0]), np.array(walk()) > 0)


def test_a_walker_in_the_corner_does_not_invert_the_frame():
    mask = np.zeros((40, 60), np.uint8)
    mask[10:, :12] = 255
    np.testing.assert_array_equal(masks.silhouette(mask).image((60, 40)), mask > 0)


@settings(max_examples=150)
@given(
    st.sampled_from(["0/1", "rgb", "1-bit", ".pbm", ".jpg"]), st.integers(0), st.binary(max_size=4)
)
def test_a_damaged_file_is_an_image_or_nothing_or_a_refusal(form, place, junk):
    data = SAVED[form]
    place %= len(data)
    data = data[:place] + junk + (data[place + len(junk) :] if junk else b"")
    try:
        image = masks.decode(data, form)
    except GaitbenchError as error:
        assert "too large" in str(error)  # noqa: PT017
    else:
        assert image is None or masks.silhouette(image).mask.dtype == bool


def test_empty_and_truncated_frames_are_skipped_named_and_stored(cli, tmp_path):
    root = put_people(tmp_path / "data")
    put(root / "007/w0/c1/004.png", b"")
    put(root / "008/w1/c1/009.png", encoded(MASK)[:-60])
    silhouettes = opened(root).recordings[0].load()
    assert len(silhouettes) == 30
    assert silhouettes.at(4).blank
    assert silhouettes.unreadable == ["007/w0/c1/004.png"]
    assert cli("run", "-m", "gei", "-p", "same-view", "-d", "folder", "--root", root).exit_code == 0
    stored = " ".join(cli("leaderboard").stdout.split())
    assert "Unreadable frames skipped (2): 007/w0/c1/004.png; 008/w1/c1/009.png" in stored


def test_a_blank_probe_is_a_miss_and_stays_in_the_count(cli, tmp_path):
    root = put_people(tmp_path / "data", takes=3)
    put_frames(root / "007/w2/c1", [MASK * 0] * 30)
    run = cli("run", "-m", "gei", "-p", "same-view", "-d", "folder", "--root", root, "-f", "json")
    assert (run.json[-1]["probes"], run.json[-1]["rank1"]) == (6, pytest.approx(5 / 6))


def test_strays_and_cut_frames_leave_the_template_alone_and_a_parted_head_stays(tmp_path):
    parted = [np.array(image) for image in walk()]
    for image in parted:
        image[16:18] = 0
    spoilt = [np.array(image) for image in parted]
    for image in spoilt:
        image[2, 117] = 255
    cut = np.roll(parted[0], -20, axis=1) * (np.arange(120) < 60).astype(np.uint8)
    put_frames(tmp_path / "a/w/c", parted)
    put_frames(tmp_path / "b/w/c", [*spoilt, cut])
    plain, other = (normalise(each.load()) for each in opened(tmp_path).recordings)
    np.testing.assert_array_equal(plain.images, other.images)
    assert (plain.boxes[:, 1] == 8).all()


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 50_000, 50_000, 8, 0, 0, 0, 0)
    return encoded(MASK)[:12] + header + struct.pack(">I", zlib.crc32(header)) + encoded(MASK)[33:]


@pytest.mark.parametrize("data", [huge_png(), b"P4\n50000 50000\n\0", b"P5\n9000 9000\n255\n\0"])
def test_a_huge_image_is_refused_by_its_header(cli, tmp_path, data):
    root = put_people(tmp_path / "data", frames=2)
    put(root / "007/w0/c1/001.png", data)
    outcome = cli("inspect", "-d", "folder", "--root", root)
    assert outcome.exit_code == 1
    assert "007/w0/c1/001.png is too large" in outcome.stderr


def test_photographs_are_not_taken_for_masks(tmp_path):
    root = put_people(tmp_path, frames=2)
    put_frames(
        root / "007/w0/c1", np.random.default_rng(0).integers(0, 255, (2, 72, 120, 3), np.uint8)
    )
    with pytest.raises(GaitbenchError, match="photograph, not a mask"):
        opened(root).recordings[0].load()


def test_frames_cropped_to_the_walker_are_all_used(tmp_path):
    crops = [masks.silhouette(image).mask * np.uint8(255) for image in walk()]
    put_frames(put_people(tmp_path) / "007/w0/c1", crops)
    cropped, whole = opened(tmp_path).recordings[:2]
    assert cropped.load().fitted
    assert not whole.load().fitted
    assert len(normalise(cropped.load()).frames) == 30
    assert pixels(cropped).sum() == (np.array(walk()) > 0).sum()


def test_the_odd_picture_of_another_size_is_skipped_and_named(tmp_path):
    put(put_people(tmp_path) / "007/w0/c1/031.png", encoded(cv2.resize(MASK, (240, 144))))
    silhouettes = opened(tmp_path).recordings[0].load()
    assert (silhouettes.size, silhouettes.unreadable) == ((120, 72), ["007/w0/c1/031.png"])


@pytest.mark.parametrize(("name", "scale"), [("{}.png", np.uint8(1)), ("{}.tif", np.float32(255))])
def test_the_haze_of_a_soft_mask_with_nobody_in_it_is_blank(tmp_path, name, scale):
    haze = np.random.default_rng(0).integers(0, 9, MASK.shape, np.uint8)
    clean = [*walk()[:3], MASK * 0]
    soft = [(np.maximum(image, haze) / scale).astype(scale.dtype) for image in clean]
    put_frames(tmp_path / "a/w", soft, name)
    (recording,) = opened(tmp_path, pattern="{subject}/{walk}").recordings
    np.testing.assert_array_equal(pixels(recording), np.array(clean) > 0)
    assert recording.load().unreadable == []
