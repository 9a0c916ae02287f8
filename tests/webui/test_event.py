"""A club night in the browser."""

import pytest
from playwright.sync_api import expect

from referee.model.event_plan import Format
from referee.model.log import TypedRound
from referee.model.observed import Settled
from tests.flickref.club.events import Organiser, key
from tests.flickref.live.puppet import simulated
from tests.flickref.matches.kit import rows_of
from tests.webui.browser import PHONE, tap

ELSEWHERE = {"REMOTE_ADDR": "192.0.2.7"}


def type_result(page, *score):
    for field, points in zip(page.get_by_role("dialog").get_by_label("Points").all(), score, strict=True):
        field.fill(str(points))
    page.get_by_role("dialog").locator("button.primary").dblclick()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_two_pools_and_a_final_with_results_from_a_camera_a_card_and_the_organiser(night, page):
    night.services.rules.add_house_rules("Short", 'rules = "nca"\nname = "Short"\nrounds = 1\ndiscs = 2')
    page.goto(f"{night.url}/club/event")
    tap(page, "Start an event")
    page.get_by_label("Who is here").fill("Ann\n<b>Bob</b>\nCy\nDi\n")
    page.get_by_label("Boards", exact=True).fill("2")
    page.get_by_label("Pools A round-robin").check()
    page.get_by_label("How many go on").fill("2")
    page.get_by_label("Play-offs race to").fill("5")
    page.get_by_text("More").first.click()
    page.get_by_label("Short").check()
    tap(page, "Make the pairings")
    expect(page.get_by_role("region", name="Board 2")).to_be_visible()
    events = night.services.events
    called = events.state(1).on_board

    night.camera().pulse()
    night.camera().play(iter(simulated(discs=2)), shots=4)
    night.camera().show(Settled(night.match()["t"] + 5, ()))
    [by_camera], [by_card] = called[1].teams[night.match()["winner"]], called[2].teams[1]

    phone = page.context.new_page()
    phone.set_viewport_size(PHONE)
    phone.goto(f"{night.url}/card/{night.services.cards.token(2)}")
    tap(phone, by_card)
    expect(phone.get_by_text("Who is scoring?")).to_be_hidden()
    for field, points in zip(phone.get_by_label("Points on the board").all(), ("5", "15"), strict=True):
        field.fill(points)
    tap(phone, f"More 20s for {by_card}")
    phone.get_by_role("button", name="Save round 1").dblclick()
    expect(phone.get_by_text("Last game here")).to_be_visible()

    page.get_by_role("region", name="Latest results").get_by_role("link", name=by_card).click()
    expect(page.get_by_role("dialog")).to_contain_text(f"{by_card}, on board 2's card: round 1, 5\u201335")
    page.keyboard.press("Escape")
    expect(page.locator("dialog[data-url]")).to_have_count(0)
    tap(page, "Start the play-offs")
    tap(page, "Make the bracket")
    expect(page.get_by_role("region", name="Board 1")).to_contain_text("Final")
    final = events.state(1).on_board[1]
    assert sorted(final.teams) == sorted([(by_camera,), (by_card,)])
    expect(page.locator("dialog[data-url]")).to_have_count(0)
    tap(page, "Result of board 1")
    type_result(page, 2, 6)
    expect(page.locator(".champion")).to_contain_text(final.teams[1][0])
    tap(page, "End the event")
    expect(page.get_by_role("button", name="Reopen the event")).to_be_visible()
    assert len(rows_of(night.client.get("/club/event?event=1&csv=games").data)) == 3


def test_a_phone_with_a_boards_code_can_score_that_board_and_no_more(site):
    Organiser(site.services, "ABCD", boards=2)
    own, other = (site.services.cards.card(board).stored.id for board in (1, 2))
    token, sent = site.services.cards.token(1), {"points": [30, 5], "twenties": [0, 1], "after": 0}

    def status(path, **more):
        return site.client.post(path, data=sent | more, environ_overrides=ELSEWHERE).status_code

    assert [status(f"/card/{token}", match=own) for _ in range(2)] == [200, 200]
    assert status(f"/card/{token}", match=other) == 400
    assert status(f"/card/2{token[1:]}", match=other) == 403
    assert status("/club/event/game?event=1&pairing=1", score=[8, 0]) == 401
    assert site.client.get("/club/event/codes?event=1", environ_overrides=ELSEWHERE).status_code == 401
    assert [len(site.store.load(id_).result.rounds) for id_ in (own, other)] == [1, 0]


@pytest.mark.parametrize("format_", [Format.SWISS, Format.KNOCKOUT])
def test_every_page_of_an_icf_event_is_drawn(site, format_):
    organiser = Organiser(site.services, "ABC", format_, "icf", boards=1, games=2)
    game = organiser.state.on_board[1]
    organiser.enter(game, (25, 12))
    second = site.services.cards.card(1).stored.id
    for after, totals in enumerate([(7, 0), (0, 4), (2, 0)]):
        site.services.cards.save_round(key(), 1, second, TypedRound(totals), after, None, "")
    sheets = (f"event/{part}?event=1&pairing={game.pairing.id}" for part in ("game", "games", "people", "codes"))
    for path in ("event", "event?view=tv", "event?view=print", "events", "events?season=0", *sheets):
        assert site.client.get(f"/club/{path}").status_code == 200, path
    assert "Game 2 of 3" in site.client.get(f"/card/{site.services.cards.token(1)}").text
    assert "<td>2</td>\n      <td>9</td>" in site.client.get(f"/club/card/{second}").text
