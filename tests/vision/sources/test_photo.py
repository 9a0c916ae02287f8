import io

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from referee.model.refusal import Refusal
from tests.vision.sources.clips import jpeg, looks_right, picture, write
from vision.sources.photo import decode_photo, load_photo, save_photo

pillow_heif.register_heif_opener()
IMAGE = Image.fromarray(picture()[..., ::-1])


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [(kind, "RGB") for kind in ("JPEG", "HEIF", "WEBP", "AVIF", "TIFF", "BMP")]
    + [("JPEG", "CMYK"), ("PNG", "RGBA"), ("GIF", "RGB")],
)
def test_each_format_reads_alike_under_any_name(tmp_path, kind, mode):
    path = tmp_path / "plateau n°2, 100% été.jpg"
    path.write_bytes(saved(IMAGE.convert(mode), kind))

    assert looks_right(load_photo(path))


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "WEBP", "AVIF", "TIFF", "PNG"])
def test_a_turn_stored_in_exif_is_applied_once(kind):
    exif = Image.Exif()
    exif[0x0112] = 6

    assert looks_right(decode_photo(saved(IMAGE.rotate(90, expand=True), kind, exif=exif.tobytes())))


def test_sixteen_bits_are_scaled_not_clipped():
    grey = picture()[..., 1]

    assert (decode_photo(saved(Image.fromarray(grey.astype(np.uint16) * 257), "PNG"))[..., 0] == grey).all()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: jpeg(0)[:1500], "partly copied"),
        (lambda: b"round one: 45 to 20", "not a photo"),
        (lambda: saved(Image.new("1", (12_000, 11_000)), "PNG"), "megapixels"),
        (lambda: saved(Image.new("1", (14_000, 14_000)), "PNG"), "megapixels"),
    ],
)
def test_a_photo_that_cant_be_read_says_why(content, words):
    with pytest.raises(Refusal, match=words):
        decode_photo(content())


def test_a_video_gets_the_right_command(tmp_path):
    with pytest.raises(Refusal, match="flickref review"):
        load_photo(write(tmp_path / "clip.mp4", range(3)))


SAMPLES = [saved(IMAGE.resize((32, 32)), kind) for kind in ("JPEG", "PNG", "WEBP", "AVIF", "HEIF")]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(SAMPLES), st.integers(0, 600), st.binary(max_size=8))
def test_a_garbled_photo_is_read_or_refused(sample, at, noise):
    try:
        read = decode_photo(sample[:at] + noise + sample[at + 4 :])
    except Refusal as refusal:
        assert str(refusal).startswith("That file")
    else:
        assert (read.dtype, read.shape[2]) == (np.uint8, 3)


def test_a_saved_picture_reads_back(tmp_path):
    save_photo(picture(), tmp_path / "été.PNG")

    assert (load_photo(tmp_path / "été.PNG") == picture()).all()
    with pytest.raises(Refusal, match=r"\.jpg"):
        save_photo(picture(), tmp_path / "reading.txt")
