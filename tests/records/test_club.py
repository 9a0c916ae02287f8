from collections import Counter
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from referee.log import AddShot, EndRound, Names, Setup
from tests.live.puppet import GREY, simulated
from tests.records.matches import ONE_ROUND, posted, short_log, shots_of, type_in


def table(client, query=""):
    lines = client.get(f"/records/standings?{query}").json["table"]
    return [(" & ".join(line["players"]), line["points"], line["twenties"]) for line in lines]


def listed(client, query=""):
    return [match["id"] for match in client.get(f"/records/matches?{query}").json["matches"]]


def on_day(day):
    return datetime.fromisoformat(f"{day}T23:30+10:00")


def by_hand(*calls):
    """A round between A and B. Each call is "20", "-" for a plain shot, or "x" for an invalid one."""
    shots = [AddShot(valid=call != "x", twenty=call == "20") for call in calls]
    return [Setup(ONE_ROUND, 2, len(calls) // 2), Names(("A", "B")), *shots, EndRound()]


def test_a_players_statistics_add_up_over_matches_and_days(client, store):
    store.create(by_hand("20", "-", "20", "x"), started=on_day("2025-01-06"))  # A: a perfect round, and a steal
    store.create(by_hand("x", "20", "20", "20"), started=on_day("2025-01-13"))  # B holds with the hammer, 40 to 20
    record = client.get("/records/player?player=A").json
    figures = {figure["label"]: (figure["count"], figure["of"]) for figure in record["player"]["figures"]}
    assert figures["20s"] == (3, 4)
    assert figures["Invalid shots"] == (1, 4)
    assert figures["Rounds won or tied, without the last shot"] == (1, 2)
    assert [(day["day"], day["figures"][0]["count"]) for day in record["days"]] == [
        ("2025-01-06", 2),
        ("2025-01-13", 1),
    ]
    [against] = record["opponents"]
    assert (against["name"], against["own"]["won"], against["own"]["lost"]) == ("B", 1, 1)
    assert table(client, "since=2025-01-13&until=2025-01-13") == [("B", 2, 2), ("A", 0, 1)]


def test_a_match_counts_once_it_is_finished_and_named_and_until_it_is_deleted(client, store):
    store.create([*short_log()[:6], Names(("A", "B"))])
    match_id = store.create(short_log())
    assert table(client) == []
    posted(client, f"/matches/{match_id}/corrections", kind="names", names=["A", "B"])
    counted = table(client)
    assert sum(points for _, points, _ in counted) == 2
    posted(client, f"/matches/{match_id}/deleted", deleted=True)
    assert (table(client), listed(client), listed(client, "deleted=1")) == ([], ["1"], [match_id])
    posted(client, f"/matches/{match_id}/deleted", deleted=False)
    assert table(client) == counted


def test_the_games_have_their_own_tables_and_pairs_can_stand_together(client):
    type_in(client, "A & C", "B & D", (6, 2), (3, 1))
    type_in(client, "A", "B", (12, 29), rules="traditional")
    assert table(client) == [("B", 29, 0), ("A", 12, 0)]
    assert table(client, "game=crokinole&pairs=1") == [("A & C", 6, 3), ("B & D", 2, 1)]
    assert listed(client, "player=C") == ["1"]


@pytest.mark.parametrize("sides", [[["A"], ["A"]], [["A"], [" "]], [["A", "B"], ["C"]], [["A"]], [["A" * 99], ["B"]]])
def test_a_result_with_wrong_players_stores_nothing(client, store, sides):
    assert client.post("/records/result", json={"rules": "nca", "sides": sides, "score": [5, 3]}).status_code == 400
    assert store.database.rows("SELECT * FROM matches") == []


def test_players_are_renamed_and_merged_but_never_with_an_opponent(client):
    type_in(client, "Player 1", "B", (5, 3), (1, 0))
    type_in(client, "B", "player one", (2, 6), (0, 2))
    posted(client, "/records/night", entrants=[["player one"], ["B"]], boards=1)
    posted(client, "/records/rename", name="player one", new_name=" Player  1 ")
    assert table(client) == [("Player 1", 11, 3), ("B", 5, 0)]
    assert sorted(client.get("/records/night").json["sittings"][0][0]["sides"]) == [["B"], ["Player 1"]]
    assert "match 1" in client.post("/records/rename", json={"name": "B", "new_name": "Player 1"}).json["error"]


def test_a_match_is_split_and_joined_again_with_its_corrections_and_replays(client, store):
    whole = store.create([Setup(discs=3), *simulated(rounds=2, discs=3)], "final.mp4", span_s=(0, 300))
    first_round, second_round = store.load(whole).result.rounds
    changed = second_round.shots[0]
    store.replays.keep(whole, changed.t, [(changed.t, GREY)])
    posted(client, f"/matches/{whole}/corrections", kind="set-verdict", shot=changed.id, valid=not changed.valid)
    before = client.get(f"/matches/{whole}/export.json").json
    assert client.post(f"/matches/{whole}/split", json={"shot": second_round.shots[-1].id}).status_code == 400

    second = posted(client, f"/matches/{whole}/split", shot=first_round.shots[-1].id)["id"]
    assert [len(store.load(part).result.rounds) for part in (whole, second)] == [1, 1]
    assert store.load(second).result.shots[0].valid != changed.valid
    (start_s, between_s), second_span_s = (store.load(part).span_s for part in (whole, second))
    assert client.get(f"/matches/{whole}/about").json["next"] == second

    joined = posted(client, f"/matches/{whole}/join", next=second)["id"]
    assert client.get(f"/matches/{joined}/export.json").json["rounds"] == before["rounds"]
    assert listed(client) == [joined]
    joined_span_s = store.load(joined).span_s
    assert first_round.shots[-1].rest_t <= between_s < changed.t
    assert (start_s, second_span_s, joined_span_s) == (0, (between_s, 300), (0, 300))
    assert store.replays.frames(joined, changed.t) == [(changed.t, GREY)]


def test_two_finished_games_are_joined_and_judged_as_a_race(client, store):
    first = store.create(short_log(rounds=2), "evening.mp4")
    second = posted(client, f"/matches/{first}/split", shot=store.load(first).result.shots[-1].id)["id"]
    joined = posted(client, f"/matches/{first}/join", next=second)["id"]
    assert sum(store.load(joined).result.score) == 4
    posted(client, f"/matches/{joined}/rejudge", target=9)
    assert (store.load(joined).result.rules.target, len(store.load(joined).result.rounds)) == (9, 2)


def test_a_match_is_judged_again_without_its_video(flickref, client, store, monkeypatch, tmp_path):
    match_id = store.create(short_log(), video=tmp_path / "gone.mp4")
    monkeypatch.setenv("FLICKREF_DATA", str(store.folder))
    assert "gross rules" in flickref("rejudge", match_id, "--rules", "gross").out
    match = client.get(f"/matches/{match_id}/export.json").json
    assert (match["score"], len(shots_of(match))) == (match["rounds"][0]["totals"], 6)
    assert flickref("rejudge", match_id, "--rules", "icf").status == 2
    posted(client, f"/matches/{match_id}/corrections", kind="undo")
    assert store.load(match_id).result.rules == ONE_ROUND


def to_play(client):
    return [
        pairing
        for sitting in client.get("/records/night").json["sittings"]
        for pairing in sitting
        if not pairing["match"]
    ]


def play_by_hand(client, pairing, score=(5, 3)):
    type_in(client, *(" & ".join(side) for side in pairing["sides"]), score)


def test_five_players_on_a_board_with_a_camera_and_one_without(open_night):
    night = open_night()
    client, points, twenties = night.client, Counter(), Counter()
    type_in(client, "A", "B", (8, 0))  # a friendly before the night began
    posted(client, "/records/night", entrants=[[name] for name in "ABCDE"], boards=2)
    met = Counter(frozenset(side[0] for side in pairing["sides"]) for pairing in to_play(client))
    assert (len(met), set(met.values())) == (10, {1})
    for seed, pairing in enumerate(to_play(client)):
        names = [name for (name,) in pairing["sides"]]
        if pairing["board"] == 1:
            assert client.get("/choices?board=1").json["pairing"] == names
            match_id = night.match()["id"]
            night.store.append(match_id, Setup(ONE_ROUND, 2, 3))
            night.camera().show(*simulated(seed=seed, discs=3))
            night.correct("names", names=names)
            match = night.store.load(match_id).result
            score, scored = match.score, match.twenties
            posted(client, "/boards/1/new-match", same_players=False)
        else:
            score, scored = (5, 3), (seed, 1)
            type_in(client, *names, score, scored)
        points.update(dict(zip(names, score, strict=True)))
        twenties.update(dict(zip(names, scored, strict=True)))
    final = client.get("/records/night").json["table"]
    assert to_play(client) == []
    assert {line["players"][0]: (line["played"], line["points"], line["twenties"]) for line in final} == {
        name: (4, points[name], twenties[name]) for name in "ABCDE"
    }
    merits = [(line["points"], line["twenties"]) for line in final]
    assert merits == sorted(merits, reverse=True)


def test_a_late_comer_meets_everyone_and_a_leaver_keeps_their_result(client):
    posted(client, "/records/night", entrants=[[name] for name in "ABCD"], boards=2)
    done, under_way, *_ = to_play(client)
    play_by_hand(client, done)
    [leaver] = done["sides"][0]
    here = [name for name in "ABCDE" if name != leaver]
    posted(client, "/records/night", entrants=[[name] for name in here], boards=2)
    left = to_play(client)
    assert left[0] == under_way
    assert len({frozenset(map(tuple, pairing["sides"])) for pairing in left}) == len(left) == 6
    assert not any([leaver] in pairing["sides"] for pairing in left)
    assert client.get("/records/night").json["table"][0]["players"] == [leaver]


def test_eleven_rotating_partners_play_about_equally_and_score_alone(client):
    posted(client, "/records/night", entrants=[[f"P{n}"] for n in range(11)], boards=3, games=6)
    for pairing in to_play(client):
        play_by_hand(client, pairing)
    played = [line["played"] for line in client.get("/records/night").json["table"]]
    assert (len(played), max(played) - min(played)) == (11, 1)


def test_fixed_pairs_stand_as_pairs_until_the_night_is_ended(client):
    posted(client, "/records/night", entrants=[["A", "B"], ["C", "D"], ["E", "F"]], boards=1)
    for pairing in to_play(client):
        play_by_hand(client, pairing)
    assert sorted(line["players"] for line in client.get("/records/night").json["table"]) == [
        ["A", "B"],
        ["C", "D"],
        ["E", "F"],
    ]
    client.delete("/records/night")
    assert client.get("/records/night").json == {"plan": None}


BODIES = {
    "/records/result": {"rules": "nca", "sides": [["A"], ["B"]], "score": [5, 3], "twenties": [1, 1]},
    "/records/rename": {"name": "A", "new_name": "A"},
    "/records/night": {"entrants": [["A"], ["B"], ["C"], ["D"]], "boards": 1, "rules": "nca", "games": 0},
    "/records/open": {"path": "/no/such/video", "options": {}},
    "/records/uploads": {"size": 5},
    "/records/calibration/1": {"t": 0, "game": "carrom", "points_px": []},
    "/matches/1/playback": {"convert": False},
    "/matches/1/video": {"path": "/no/such/video"},
    "/matches/1/rejudge": {"rules": "classic", "target": 5},
    "/matches/1/split": {"shot": 4},
    "/matches/1/join": {"next": "2"},
}
ODD = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 2, 10**9, 10**30, 1.5, "", "A", "icf", "three-player", "\0", "~nobody-here", "x" * 5000]
    ),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


def test_odd_requests_are_refused_and_never_a_fault(client, store):
    store.create(short_log("A", "B"))
    fields = [(path, key) for path, body in BODIES.items() for key in body]
    pages = ["matches", "standings", "standings.csv", "player", "calibration/1"]
    keys = ["game", "since", "player", "page", "t"]

    @settings(derandomize=True, max_examples=250, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(fields), st.sampled_from(pages), st.sampled_from(keys), ODD)
    def send(field, page, query_key, value):
        path, key = field
        assert client.post(path, json=BODIES[path] | {key: value}).status_code < 500
        assert client.get(f"/records/{page}", query_string={query_key: str(value)}).status_code < 500

    send()
    assert client.get("/records/night").status_code == 200
