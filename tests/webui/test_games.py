"""Games at home, each played to its end on a phone: by photos, relaxed, and alone."""

import re
from threading import Event

import cv2
import pytest
from playwright.sync_api import expect

from flickref.live.manager import SAMPLES
from referee.model.board import Colour
from referee.model.log import TypedResult
from tests.flickref.live.puppet import simulated
from tests.flickref.matches.kit import SAMPLE_SHOTS
from tests.webui.browser import PHONE, answer, tap
from vision.sources.recording import Recording

PHOTO_MS = 60_000


@pytest.fixture
def phone(page):
    page.set_viewport_size(PHONE)
    return page


@pytest.fixture(scope="module")
def photo():
    """The sample's board after its first shots, as a file to upload."""
    frame = next(iter(Recording(SAMPLES / "rendered-crokinole.mp4", SAMPLE_SHOTS[3]["rest_t"] + 0.3)))
    return {"name": "board.jpg", "mimeType": "image/jpeg", "buffer": cv2.imencode(".jpg", frame.colour())[1].tobytes()}


def start(site, page, game, *names):
    page.goto(site.url)
    tap(page, re.compile("^Start a game"))
    page.get_by_role("radio", name=game, exact=True).check()
    for field, name in zip(page.locator("[name=name]").all(), names, strict=False):
        field.fill(name)


def type_round(page, number, *points):
    expect(page.get_by_role("button", name=f"Save round {number}")).to_be_visible()
    for field, each in zip(page.get_by_label("Points on the board").all(), points, strict=True):
        field.fill(str(each))
    tap(page, f"Save round {number}")


def test_a_game_by_photos_and_typed_totals_is_stored_with_its_photo(site, phone, photo):
    start(site, phone, "Crokinole", "Ann", "Bo")
    tap(phone, "Start")
    phone.get_by_label("Take a photo").set_input_files(photo)
    totals = phone.locator("#photo-totals > div > b")
    expect(phone.locator(".reading .disc").first).to_be_attached(timeout=PHOTO_MS)
    ann, bo = map(int, totals.all_inner_texts())
    for _ in range(3):
        tap(phone, "Add a 20 for Ann")
    tap(phone, re.compile("Add a .* disc worth 10"))  # and the 20s stay as they were counted
    expect(totals).to_have_text([str(ann + 70), str(bo)])
    expect(totals.first).to_be_in_viewport()
    tap(phone, "Mark the board by hand")
    expect(phone.locator(".grip")).to_have_count(4)
    tap(phone, "Use these marks")
    expect(totals).to_have_text([str(ann + 70), str(bo)], timeout=PHOTO_MS)
    tap(phone, "Save round 1")
    expect(phone.locator(".score")).to_have_text(["2", "0"])
    [first] = site.store.load("1").result.rounds
    assert first.twenties[0] >= 3
    assert first.totals == (ann + 70, bo)

    tap(phone, re.compile("^Round 1"))
    expect(phone.locator(".round-photo")).not_to_have_js_property("naturalWidth", 0)
    tap(phone, "Close")
    for number, totals in enumerate([(10, 25), (15, 15), (40, 5)], 2):
        type_round(phone, number, *totals)
    expect(phone.get_by_role("heading", name="Ann won, 5 to 3.")).to_be_visible()
    assert [line.points for line in site.services.standings.tables()[0].lines] == [5, 3]
    tap(phone, "Rematch")
    expect(phone.locator(".score")).to_have_text(["0", "0"])


def test_a_round_that_two_phones_save_counts_once(site):
    sent = {"game": "crokinole", "crokinole-rules": "nca", "name": ["Ann", "Bo"]}
    site.client.post("/play/new", data=sent)
    replies = [site.client.post("/matches/1/rounds", data={"after": 0, "points": [30, 5]}) for _ in range(2)]
    assert "saved already" in replies[1].json["message"]
    assert site.store.load("1").result.score == (2, 0)


def test_a_rematch_that_both_players_ask_for_is_one_game(site):
    site.client.post("/play/new", data={"game": "carrom", "carrom-rules": "icf", "name": ["Ann", "Bo"]})
    site.services.matches.correct("result", "1", TypedResult((25, 9)))
    assert [site.client.post("/matches/1", data={"do": "rematch"}).json["to"] for _ in range(2)] == ["/games/2"] * 2


def test_a_carrom_board_is_scored_from_the_coins_left_and_the_queen(site, phone):
    start(site, phone, "Carrom", "Ann", "Bo")
    phone.get_by_role("spinbutton", name="Race to").fill("7")
    tap(phone, "Start")
    phone.get_by_label("Coins left").first.fill("0")
    phone.get_by_label("Coins left").last.fill("4")
    phone.get_by_label("Ann covered the queen").check()
    tap(phone, "Save board 1")
    expect(phone.get_by_role("heading", name="Ann won, 7 to 0.")).to_be_visible()
    [board] = site.store.load("1").result.rounds
    assert (board.coins_left, board.queen) == ((0, 4), 0)


def test_a_lone_photo_is_scored_fixed_and_given_its_20s(site, phone, photo, request):
    phone.goto(f"{site.url}/photo")
    phone.get_by_label("Take or choose").set_input_files({**photo, "buffer": b"no picture"})
    expect(phone.get_by_role("alert")).to_contain_text("That file", timeout=PHOTO_MS)
    seen_waiting = Event()
    request.addfinalizer(seen_waiting.set)
    site.services.photos._reader.submit(seen_waiting.wait)
    phone.get_by_label("Take another").set_input_files(photo)
    expect(phone.get_by_role("progressbar", name="Scoring the photo")).to_be_visible()
    seen_waiting.set()
    expect(phone.locator("#reading")).to_be_visible(timeout=PHOTO_MS)
    token = phone.url.rpartition("/")[2]
    while discs := site.services.photos.find(token).match.now.discs:
        expect(phone.locator(".reading .disc")).to_have_count(len(discs))
        tap(phone, re.compile("disc, "))
        expect(phone.get_by_role("img", name="The disc, enlarged")).to_be_visible()
        tap(phone, "Remove it")
        expect(phone.locator("dialog[open], [aria-busy]")).to_have_count(0)
    tap(phone, re.compile("^Add a 20"))
    expect(phone.locator(".brief > div > b")).to_have_text(["20", "0"])
    assert site.services.photos.find(token).counts([Colour.FIRST])[0].twenties == 1
    assert not site.services.matches.all()


def choose_mode(page, mode, *names):
    tap(page, "Who is playing?")
    for seat, name in zip(("bottom", "top"), names, strict=False):
        page.get_by_label(f"Player at the {seat}").fill(name)
    page.get_by_role("radio", name=mode).check()
    tap(page, "Save")
    expect(page.locator("dialog[open]")).to_have_count(0)


def test_in_a_relaxed_game_a_miss_is_told_gently_and_taken_again_and_a_20_is_cheered(night, phone, entries):
    night.camera().show(next(entries), next(entries))
    phone.add_init_script(
        "localStorage['flickref caller'] = 'on'; notes = 0; OscillatorNode.prototype.start = () => notes++"
    )
    phone.add_init_script("OscillatorNode.prototype.stop = speechSynthesis.speak = () => {}")
    phone.goto(night.url)
    choose_mode(phone, "Relaxed", "Ann", "Bo")
    night.camera().play(entries, shots=1)
    expect(phone.locator(".shot-row")).to_have_count(1)
    assert phone.evaluate("notes") > 0
    night.camera().play(entries, shots=2)
    expect(phone.locator("#call.gentle")).to_be_visible()
    match = night.store.load("1").result
    shooter = match.sides[match.shots[-1].side]
    tap(phone, "Take it again")
    expect(phone.locator(".shot-row")).to_have_count(2)
    expect(phone.locator("#call")).to_contain_text(f"{shooter.name} plays again.")
    expect(phone.get_by_role("button", name="Take it again")).to_have_count(0)
    assert night.store.load("1").result.now.side == shooter.id
    answer(phone, yes=True)
    tap(phone, "More")
    tap(phone, "End the match")
    expect(phone.locator(".end h2")).to_have_text(re.compile("(Ann|Bo) won"))


def test_a_practice_shows_its_rate_and_misses_and_the_next_its_best(night, phone):
    entries = iter(simulated(steps="twenty twenty twenty stays twenty", rounds=0))
    phone.goto(f"{night.url}/play/new")
    tap(phone, "Practise alone")
    assert night.services.matches.setup_of("1").players == 1
    choose_mode(phone, "Practice", "Ann")
    night.camera().play(entries, shots=1)
    expect(phone.locator(".practice .score")).to_have_text("1/1")
    night.camera().play(entries, shots=4)
    expect(phone.locator(".practice .score")).to_have_text("80%")
    expect(phone.locator(".shot-map .drawing .trace.stop")).to_have_count(1)
    expect(phone.locator(".shot-row .tag:last-child")).to_have_text(["✓ 20", "No 20", *["✓ 20"] * 3])
    assert all("80%" in night.client.get(path).text for path in ("/play", "/matches", "/matches/1", "/matches/1/sheet"))
    tap(phone, "More")
    tap(phone, "End the practice")
    tap(phone, "Play again")
    expect(phone.locator(".practice .badges")).to_contain_text("Best run so far: 3")
    assert not night.services.standings.tables()
