"""Pictures and clips as cameras and phones save them."""

import io
import logging
import struct
import sys
import zlib

import av
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from veriground import InputError
from veriground.media import folders
from veriground.media.images import has_more_frames, read_frame
from veriground.media.raw import RAW_SUFFIXES
from veriground.media.video import Clip

COLOURS = [(220, 30, 30), (40, 160, 60), (30, 60, 200), (128, 128, 128), (20, 20, 20)]


@pytest.fixture
def photo(photos):
    return Image.open(photos / "coffee.png").resize((150, 100))


@pytest.fixture
def warnings(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("veriground"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("veriground"), "propagate", False)
    return caplog


def difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png", ".tif", ".avif"])
def test_further_frames_are_named_once(photo, tmp_path, warnings, suffix):
    photo.save(still := tmp_path / f"still{suffix}")
    photo.save(moving := tmp_path / f"a{suffix}", save_all=True, append_images=[photo.rotate(90)])
    for path in (still, moving, moving):
        assert difference(read_frame(path).pixels, photo) < 8
    assert warnings.messages == [f"{moving}: has several frames or pages; only the first is read"]
    assert has_more_frames(moving) and not has_more_frames(still)


def test_an_animation_is_answered_but_is_no_negative(cli, photos, tmp_path):
    (folder := tmp_path / "album").mkdir()
    coffee, cat = (Image.open(photos / f"{n}.png").resize((450, 300)) for n in ("coffee", "cat"))
    coffee.save(folder / "a.gif", save_all=True, append_images=[cat])
    coffee.save(folder / "b.gif")
    done = cli("find", folder / "a.gif", "a cup", "--fast", "--draw", "out.png")
    assert done.status == 0 and done.err.count("only the first is read") == 1
    done = cli("label", folder, "a cat", "--fast", "--format", "yolo", "--out", "set")
    assert "1 negative, 1 unsure" in done.err
    assert [each.name for each in (tmp_path / "set" / "labels").iterdir()] == ["b.txt"]


def test_a_preview_is_no_further_frame(photo, tmp_path):
    photo.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[photo.reduce(2)])
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(np.asarray(photo))
        file.write(np.asarray(photo.reduce(2)), subfiletype=1)
    assert not any(has_more_frames(tmp_path / name) for name in ("a.jpg", "a.tif", "missing.gif"))


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_may_lack_its_end_mark_but_no_pixels(photo, options):
    photo.save(file := io.BytesIO(), "JPEG", **options)
    data = file.getvalue()
    for lacking in (1, 2):
        assert difference(read_frame(data[:-lacking]).pixels, read_frame(data).pixels) == 0
    for lacking in (40, 300, len(data) // 2):
        with pytest.raises(InputError, match="cut off"):
            read_frame(data[:-lacking])


def deep_png(values):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    height, width, channels = values.shape
    header = struct.pack(">IIBBBBB", width, height, 16, {1: 0, 3: 2, 4: 6}[channels], 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in values))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (b"IHDR" + header, b"IDAT" + rows, b"IEND")))


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_fewer_bits_in_a_16_bit_file_give_the_8_bit_picture(photo, tmp_path, mode, bits):
    values = np.atleast_3d(np.asarray(photo.convert(mode), np.uint16)) << (bits - 8)
    values[..., 3:] = 65535
    (tmp_path / "a.png").write_bytes(deep_png(values))
    tifffile.imwrite(tmp_path / "a.tif", values.squeeze())
    tifffile.imwrite(tmp_path / "b.tif", values.squeeze(), byteorder=">", compression="zlib")
    for path in tmp_path.iterdir():
        assert difference(read_frame(path).pixels, photo.convert(mode).convert("RGB")) < 1


def write_dng(path, photo, preview=True):
    """A sensor's mosaic of linear light, lying on its side, behind a small preview."""
    light = (np.asarray(photo.rotate(90, expand=True)) / 255) ** 2.2 * 65535
    rows, columns = np.indices(light.shape[:2])
    mosaic = light[rows, columns, rows % 2 + columns % 2].astype(np.uint16)
    from_xyz = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057]
    matrix = [part for each in from_xyz for part in (round(each * 10_000), 10_000)]
    camera = [(50706, "B", 4, (1, 4, 0, 0)), (274, "H", 1, 6), (50721, "2i", 9, matrix)]
    camera += [(50728, "2I", 3, (1,) * 6)]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    with tifffile.TiffWriter(path) as file:
        if preview:
            small = np.asarray(photo.rotate(90, expand=True).reduce(10))
            file.write(small, subfiletype=1, subifds=1, extratags=camera)
        file.write(mosaic, photometric="cfa", extratags=pattern + ([] if preview else camera))
    return path


def test_a_raw_file_is_developed_upright(photo, tmp_path):
    path = write_dng(tmp_path / "a.DNG", photo)
    for frame in map(read_frame, (path, path.read_bytes())):
        assert (frame.width, frame.height) == photo.size and difference(frame.pixels, photo) < 15
    large = read_frame(write_dng(tmp_path / "large.dng", photo.resize((2800, 100))))
    assert (large.width, large.height, large.pixels.size) == (2800, 100, (1400, 50))
    (tmp_path / "a.nef").write_bytes(b"no picture" * 20)
    with pytest.raises(InputError, match=r"a\.nef: the RAW file is damaged"):
        read_frame(tmp_path / "a.nef")


def test_without_the_extra_a_raw_file_says_what_it_needs(photo, tmp_path, monkeypatch, warnings):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    assert read_frame(write_dng(tmp_path / "a.dng", photo)).pixels.size == (15, 10)
    assert "only its preview" in warnings.text and ".[raw]" in warnings.text
    with pytest.raises(InputError, match=r"b\.dng: this needs rawpy"):
        read_frame(write_dng(tmp_path / "b.dng", photo, preview=False))


def test_a_folders_raw_files_are_listed_or_counted_by_name(tmp_path, monkeypatch):
    for name in ("a.jpg", "b.NEF", "c.nef"):
        (tmp_path / name).touch()
    assert len(folders.list_folder(tmp_path, folders.PHOTOS).files) == 3
    monkeypatch.setattr(folders, "PHOTOS", folders.PHOTOS - RAW_SUFFIXES)
    assert "skipped 2 camera RAW (.nef)" in folders.list_folder(tmp_path, folders.PHOTOS).remarks


def write_frame(path, frame, **tags):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 10, {"preset": "ultrafast", "qp": "1"})
        layout = {"width": frame.width, "height": frame.height, "pix_fmt": frame.format.name}
        for name, value in (layout | tags).items():
            setattr(stream.codec_context, name, value)
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((-1, 0, 0, 1), ImageOps.mirror),
        ((1, 0, 0, -1), ImageOps.flip),
        ((0, 1, 1, 0), lambda image: ImageOps.mirror(image.rotate(-90, expand=True))),
        ((0, -1, -1, 0), lambda image: ImageOps.mirror(image.rotate(90, expand=True))),
        ((0, 1, -1, 0), lambda image: image.rotate(-90, expand=True)),
    ],
)
def test_a_clip_is_mirrored_as_its_header_says(photo, tmp_path, matrix, shown):
    def packed(a, b, c, d):
        return struct.pack(">9i", a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)

    path = write_frame(
        tmp_path / "a.mp4", av.VideoFrame.from_image(photo).reformat(format="yuv420p")
    )
    before, _, after = path.read_bytes().rpartition(packed(1, 0, 0, 1))
    path.write_bytes(before + packed(*matrix) + after)
    (frame,) = Clip(path).frames()
    assert frame.size == shown(photo).size and difference(frame.image(), shown(photo)) < 5


def hdr_frame(colours, transfer, full_range):
    """Stripes of sRGB colours in 10-bit BT.2020, with white at 203 nits as BT.2408 has it."""
    srgb = np.array(colours) / 255
    light = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    nits, weights = 203 * light @ np.transpose(to_2020), [0.2627, 0.678, 0.0593]
    if transfer == 16:
        power = (nits / 10_000) ** (2610 / 16384)
        signal = ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)
    else:
        scene = nits / 1000 * (nits @ weights / 1000)[:, None] ** (-1 / 6)
        bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    y = signal @ weights
    planes = np.array([y, (signal[:, 2] - y) / 1.8814, (signal[:, 0] - y) / 1.4746]).T
    span, zero = ([1023] * 3, [0, 512, 512]) if full_range else ([876, 896, 896], [64, 512, 512])
    frame = av.VideoFrame(32 * len(colours), 32, "yuv420p10le")
    for plane, codes in zip(frame.planes, np.round(planes * span + zero).T, strict=True):
        row = np.resize(codes.repeat(plane.width // len(colours)), plane.line_size // 2)
        plane.update(np.tile(row.astype("<u2"), plane.height))
    return frame


@pytest.mark.parametrize("full_range", [False, True])
@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_an_hdr_clip_shows_its_true_colours(tmp_path, transfer, full_range):
    frame = hdr_frame([*COLOURS, (255, 255, 255), (400, 200, 0)], transfer, full_range)
    tags = {"color_primaries": 9, "colorspace": 9, "color_range": 1 + full_range}
    (read,) = Clip(write_frame(tmp_path / "a.mov", frame, color_trc=transfer, **tags)).frames()
    *plain, white, bright = np.asarray(read.to_frame().pixels, int)[16, 16::32]
    assert np.abs(np.subtract(plain, COLOURS)).max() <= 5 and white.min() > 245
    assert bright[0] > 250 and 110 < bright[1] < 140  # Still orange, not clipped to yellow.


def test_a_clip_whose_tags_are_not_utf8_opens(photo, tmp_path):
    frame = av.VideoFrame.from_image(photo).reformat(format="yuv420p")
    path = write_frame(tmp_path / "a.mp4", frame)
    written = path.read_bytes()
    assert b"VideoHandler" in written
    path.write_bytes(written.replace(b"VideoHandler", "VidéoHandler".encode("latin-1")))
    assert [each.time for each in Clip(path).frames()] == [0]
