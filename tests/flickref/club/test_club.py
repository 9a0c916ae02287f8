from datetime import date, datetime

import pytest

from referee.model.log import AddShot, EndRound, Names, Setup, SetVerdict, Undo
from tests.flickref.live.puppet import GREY, simulated
from tests.flickref.matches.kit import ONE_ROUND, posted, short_log, shots_of, type_in


def table(site, index=0, **choice):
    tables = site.services.standings.tables(**choice)
    return [(" & ".join(line.players), line.points, line.twenties) for line in (tables[index].lines if tables else ())]


def listed(site, **choice):
    return [match.id for match in site.services.matches.all(**choice)]


def on_day(day):
    return datetime.fromisoformat(f"{day}T23:30+10:00")


def by_hand(*calls):
    """A round between A and B. Each call is "20", "-" for a plain shot, or "x" for an invalid one."""
    shots = [AddShot(valid=call != "x", twenty=call == "20") for call in calls]
    return [Setup(ONE_ROUND, 2, len(calls) // 2), Names(("A", "B")), *shots, EndRound()]


def test_a_players_statistics_add_up_over_matches_and_days(site, client, store):
    store.create(by_hand("20", "-", "20", "x"), started=on_day("2025-01-06"))  # A: a perfect round, and a steal
    store.create(by_hand("x", "20", "20", "20"), started=on_day("2025-01-13"))  # B holds with the hammer, 40 to 20
    record = site.services.players.record("A")
    figures = {figure.label: (figure.count, figure.of) for figure in record["player"]["figures"]}
    assert figures["20s"] == (3, 4)
    assert figures["Invalid shots"] == (1, 4)
    assert figures["Rounds won or tied, without the last shot"] == (1, 2)
    assert [(day["day"], day["figures"][0].count) for day in record["days"]] == [
        ("2025-01-06", 2),
        ("2025-01-13", 1),
    ]
    [against] = record["tables"][0]["opponents"]
    assert (against["name"], against["own"].won, against["own"].lost) == ("B", 1, 1)
    assert table(site, first_day=date(2025, 1, 13), last_day=date(2025, 1, 13)) == [("B", 2, 2), ("A", 0, 1)]


def test_a_match_counts_once_it_is_finished_and_named_and_until_it_is_deleted(site, client, store):
    store.create([*short_log()[:6], Names(("A", "B"))])
    match_id = store.create(short_log())
    assert table(site) == []
    site.services.matches.correct("names", match_id, Names(("A", "B")))
    counted = table(site)
    assert sum(points for _, points, _ in counted) == 2
    posted(client, f"/matches/{match_id}", do="delete")
    assert (table(site), listed(site), listed(site, deleted=True)) == ([], ["1"], [match_id])
    posted(client, f"/matches/{match_id}", do="restore")
    assert table(site) == counted


def test_the_games_have_their_own_tables_and_pairs_can_stand_together(site, client):
    type_in(client, "A & C", "B & D", (6, 2), (3, 1))
    type_in(client, "A", "B", (12, 29), rules="traditional")
    assert table(site) == [("B", 29, 0), ("A", 12, 0)]
    assert table(site, 1, game="crokinole") == [("A & C", 6, 3), ("B & D", 2, 1)]
    assert listed(site, player="C") == ["1"]


@pytest.mark.parametrize("sides", [[["A"], ["A"]], [["A"], [" "]], [["A", "B"], ["C"]], [["A"]], [["A" * 99], ["B"]]])
def test_a_result_with_wrong_players_stores_nothing(client, store, sides):
    sent = {f"side-{number}": side for number, side in enumerate(sides)} | {"score": [5, 3]}
    assert client.post("/matches/result?game=crokinole&crokinole-rules=nca", data=sent).status_code == 400
    assert store.database.rows("SELECT * FROM matches") == []


def test_players_are_renamed_and_merged_but_never_with_an_opponent(site, client):
    type_in(client, "Player 1", "B", (5, 3), (1, 0))
    type_in(client, "B", "player one", (2, 6), (0, 2))
    posted(client, "/club/player", player="player one", name=" Player  1 ")
    assert table(site) == [("Player 1", 11, 3), ("B", 5, 0)]
    assert "match 1" in client.post("/club/player", data={"player": "B", "name": "Player 1"}).json["error"]


def test_a_match_is_split_and_joined_again_with_its_corrections_and_replays(site, client, store):
    whole = store.create([Setup(discs=3), *simulated(rounds=2, discs=3)], "final.mp4", span_s=(0, 300))
    first_round, second_round = store.load(whole).result.rounds
    changed = second_round.shots[0]
    store.replays.keep(whole, changed.t, [(changed.t, GREY)])
    site.services.matches.correct("overturn", whole, SetVerdict(changed.id, not changed.valid))
    before = client.get(f"/matches/{whole}/export.json").json
    assert client.post(f"/matches/{whole}?do=split", data={"shot": second_round.shots[-1].id}).status_code == 400

    second = site.services.matches.split("split", whole, first_round.shots[-1].id).match_id
    assert [len(store.load(part).result.rounds) for part in (whole, second)] == [1, 1]
    assert store.load(second).result.shots[0].valid != changed.valid
    (start_s, between_s), second_span_s = (store.load(part).span_s for part in (whole, second))
    assert site.services.matches.following(whole) == second

    joined = site.services.matches.join("join", whole, second).match_id
    assert client.get(f"/matches/{joined}/export.json").json["rounds"] == before["rounds"]
    assert listed(site) == [joined]
    joined_span_s = store.load(joined).span_s
    assert first_round.shots[-1].rest_t <= between_s < changed.t
    assert (start_s, second_span_s, joined_span_s) == (0, (between_s, 300), (0, 300))
    assert store.replays.frames(joined, changed.t) == [(changed.t, GREY)]


def test_two_finished_games_are_joined_and_judged_as_a_race(site, client, store):
    first = store.create(short_log(rounds=2), "evening.mp4")
    second = site.services.matches.split("split", first, store.load(first).result.shots[-1].id).match_id
    joined = site.services.matches.join("join", first, second).match_id
    assert sum(store.load(joined).result.score) == 4
    posted(
        client,
        f"/matches/{joined}/setup",
        game="crokinole",
        discs=3,
        **{"crokinole-rules": "(race)", "crokinole-target": 9},
    )
    assert (store.load(joined).result.rules.target, len(store.load(joined).result.rounds)) == (9, 2)


def test_a_match_is_judged_again_without_its_video(flickref, site, client, store, monkeypatch, tmp_path):
    match_id = store.create(short_log(), video=tmp_path / "gone.mp4")
    monkeypatch.setenv("FLICKREF_DATA", str(store.folder))
    assert "gross rules" in flickref("rejudge", match_id, "--rules", "gross").out
    match = client.get(f"/matches/{match_id}/export.json").json
    assert (match["score"], len(shots_of(match))) == (match["rounds"][0]["totals"], 6)
    assert flickref("rejudge", match_id, "--rules", "icf").status == 2
    site.services.matches.correct("undo", match_id, Undo())
    assert store.load(match_id).result.rules == ONE_ROUND
