"""Tables and subtitles as people's programs save them."""

import csv
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veriground import InputError
from veriground.cli.main import _parser
from veriground.datasets.annotations import read_json
from veriground.datasets.cases import read_cases, read_questions
from veriground.datasets.coco import read_instances
from veriground.datasets.flickr import read_flickr
from veriground.datasets.reviews import read_items
from veriground.datasets.subtitles import Cue, read_cues
from veriground.datasets.text import read_lines, stated_encoding

FILES = [
    "{}\n",
    "image,phrase\na.jpg,{}\n",
    "1\n00:00:01,000 --> 00:00:02,000\n{}\n",
    '{{"image": "a.jpg", "phrase": "{}"}}\n',
]
WESTERN = ["A sign reads “CAFÉ”", "café", "a £5 note", "naïve", "à côté", "Größe", "Ærø på øen"]
CYRILLIC = ["Человек в красной куртке", "Собака бежит."]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file", encoding="utf-8"):
        (path := tmp_path / name).write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [("cp1252", WESTERN), ("cp1251", CYRILLIC)]
    + [(f"utf-{each}", WESTERN + CYRILLIC) for each in ("8", "8-sig", "16", "16-le", "32")],
)
def test_common_encodings_are_recognised(saved, encoding, texts):
    for number, text in enumerate(form.format(each) for form in FILES for each in texts):
        assert "".join(read_lines(saved(text, str(number), encoding))) == text


SENTENCES = {
    "koi8-r": "Человек в красной куртке",
    "cp1250": "Mężczyzna w czerwonej kurtce",
    "cp1253": "Ένας άντρας με κόκκινο μπουφάν",
    "cp1255": "איש במעיל אדום",
    "cp1256": "رجل يرتدي سترة حمراء",
    "shift_jis": "赤いジャケットの男性",
    "gbk": "穿红色夹克的男人",
    "big5": "穿紅色夾克的男人",
    "euc_kr": "빨간 재킷을 입은 남자",
}


@pytest.mark.parametrize("encoding", SENTENCES)
def test_a_subtitle_in_another_code_page_is_recognised(saved, encoding):
    path = saved(FILES[2].format(SENTENCES[encoding]), "a.srt", encoding)
    assert read_cues(path) == [Cue(SENTENCES[encoding], 1, 2)]


@pytest.mark.parametrize("lines", [2, 30])
def test_an_accent_among_english_sentences_is_western(saved, lines):
    english = "A man in a red shirt stands at the table.\nTwo dogs run on the grass.\n" * lines
    for number, text in enumerate(f"{english}{each}" for each in WESTERN):
        assert "".join(read_lines(saved(text, str(number), "cp1252"))) == text


def test_data_sets_are_read_in_the_stated_encoding(saved, tmp_path):
    for name in ("Sentences", "Annotations", "images"):
        (tmp_path / name).mkdir()
    saved("1", "val.txt", "utf-16")
    saved("[/EN#1/people Şoför]", "Sentences/1.txt", "cp1254")
    saved("<annotation/>", "Annotations/1.xml")
    with stated_encoding("cp1254"):
        assert read_flickr(tmp_path, "val")[0].captions[0].text == "Şoför"
        assert read_json(saved('{"name": "Şoför"}', "a.json", "cp1254")) == {"name": "Şoför"}
    assert read_json(saved('["café"]', "b.json", "cp1252")) == ["café"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_a_file_is_kept(saved, encoding):
    path = saved("a.jpg,a dog\n" * 50_000 + "b.jpg,a café\n\x1a", encoding=encoding)
    assert list(read_lines(path))[-2] == "b.jpg,a café\n"


def test_another_code_page_gets_a_warning_until_it_is_stated(saved, monkeypatch):
    warnings = []
    monkeypatch.setattr("veriground.datasets.text.log.warning", lambda *a: warnings.append(a[0]))
    for number, text in enumerate(form.format(each) for form in FILES for each in CYRILLIC):
        path = saved(text, str(number), "cp1251")
        with stated_encoding("cp1251"):
            assert "".join(read_lines(path)) == text and len(warnings) == number
        list(read_lines(path))
        assert "--encoding" in warnings[number]


def test_a_stated_encoding_is_for_the_files_that_are_not_unicode(saved):
    with stated_encoding("cp1250"):
        for encoding in ("cp1250", "utf-8", "utf-16"):
            assert read_cues(saved("Żółty koń", encoding, encoding)) == [Cue("Żółty koń")]
    with stated_encoding("utf-8"), pytest.raises(InputError, match="is not in utf-8"):
        read_cues(saved("a café sign", encoding="cp1252"))


def test_plain_text_gets_no_warning(saved, monkeypatch):
    monkeypatch.setattr("veriground.datasets.text.log", None)
    for number, form in enumerate(FILES):
        text = form.format("a person in red\na woman in gray\nA man stands at a table.")
        assert "".join(read_lines(saved(text, str(number)))) == text


def test_the_encoding_option(cli, saved):
    cases = saved("image,phrase,present\na.jpg,a dog,może\n", "cases.csv", "cp1250")
    assert "read as cp1252; if that is wrong, give --encoding" in cli("evaluate", cases).err
    assert cli("evaluate", cases, "--encoding", "cp1250").refused("line 2", "może")
    assert cli("evaluate", cases, "--encoding", "hex").refused("must be an encoding")
    commands = _parser()._subparsers._group_actions[0].choices
    for name in "align anisotropy audit batch calibrate counterfactuals label serve train".split():
        assert "--encoding" in commands[name].format_help()


@given(st.lists(st.text('ab,;"\n ', min_size=1).map(str.strip).filter(bool), min_size=1))
def test_any_quoted_cell_reads_back(tmp_path_factory, phrases):
    with (path := tmp_path_factory.getbasetemp() / "quoted.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("image", "phrase"), *(("a.jpg", each) for each in phrases)])
    assert [each.phrase for each in read_questions(path)] == phrases


@pytest.mark.parametrize("last", ["a cat", '"a cat"', 'a 5" nail'])
def test_a_quote_left_open_is_still_refused(saved, last):
    with pytest.raises(InputError, match="line 2: a quote is opened"):
        list(read_questions(saved(f'image,phrase\na.jpg,"a dog\nb.jpg,{last}\n')))


@pytest.mark.parametrize("pair", [("1.0", "0.0"), ("1,00", "0,00"), ("WAHR", "FALSCH"), (1.0, 0.0)])
def test_present_as_spreadsheets_write_it(saved, pair):
    rows = [{"image": "a.jpg", "phrase": f"a {n}", "present": each} for n, each in enumerate(pair)]
    table = "image;phrase;present\n" + "".join(f"a.jpg;{each};{each}\n" for each in pair)
    for path in (saved(table, "a.csv"), saved("\n".join(map(json.dumps, rows)), "a.jsonl")):
        assert [each.present for each in read_cases(path)] == [True, False]
        assert [each.present for each in read_items(path)] == [True, False]
    with pytest.raises(InputError, match="must be true or false"):
        read_cases(saved("image,phrase,present\na.jpg,a dog,0.5\n"))


@pytest.mark.parametrize("typed", ["NFC", "NFD"])
def test_a_name_is_found_however_its_accents_are_stored(saved, tmp_path, typed):
    photo = tmp_path / "\u00e9t\u00e9" / "cafe\u0301.jpg"
    photo.parent.mkdir()
    photo.touch()
    table = unicodedata.normalize(typed, "image,phrase\nété/café.jpg,a\nété\\café.jpg,a\n")
    assert [each.path.samefile(photo) for each in read_questions(saved(table))] == [True, True]


def test_coco_as_converters_write_it(saved, tmp_path):
    def read(**fields):
        data = {"images": [{"id": 1, "file_name": "caf\u00e9.jpg"}]}
        data["categories"] = [{"id": 3, "name": "dog"}]
        data["annotations"] = [{"id": 7, "image_id": 1, "category_id": 3} | fields]
        return read_instances(saved(json.dumps(data)), tmp_path)[0][1]

    (tmp_path / "cafe\u0301.jpg").touch()
    photo = read(bbox=["1", "2", "30.5", "40"], iscrowd="0")
    assert photo.objects == (("dog", (1, 2, 31.5, 42)),) and photo.path.exists()
    with pytest.raises(InputError, match="annotation 7"):
        read(bbox=[float("nan"), 2, 3, 4])


EVENT = "{}: {},0:00:0{},0:00:0{},Default,,0,0,0,,{}\n"
EVENTS = (
    "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
)
SUBTITLES = {
    "early.srt": "1\n-00:00:01,000 --> 00:00:02,500\nA cat,\nasleep\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n42\n",
    "shifted.srt": "1\n00:00:-1,-500 --> 00:00:02,500\nA cat,\nasleep\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n42\n",
    "youtube.vtt": "WEBVTT\n\n00:00.000 --> 00:02.500 align:start\n \nA<00:00.500><c> cat,</c>\n"
    " \nasleep\n\nNOTE no caption\n\n00:03.000 --> 00:04.000\n \n42\n",
    "spaces.vtt": "WEBVTT\n \n00:00.000 --> 00:02.500\nA cat,\nasleep\n \nsecond\n"
    "00:03.000 --> 00:04.000\n42\n",
    "youtube.sbv": "0:00:00.000,0:00:02.500\nA cat,[br]asleep\n\n0:00:03.000,0:00:04.000\n42\n",
    "styled.ass": f"[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n{EVENTS}"
    + EVENT.format("Dialogue", 0, "0.00", "2.50", r"{\i1}A cat,{\i0}\Nasleep")
    + EVENT.format("Comment", 0, "1.00", "2.00", "no caption")
    + EVENT.format("Dialogue", 0, "1.00", "2.00", r"{\p1}m 0 0 l 9 9")
    + EVENT.format("Dialogue", 0, "3.00", "4.00", "42"),
    "old.ssa": f"[Script Info]\n\n[V4 Styles]\n\n{EVENTS.replace('Layer', 'Marked')}"
    + EVENT.format("Dialogue", "Marked=0", "0.00", "2.50", r"A cat,\Nasleep")
    + EVENT.format("Dialogue", "Marked=0", "3.00", "4.00", "42"),
}


@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles_of_each_kind(saved, name):
    for path in (saved(SUBTITLES[name], name), saved(SUBTITLES[name].replace("\n", "\r\n"))):
        assert read_cues(path) == [Cue("A cat,\nasleep", 0, 2.5), Cue("42", 3, 4)]


@given(st.sampled_from(sorted(SUBTITLES)), st.integers(0, 300), st.text("-:,. \n1{}\\", max_size=4))
def test_damaged_subtitles_give_cues_or_a_message(tmp_path_factory, name, place, noise):
    path, text = tmp_path_factory.getbasetemp() / name, SUBTITLES[name]
    path.write_text(text[:place] + noise + text[place + 2 :])
    try:
        assert all(cue.start is None or 0 <= cue.start <= cue.end for cue in read_cues(path))
    except InputError as error:
        assert name in str(error)
