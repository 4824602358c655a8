import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from pillow_heif import register_heif_opener

from veriground import InputError
from veriground.media.images import read_frame


def difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT")


def test_every_exif_orientation_gives_the_upright_picture(data):
    first, *others = map(read_frame, sorted((data / "formats" / "exif").iterdir()))
    assert len(others) >= 4
    for frame in others:
        assert (frame.width, frame.height) == (first.width, first.height)
        assert difference(frame.pixels, first.pixels) < 5


def test_every_kind_of_png_becomes_rgb(data):
    folder = data / "formats" / "pngsuite"
    frames = {path.stem: read_frame(path) for path in folder.iterdir()}
    assert {frame.pixels.mode for frame in frames.values()} == {"RGB"}
    for name in (name for name in frames if name.startswith("basi")):
        assert difference(frames[name].pixels, frames[name.replace("basi", "basn")].pixels) == 0
    assert frames["basn0g16"].monochrome and not frames["basn2c16"].monochrome
    assert 60 < np.mean(frames["basn0g16"].pixels) < 200  # Scaled, not clipped to white.
    assert frames["tbrn2c08"].pixels.getpixel((0, 0)) == (255, 255, 255)


def test_paths_bytes_pil_images_and_arrays_read_alike(photos):
    path = photos / "cat.png"
    with Image.open(path) as image:
        sources = [str(path), path.read_bytes(), image, np.asarray(image)]
        assert all(difference(read_frame(each).pixels, image) == 0 for each in sources)


@pytest.mark.parametrize(
    ("mode", "name"), [("CMYK", "a.jpg"), ("RGB", "a.webp"), ("RGB", "a.heic"), ("RGBA", "a.png")]
)
def test_other_formats_give_the_answer_of_the_rgb_picture(grounder, photos, tmp_path, mode, name):
    register_heif_opener()
    Image.open(photos / "coffee.png").convert(mode).save(tmp_path / name, quality=95)
    assert difference(read_frame(tmp_path / name).pixels, Image.open(photos / "coffee.png")) < 4
    scene = grounder.encode(tmp_path / name)
    verdicts = [grounder.find(scene, each).verdict for each in ("a cup", "a blue cup", "a horse")]
    assert verdicts == ["found", "absent", "absent"]


@pytest.mark.parametrize(
    "array", [np.zeros((4, 4, 3)), np.zeros((3, 8, 8), np.uint8), np.zeros((0, 4, 3), np.uint8), 7]
)
def test_wrong_arrays_are_refused(array):
    with pytest.raises(InputError, match="the image: "):
        read_frame(array)


def test_bad_files_get_one_line_and_exit_2(cli, photos, tmp_path):
    jpeg = io.BytesIO()
    Image.open(photos / "cat.png").save(jpeg, "JPEG")
    files = {
        "empty.jpg": (b"", "empty"),
        "text.jpg": (b"hello", "not a picture"),
        "cut.jpg": (jpeg.getvalue()[:5000], "cut off"),
        "cut.png": ((photos / "cat.png").read_bytes()[:5000], "cut off"),
        "huge.png": (png_header(20_000, 10_001), "200 megapixels"),
    }
    for name, (content, cause) in files.items():
        (tmp_path / name).write_bytes(content)
        assert cli("find", name, "a cat").refused(name, cause)
    assert cli("find", "missing.jpg", "a cat").refused("missing.jpg", "no such file")
    assert cli("find", tmp_path, "a cat").refused("folder")
