"""One game counts once in the standings, and it is the whole one."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile

import pytest

from flickref.review.recording import RecordingLog, ReviewRequest, store_matches
from referee.model.log import EndMatch, Names, Setup
from referee.model.refusal import Question, Refusal
from referee.model.settings import RULE_SETS
from tests.flickref.club.events import key
from tests.flickref.live.puppet import simulated
from tests.flickref.matches.kit import first_shot_clip, short_log
from webui import words

PLAY = simulated(rounds=2, discs=3)
NAMES = Names(("Ann", "Bob"))


@pytest.fixture
def matches(site):
    return site.services.matches


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return first_shot_clip(tmp_path_factory.mktemp("recording") / "final.mp4")


@pytest.fixture
def review(store, matches, clip):
    """Stores a reading of the one recording up to a time, and names and ends its match."""

    def stored(until_s=1000):
        seen = RecordingLog((Setup(discs=3), *takewhile(lambda e: e.t < until_s, PLAY)), (clip,), (0, until_s), ())
        [match_id] = store_matches(store, ReviewRequest(clip, Setup()), seen).match_ids
        matches.correct(key(), match_id, NAMES)
        matches.correct(key(), match_id, EndMatch(store.load(match_id).result.shots[-1].id))
        return match_id

    return stored


def counting(site):
    ids = [match.id for match in site.services.matches.all(counting=True)]
    assert ids == [match.id for match in site.services.matches.all() if match.counts]
    assert sum(line.played for table in site.services.standings.tables() for line in table.lines) == 2 * len(ids)
    return ids


@pytest.mark.parametrize("order", [(15, 1000), (1000, 15)])
def test_the_whole_match_counts_and_not_a_fragment_of_it(site, client, review, order):
    ids = {until_s: review(until_s) for until_s in order}
    assert counting(site) == [ids[1000]]
    assert f"match {ids[1000]}</a>" in client.get(f"/matches/{ids[15]}").text


def test_deleting_reviewing_again_and_restoring_counts_once(site, matches, review):
    first = review()
    deleted = matches.delete(key(), first)
    second = review()
    assert counting(site) == [second]
    site.services.undo(key(), deleted.id)
    assert counting(site) == [first]
    matches.delete(key(), first)
    matches.restore(key(), first)
    assert counting(site) == [first]


def test_a_person_chooses_which_of_two_readings_counts(site, matches, review):
    first, second = review(), review()
    chosen = matches.set_counted(key(), second, True)
    assert counting(site) == [second]
    site.services.undo(key(), chosen.id)
    assert counting(site) == [first]
    with pytest.raises(Refusal, match="same play"):
        matches.join(key(), first, second)


def test_imported_play_that_overlaps_counts_once_and_other_play_counts_too(site, matches, store):
    whole = store.create([Setup(discs=3), *PLAY, NAMES, EndMatch()], "Webcam")
    with store.rehearsal():  # as on another laptop
        part = matches.split(key(), whole, store.load(whole).result.rounds[0].shots[-1].id).match_id
        files = [matches.export(part, "json"), matches.export(store.create(short_log("Ann", "Bob", seed=2)), "json")]
    part, other = (matches.import_files(key(), [("match.json", file)]).match_id for file in files)
    assert store.load(part).result.finished
    assert counting(site) == [other, whole]


def test_any_match_of_the_same_game_is_offered_for_joining_and_a_race_is_then_open_ended(client, matches, store):
    race = Setup(replace(RULE_SETS["nca-race-5"], target=1, play_on_level=False), 2, 3)
    first = store.create([race, *short_log()[1:]], "Webcam")
    second = store.create(short_log(seed=2), "Phone 1", started=datetime.now().astimezone() + timedelta(days=3))
    assert f"Join match {second}" in client.get(f"/matches/{first}/join").text
    assert client.post(f"/matches/{first}", data={"do": "join", "other": second}).status_code == 200
    joined = store.load(first).result
    assert (len(joined.rounds), joined.finished) == (2, True)
    assert words.rules_title(joined.rules) == "Tournament, with no set end"


@pytest.mark.parametrize(("names", "discs"), [(("Bob", "Ann"), 3), (("Ann", "Bob"), 5)])
def test_a_join_that_would_change_a_finished_round_asks_first(matches, store, names, discs):
    first = store.create([Setup(discs=3), *simulated(discs=3), NAMES], "Webcam")
    second = store.create([Setup(discs=discs), *simulated(seed=2, discs=discs), Names(names)], "Phone 1")
    with pytest.raises(Question, match=f"round 1 of match {second} from Ann") as question:
        matches.join(key(), first, second)
    assert len(store.load(first).result.rounds) == 1
    matches.join(key(), first, second, [str(question.value)])
    assert store.load(second).replaced_by == first


def test_the_list_of_matches_is_by_the_date_of_play(matches, store):
    days = [datetime(2025, 3, day).astimezone() for day in (2, 9, 5)]
    for day in days:
        store.create(short_log(), started=day)
    assert [match.started for match in matches.page()[0]] == sorted(days, reverse=True)
