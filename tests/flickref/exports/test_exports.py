import json
import random
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest

from flickref.exports.archive import Arrival, archive_json, import_match, read_archive
from flickref.exports.video import plays_as_it_is, write_plain
from flickref.store import Store
from referee.model.log import AddTwenty, Names, Setup, SetVerdict
from referee.model.observed import Gap
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.flickref.live.puppet import GREY, simulated
from tests.flickref.matches.kit import ended, posted, rows_of, short_log, shots_of, type_in
from tests.vision.sources import clips
from tools.simulator.play import OVERHEAD
from vision.sources.chapters import fingerprint
from vision.sources.recording import Recording


def carrom_log():
    return [Setup(RULE_SETS["icf"]), *simulated("icf", rounds=0, steps="break pocket striker")]


@pytest.fixture
def data(tmp_path):
    """The store that the command line uses."""
    with Store(tmp_path / "data") as store:
        yield store


def test_the_json_holds_the_contracts_fields_and_each_discs_top_face(flickref, data):
    stored = data.load(data.create(short_log("A", "B")))
    match = json.loads(flickref("export", stored.id, "--format", "json").out)
    assert match["id"] == stored.id
    assert (match["game"], match["rules"], match["finished"]) == ("crokinole", "nca", True)
    assert [side["name"] for side in match["sides"]] == ["A", "B"]
    assert match["score"] == match["rounds"][0]["awarded"]
    assert [shot["side"] for shot in shots_of(match)] == [0, 1] * 3
    disc = next(disc for shot in shots_of(match) for disc in shot["discs"])
    assert disc["px"] == pytest.approx(OVERHEAD.to_px(disc["mm"], 10), abs=0.2)
    assert [match["id"] for match in json.loads(flickref("matches", "--json").out)] == [stored.id]


def test_carrom_has_kinds_and_what_was_pocketed(flickref, data):
    match = json.loads(flickref("export", data.create(carrom_log())).out)
    foul = shots_of(match)[-1]
    assert (foul["valid"], "striker" in foul["pocketed"], "twenties" in foul) == (False, True, False)
    assert {disc["kind"] for disc in foul["discs"]} == {"white", "black", "queen"}
    assert match["rounds"][0]["white"] == 0


@pytest.mark.parametrize("log", [short_log("Zoë", "<b>x</b>"), carrom_log()], ids=["crokinole", "carrom"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_export_then_import_gives_an_equal_match_once(flickref, data, tmp_path, log, encoding):
    (video := tmp_path / "final.mp4").write_bytes(b"video")
    with Store(tmp_path / "elsewhere") as elsewhere:
        match_id = elsewhere.create(log, "final.mp4", video, span_s=(0, 60), fingerprint=fingerprint([video]))
        first = elsewhere.load(match_id).result.shots[0]
        elsewhere.append(match_id, SetVerdict(first.id, False))
        original = elsewhere.load(match_id)
    (tmp_path / "match.json").write_text(json.dumps(archive_json(original), ensure_ascii=False), encoding)
    assert flickref("import", "match.json").out == "Match 1: added.\n"
    assert flickref("import", "match.json").out == "Match 1: already there.\n"
    assert data.load("1") == replace(original, imported=True)
    assert json.loads(flickref("export", "1").out) == json.loads(json.dumps(archive_json(original)))
    assert len(data.summaries.matches()) == 1


def test_importing_brings_later_corrections_and_overwrites_none(data):
    stored = data.load(data.create(short_log()))
    ours, theirs = (replace(stored, log=(*stored.log, AddTwenty(side))) for side in (0, 1))
    assert [import_match(data, match)[1] for match in (ours, stored, theirs)] == [
        Arrival.UPDATED,
        Arrival.KNOWN,
        Arrival.DIFFERENT,
    ]
    assert data.load(stored.id).log == ours.log


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b'{"id": "7"}', "not a match from flickref"),
        (b"[" * 100_000, "not a match from flickref"),
        (b"\xff\xd8\xff\xe0", "not a match from flickref"),
        (b'{"record": {"format": 99}}', "newer flickref"),
    ],
    ids=["empty", "no record", "deep", "photo", "newer"],
)
def test_a_file_that_is_no_export_is_refused_with_the_cause(flickref, tmp_path, content, cause):
    (tmp_path / "match.json").write_bytes(content)
    answer = flickref("import", "match.json")
    assert answer.status == 2
    assert cause in answer.last_line


def spoil(value, rng):
    """Change one thing somewhere inside."""
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value[key], dict | list) and value[key] and rng.random() < 0.85:
        spoil(value[key], rng)
    elif rng.random() < 0.2:
        del value[key]
    else:
        odd = [0, -1, 1, 3, 10**9] if isinstance(value[key], int | float) else []
        value[key] = rng.choice([*odd, *odd, None, "", "queen", "\ud800", [], {}, True, 1e308])


def test_a_spoilt_export_is_refused_or_gives_a_match_that_every_page_can_show(client, store):
    rng, refused = random.Random(1), 0
    texts = [json.dumps(archive_json(store.load(store.create(log)))) for log in (short_log("A", "B"), carrom_log())]
    for number in range(150):
        record = json.loads(texts[number % 2])["record"] | {"uid": str(number)}
        spoil(record if number % 5 == 0 else record["log"], rng)
        try:
            [match] = read_archive(json.dumps({"record": record}).encode())
        except Refusal:
            refused += 1
            continue
        match_id, _ = import_match(store, match)
        for path in ("", "/sheet", "/export.csv", "/export.json"):
            assert client.get(f"/matches/{match_id}{path}").status_code == 200
    assert 30 < refused < 140
    assert client.get("/club").status_code == 200


def test_the_csv_has_a_row_for_each_shot_and_names_stay_text(flickref, data, tmp_path):
    stored = data.load(data.create(short_log("=1+1", 'Zoë, "Z"')))
    flickref("export", stored.id, "--out", "shots.csv")
    content = (tmp_path / "shots.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbfmatch,round,shot,")
    assert [row["player"] for row in rows_of(content)] == ["'=1+1", 'Zoë, "Z"'] * 3
    assert [row["valid"] for row in rows_of(content)] == [str(int(shot.valid)) for shot in stored.result.shots]
    assert flickref("export", stored.id, "--format", "csv").out.encode() == content


def test_a_doubt_that_names_no_shot_is_in_the_csv_beside_the_nearest(client, store):
    log = short_log()
    t = replay(log).shots[2].t + 1
    store.create([*log, Gap(t, t + 1, "A replay.", is_replay=True, flicks_t=(t,))])
    said = [row["other_doubts"] for row in rows_of(client.get("/matches/1/export.csv").data)]
    assert [each.partition(" was")[0] for each in said] == ["", "", f"At 0:{int(t):02}: A flick", "", "", ""]


def test_the_standings_export_from_the_page_and_the_command_line(flickref, client, store, monkeypatch):
    type_in(client, "@A", "B", (5, 3), (4, 9))
    content = client.get("/club?csv=0").data
    assert [(row["player"], row["points"], row["twenties"]) for row in rows_of(content)] == [
        ("'@A", "5", "4"),
        ("B", "3", "9"),
    ]
    monkeypatch.setenv("FLICKREF_DATA", str(store.folder))
    assert flickref("export", "standings").out.encode() == content
    assert rows_of(flickref("export", "standings", "--until", "2001-01-01").out.encode()) == []


def with_a_beep(path):
    """Three seconds that start at 100 s on the file's clock, silent but for a beep from 2.0 to 2.2 s."""
    with av.open(str(path), "w") as container:
        video, sound = container.add_stream("mpeg4", clips.RATE), container.add_stream("pcm_s16le", 8000, layout="mono")
        video.width, video.height, video.bit_rate = clips.WIDTH, clips.HEIGHT, 10**6
        for number in range(3 * clips.RATE):
            t, count = number / clips.RATE, 8000 // clips.RATE
            picture = av.VideoFrame.from_ndarray(clips.picture(number % 30), "bgr24")
            picture.pts, picture.time_base = 100 * clips.RATE + number, Fraction(1, clips.RATE)
            heard = av.AudioFrame.from_ndarray(
                (np.sin(np.arange(count)) * 20000 * (2 <= t < 2.2)).astype(np.int16)[None], "s16", "mono"
            )
            heard.sample_rate, heard.pts, heard.time_base = 8000, round(8000 * (100 + t)), Fraction(1, 8000)
            container.mux([*video.encode(picture), *sound.encode(heard)])
        container.mux([*video.encode(), *sound.encode()])
    return path


def test_a_converted_part_keeps_its_pictures_colours_and_sound_in_step(tmp_path):
    source, made = with_a_beep(tmp_path / "camcorder.mkv"), tmp_path / "made.mp4"
    write_plain(part := Recording(source, 1.0), made, part)
    assert (plays_as_it_is(source), plays_as_it_is(made)) == (False, True)
    frames = list(Recording(made))
    assert [clips.number_of(frame) for frame in frames] == [n % 30 for n in range(clips.RATE, 3 * clips.RATE)]
    assert clips.looks_right(frames[0].colour(), within=12)
    with av.open(str(made)) as container:
        loud = [frame.time for frame in container.decode(audio=0) if frame.to_ndarray().max() > 0.2]
    assert (loud[0], loud[-1]) == pytest.approx((1.0, 1.2), abs=0.06)


def test_a_live_shot_is_annotated_from_its_kept_replay(flickref, data, tmp_path):
    stored = data.load(data.create(short_log()))
    shot = stored.result.shots[1]
    assert "No pictures" in flickref("export", stored.id, "--shot", 2, "--out", "shot.mp4").last_line
    data.replays.keep(stored.id, shot.t, [(shot.t - 0.7, GREY), (shot.t, GREY), (shot.rest_t + 0.1, GREY)])
    assert flickref("export", stored.id, "--shot", 2, "--out", "shot.mp4").status == 0
    assert plays_as_it_is(tmp_path / "shot.mp4")
    before, *_, after = (
        frame.colour()[: OVERHEAD.size_px[1] - 8].astype(int) for frame in Recording(tmp_path / "shot.mp4")
    )
    _, *on_the_path_mm = shot.observed.paths[0].points[1]
    x, y = OVERHEAD.to_px(on_the_path_mm, 10).round().astype(int)
    assert np.ptp(before[220:]) < 10  # below the score
    assert np.abs(after[y, x] - 128).max() > 50


def test_the_page_converts_and_annotates_in_jobs(client, store, tmp_path):
    video = clips.write(tmp_path / "webcam.avi", range(30), "mjpeg", "yuvj420p")
    match_id = store.create(short_log()[:3], video=video)
    assert ended(client, posted(client, f"/matches/{match_id}/video")["job"])["state"] == "done"
    ready = posted(client, f"/matches/{match_id}/video")
    assert client.get(ready["url"], headers={"Range": "bytes=4-7"}).data == b"ftyp"
    job = client.get(posted(client, f"/matches/{match_id}/annotate")["to"]).json
    assert "no shots" in ended(client, job)["result"]


def test_an_imported_match_cannot_serve_a_file_that_is_no_video(client, store, tmp_path):
    (tmp_path / "notes.txt").write_text("private")
    match_id = store.create([*short_log(), Names(("A", "B"))], video=tmp_path / "notes.txt")
    assert client.get(f"/matches/{match_id}/video").status_code == 400
