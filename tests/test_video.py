import csv
import io
import multiprocessing
import shutil
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

import numpy as np
import pysubs2
import pytest
from helpers import slideshow, write_clip
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from veriground import InputError, Mask, align_captions, render_clip, search_clip
from veriground.datasets.subtitles import Cue, read_cues, subtitles
from veriground.media.video import Clip
from veriground.video import alignment, outlines, sampling, segments
from veriground.video.sampling import Instance, TimeRange
from veriground.video.tracks import follow, true_runs


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_frames_are_upright_and_at_the_containers_times(tmp_path, rotation):
    image = Image.new("RGB", (320, 240))
    image.paste("white", (0, 0, 80, 60))
    times = [0, 0.033, 0.5, 2.75, 2.8]
    clip = Clip(write_clip(tmp_path / "a.mov", [(t, image) for t in times], rotation=rotation))
    frames = list(clip.frames())
    assert [frame.time for frame in frames] == times and clip.fault is None
    assert frames[0].size == (320, 240) and frames[0].image().getpixel((40, 30))[0] > 200
    assert [frame.time for frame in clip.frames(1, 2.8)] == [1, 2.75]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_process_can_fork_while_a_thread_that_read_a_clip_lives(clip):
    """As Ray does when it starts."""
    child = multiprocessing.get_context("fork").Process(daemon=True)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(lambda: next(iter(Clip(clip).frames())).image()).result()
        child.start()
        child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_one_bad_frame_neither_starts_nor_ends_a_run():
    assert list(true_runs(np.array([-3, -3, 9, -3, -3.0]))) == []
    assert list(true_runs(np.array([-2, -2, 4, 4, -2, -2.0]))) == [range(2, 4)]
    assert list(true_runs(np.array([-3, 3, 3, 3, -9, 3, 3, 3, -3, -3.0]))) == [range(1, 8)]


def test_things_that_cross_keep_their_own_tracks():
    def car(x, y, colour):
        return Instance((x, y, x + 100, y + 60), 0.9, colour)

    seen = [[car(90 * n, 0, (200, 0, 0)), car(400 - 90 * n, 30, (250,) * 3)] for n in range(5)]
    seen[1].pop()
    tracks = follow(range(5), seen, 1)
    assert [len(track) for track in tracks] == [5, 4]
    assert all(len({each.colour for each in track.values()}) == 1 for track in tracks)


def test_segments_and_their_pictures(cli, clip, tmp_path):
    outputs = "--render", "out.mp4", "--timeline", "line.png", "--csv", "out.csv"
    cat, dog = cli("video", clip, "a cat", "=a dog", "--json", *outputs).rows
    (segment,) = cat["segments"]
    assert (segment["start"], segment["end"]) == pytest.approx((2.3, 5.6), abs=0.15)
    assert segment["score"] > 0.8 and len(segment["track"][0]["box"]) == 4
    assert (dog["segments"], dog["failed"], dog["reason"]) == ([], ["dog"], "There is no dog.")
    assert len(list(Clip(tmp_path / "out.mp4").frames())) == 100 and Image.open("line.png").width
    assert [
        row["phrase"] for row in csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))
    ] == ["a cat", "'=a dog"]
    (part,) = cli("video", clip, "a cat", "--start", 3, "--end", "0:05", "--json").rows
    assert part["intervals"] == [[3, 5]]
    fast = cli("video", clip, "a whimsical cat", "--fast")
    assert fast.refused("whimsical", "--allow-unchecked")


def test_any_word_is_checked_in_a_clip(cli, clip):
    phrases = "a tabby", "a forklift", "cat, forklift", "a cat underwater"
    rows = cli("video", clip, *phrases, "--start", 3, "--end", 5, "--threshold", 0.5, "--json").rows
    assert [row["intervals"] for row in rows] == [[[3, 5]], [], [], []]
    assert [row["failed"] for row in rows] == [[], ["forklift"], ["forklift"], ["underwater"]]
    assert not any(row["unchecked"] for row in rows)


def test_a_folder_with_damaged_clips_and_a_rerun(cli, clip, tmp_path, monkeypatch):
    (folder := tmp_path / "clips").mkdir()
    shutil.copy(clip, folder)
    (folder / "cut.mp4").write_bytes(clip.read_bytes()[: clip.stat().st_size * 6 // 10])
    (folder / "list.mkv").write_text(f"ffconcat version 1.0\nfile '{clip.name}'\n")
    done = cli("video", folder, "a cat", "--json", "--fast")
    whole, cut, playlist = done.rows
    assert (
        done.status == 2 and "cut.mp4: cut off" in done.err and "list.mkv: not a clip" in done.err
    )
    assert (
        cut["segments"][0]["start"] == whole["segments"][0]["start"] and "segments" not in playlist
    )
    monkeypatch.setattr(sampling.Sampler, "_ask", None)
    assert cli("video", folder, "a cat", "--json", "--fast").rows == done.rows


class Scripted(sampling.Sampler):
    """Answers each phrase from a function of the time, in place of any network."""

    script: ClassVar[dict] = {}

    def _ask(self, frame):
        return [self.script[phrase](frame.time) for phrase in self.phrases]


def seen(score, words, failed=(), contradicted=1.0, there=True):
    boxes = [[(10, 10, 50, 50), score, (9, 9, 9)]] * there
    return boxes, score, words, 0.0, list(failed), f"Not {failed}.", contradicted


@pytest.fixture
def scripted(monkeypatch, tmp_path):
    """A clip of eight seconds in which no two frames are alike."""
    monkeypatch.setattr(sampling.FileJournal, "cached", lambda *stamp: {})
    monkeypatch.setattr(sampling, "stamp_of", id)
    for module in (segments, alignment):
        monkeypatch.setattr(module, "Sampler", Scripted)
    shown = [(n / 10, Image.new("RGB", (64, 48), (n % 9 * 28, n // 9 * 28, 0))) for n in range(80)]
    path = write_clip(tmp_path / "a.mp4", shown, (64, 48))

    def clip_of(script):
        monkeypatch.setattr(Scripted, "script", script)
        return path

    return clip_of


def test_a_phrases_boundaries_do_not_depend_on_the_others(grounder, scripted):
    def between(start, end):
        return lambda t: seen(0.99, [0.99]) if start <= t < end else seen(0, [0], "x", there=False)

    path = scripted({"a cat": between(1.15, 5.85), "a dog": between(1.85, 5.15)})
    cat, dog = segments.find_in_clip(grounder, path, ["a cat", "a dog"], TimeRange())
    assert cat["intervals"] == [pytest.approx([1.15, 5.85], abs=0.11)]
    assert dog["intervals"] == [pytest.approx([1.85, 5.15], abs=0.11)]
    assert segments.find_in_clip(grounder, path, ["a cat"], TimeRange()) == [cat]


def test_blame_comes_from_the_frames_that_have_the_thing(grounder, scripted):
    def purple(noun, start, end):
        there, gone = seen(0.01, [0.01, 0.99], ["purple"]), seen(0.1, [0.4, 0.1], [noun])
        return lambda time: there if start <= time < end else gone

    script = {"a purple car": purple("car", 3, 5), "a purple bus": purple("bus", 3, 3.5)}
    script["a dog on a purple car"] = script["a purple car"]
    rows = segments.find_in_clip(grounder, scripted(script), list(script), TimeRange())
    assert [row["failed"] for row in rows] == [["purple"], ["bus"], ["purple"]]


@pytest.mark.parametrize(
    ("caption", "result", "placed"),
    [
        ("a person with a backpack", seen(0.1, [0.99, 0.13], ["backpack"]), False),
        ("a man in a red shirt at a desk", seen(0, [0.9, 0.02, *[0.9] * 4], ["red"], 0.02), False),
        ("a man in a red shirt with a ball", seen(0, [*[0.9] * 5, 0.02], ["ball"]), True),
    ],
)
def test_a_near_miss_stays_unplaced(grounder, scripted, caption, result, placed):
    path = scripted({caption: lambda time: result})
    (row,), _ = alignment.align(grounder, path, [Cue(caption)], TimeRange())
    assert (row["start"], row["reason"]) == (
        (0, "It fits best here.") if placed else (None, result[5])
    )


def test_real_cars_have_a_track_each(cli, data):
    path = data / "video" / "car-detection.vp9.webm"
    cars, red, blue = cli(
        "video", path, "a car", "a red car", "a blue car", "--start", 13, "--end", 20, "--json"
    ).rows
    assert len(cars["segments"]) == 2 and len(red["segments"]) == 1 and not blue["segments"]
    assert cars["intervals"] == [pytest.approx([14.8, 18.7], abs=0.6)]


def test_align_places_sentences_and_mends_subtitles(cli, photos, tmp_path):
    clip = write_clip(
        tmp_path / "a.mp4", slideshow(photos, ("coffee", 2.5), ("cat", 3), ("astronaut", 2))
    )
    lines = [
        "A person in an orange suit.",
        "A zebra",
        "A cup of coffee <b>on</b> a table.",
        "♪",
        "A cat.",
    ]
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    rows = cli("align", clip, "lines.txt", "--json", "--out", "fixed.vtt").rows
    assert [row["caption"] for row in rows] == lines and rows[1]["reason"] == "There is no zebra."
    near = [pytest.approx(time, abs=0.15) for time in (5.5, 0, 2.5)]
    assert [row["start"] for row in rows] == [near[0], None, near[1], None, near[2]]
    assert (
        len(pysubs2.load("fixed.vtt")) == 3 and "&lt;b&gt;" in (tmp_path / "fixed.vtt").read_text()
    )
    (tmp_path / "late.srt").write_text(
        subtitles([Cue("A cup.", 0.5, 2), Cue("A cat.", 3, 7.4)], False)
    )
    cup, cat = cli("align", clip, "late.srt", "--json").rows
    assert (cup["start"], cup["end"], cup["outlasts"]) == (0.5, 2, False)
    assert cat["outlasts"] and cat["subject_gone"] == cat["end"] == pytest.approx(5.5, abs=0.15)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_subtitles_read_alike_in_any_encoding(tmp_path, encoding):
    text = "1\r\n00:00:01,500 --> 00:01:02,000\r\n<i>Café</i>\r\n42\r\n\r\n"
    text += "2\r\n0:01:03.25 --> 0:01:04\r\nB"
    (tmp_path / "a.srt").write_bytes(text.encode(encoding))
    assert read_cues(tmp_path / "a.srt") == [Cue("Café\n42", 1.5, 62), Cue("B", 63.25, 64)]


PIECES = ["a", "7", "<i>", "-->", "&amp;", "{\\an8}", "\nb", "00:01.000 --> 00:02.000", "é"]
PIECES += ["C:\\new", "{x}", "{\\p1}"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1).map(lambda some: "".join(some).strip())


@given(st.lists(st.tuples(st.integers(0, 10**8), TEXTS), min_size=1, max_size=4), st.booleans())
def test_subtitles_survive_writing(tmp_path_factory, rows, web):
    cues = [Cue(text, time / 1000, (time + 5) / 1000) for time, text in sorted(rows)]
    path = tmp_path_factory.getbasetemp() / "round.txt"
    path.write_text(subtitles(cues, web))
    assert read_cues(path) == cues


def test_masks_follow_a_track_and_are_rendered_and_kept(cli, clip, tmp_path, monkeypatch):
    command = "video", clip, "a person", "--start", 7.5, "--fast", "--json"
    (plain,) = cli(*command, "--render", "plain.mp4").rows
    monkeypatch.setattr(sampling.Sampler, "_ask", None)  # The frames' answers are shared.
    (row,) = cli(*command, "--masks", "--render", "masks.mp4").rows
    ((segment,), (bare,)) = row["segments"], plain["segments"]
    for point, same in zip(segment["track"], bare["track"], strict=True):
        mask, (x1, y1, x2, y2) = Mask.from_dict(point["mask"]), same["box"]
        assert "mask" not in same and point == same | {"mask": point["mask"]}
        assert (mask.width, mask.height) == (row["width"], row["height"])
        assert 0.3 < mask.area / (x2 - x1) / (y2 - y1) < 0.9
    before, after = (
        np.asarray(next(Clip(tmp_path / name).frames(1.5)).image(), int)[: mask.height]
        for name in ("plain.mp4", "masks.mp4")
    )
    changed = np.abs(after - before).sum(axis=2) > 40
    assert changed[mask.to_array()].mean() > 0.8 and changed[~mask.to_array()].mean() < 0.05
    monkeypatch.setattr(outlines, "outline", None)
    assert cli(*command, "--masks").rows == [row]


def test_a_search_from_python_can_be_cancelled_and_keeps_its_scenes(fast, clip, monkeypatch):
    class CancelledError(Exception):
        pass

    def until_three(seconds):
        if seconds > 3:
            raise CancelledError

    monkeypatch.setattr(sampling, "FileJournal", None)  # Nothing goes to disk.
    scenes, reached = {}, []
    with pytest.raises(CancelledError):
        search_clip(fast, clip, "a cat", progress=until_three, scenes=scenes)
    assert scenes and max(scenes) <= 3
    (row,) = search_clip(fast, str(clip), "a cat", end=7, progress=reached.append, scenes=scenes)
    assert row["intervals"] == [pytest.approx([2.3, 5.6], abs=0.15)] and max(reached) == 7
    monkeypatch.setattr(sampling, "encode_frame", None)
    assert search_clip(fast, clip, ["a cat"], end=7, scenes=scenes) == [row]
    with pytest.raises(InputError, match="whimsical"):
        search_clip(fast, clip, "a whimsical cat")
    with pytest.raises(InputError, match="would overwrite"):
        render_clip([row], clip)


def test_captions_from_python_may_be_a_list(grounder, scripted, tmp_path):
    def between(start, end):
        return lambda t: seen(0.99, [0.99]) if start <= t < end else seen(0, [0], "x", there=False)

    path = scripted({"A cat.": between(0, 4), "A dog.": between(4, 8)})
    dog, cat = align_captions(grounder, path, ["A dog.", "A cat."], out=tmp_path / "a.srt")
    assert (cat["start"], dog["start"], dog["end"]) == pytest.approx((0, 4, 8), abs=0.15)
    assert [cue.text for cue in read_cues(tmp_path / "a.srt")] == ["A cat.", "A dog."]
    with pytest.raises(InputError, match="1 to 2,000 captions"):
        align_captions(grounder, path, [])
