"""A club night in the browser."""

import html
import io
import re

import pytest
from playwright.sync_api import expect

from referee.model.event_plan import Format
from referee.model.log import TypedRound
from referee.model.observed import Settled
from tests.flickref.club.events import Organiser, key
from tests.flickref.live.puppet import GREY, simulated
from tests.flickref.matches.kit import ONE_ROUND, posted, rows_of
from tests.webui.browser import PHONE, answer, tap

ELSEWHERE = {"REMOTE_ADDR": "192.0.2.7"}
SIDES = ("top", "bottom", "left", "right")


def type_result(page, *score):
    for field, points in zip(page.get_by_role("dialog").get_by_label("Points").all(), score, strict=True):
        field.fill(str(points))
    page.get_by_role("dialog").locator("button.primary").dblclick()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_two_pools_and_a_final_with_results_from_a_camera_a_card_and_the_organiser(night, page):
    night.services.rules.add_house_rules("Short", 'rules = "nca"\nname = "Short"\nrounds = 1\ndiscs = 2')
    page.goto(f"{night.url}/club/event")
    tap(page, "Start an event")
    page.get_by_label("Who is here").fill("Players\n1. Ann\n2. <b>Bob</b>\n3. Cy, Di\n")
    expect(page.get_by_role("listitem")).to_have_text(["Ann", "<b>Bob</b>", "Cy", "Di"])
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
    expect(page.get_by_role("dialog").locator(".tie")).to_contain_text(by_card)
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

    page.goto(f"{night.url}/club/event?view=tv")
    expect(page.locator(".champion")).to_contain_text(final.teams[1][0])
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("No connection")


def test_a_result_that_came_while_the_organisers_form_was_open_is_replaced_only_on_purpose(site, page):
    organiser = Organiser(site.services, "ABCD", boards=1)
    game = organiser.state.on_board[1]
    page.goto(f"{site.url}/club/event")
    tap(page, "Result of board 1")
    organiser.enter(game, (5, 3))
    for field, points in zip(page.get_by_role("dialog").get_by_label("Points").all(), ("2", "6"), strict=True):
        field.fill(points)
    for yes, score in ((False, (5, 3)), (True, (2, 6))):
        asked = answer(page, yes)
        tap(page, "Save")
        assert f"meanwhile: {game.teams[0][0]} 5, {game.teams[1][0]} 3." in asked[0]
        assert organiser.state.game(game.pairing.id).result.score == score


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


def test_the_tv_shows_the_games_won_and_the_score_of_the_game_in_play(site, page):
    organiser = Organiser(site.services, "AB", Format.KNOCKOUT, "icf", boards=1)
    organiser.enter(organiser.state.on_board[1], (25, 12))
    page.goto(f"{site.url}/club/event?view=tv")
    entrants = page.get_by_role("region", name="Table 1").locator(".entrant")
    expect(entrants).to_have_text(["A 1 game", "B 0 games"])
    site.services.cards.save_round(key(), 1, site.services.cards.card(1).stored.id, TypedRound((7, 0)), 0, None, "")
    expect(entrants).to_have_text(["A 1 game 0", "B 0 games 7"])


def test_an_icf_card_holds_the_queens_and_its_event_on_one_page(site, page):
    organiser = Organiser(site.services, "AB", rules="icf", boards=1)
    while (card := site.services.cards.card(1)).game:  # whoever breaks first wins five boards of eight
        after = len(card.stored.result.rounds)
        board = {"left": [1, 0] if after < 3 else [0, 1], "queen": int(after < 3), "after": after}
        posted(site.client, f"/card/{site.services.cards.token(1)}", match=card.stored.id, **board)
    page.goto(f"{site.url}/club/card/{organiser.state.games[0].matches[-1].id}")
    expect(page.get_by_text("Club night · Game 1 · Table 1 ·")).to_be_visible()
    expect(page.get_by_role("cell", name="✓")).to_have_count(24)
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="Letter", margin=dict.fromkeys(SIDES, "15mm")))) == 1


@pytest.mark.parametrize("name", ["Elena Rossi", "Zoé", "O'Neil (2)"])
def test_a_card_takes_a_photo_whoever_is_scoring(site, name):
    Organiser(site.services, [name, "Bob"], boards=1)
    card = site.client.get(f"/card/{site.services.cards.token(1)}", query_string={"by": name}).text
    action = html.unescape(re.search(r'action="(/photo[^"]*)"', card)[1])
    reply = site.client.post(action, data={"file": (io.BytesIO(GREY), "board.jpg")})
    assert reply.status_code == 200, reply.json


# The numbers on the page that stand to the left of the one before them in the same line of the same paragraph.
TURNED_ROUND = """() => {
  const turned = [], texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  for (let last; texts.nextNode(); )
    for (const found of texts.currentNode.data.matchAll(/[0-9]+/g)) {
      const range = new Range(), block = texts.currentNode.parentElement.closest("p, h1, h2, td, div");
      range.setStart(texts.currentNode, found.index);
      range.setEnd(texts.currentNode, found.index + found[0].length);
      const { x, y, width } = range.getBoundingClientRect();
      if (width && last?.block === block && last.y === y && x < last.x) turned.push(block.textContent);
      last = { block, x, y };
    }
  return turned;
}"""


def test_right_to_left_names_turn_no_score_round(site, page):
    organiser = Organiser(site.services, ["علي حسن", "عمر", "דנה"], rules=ONE_ROUND, boards=1)
    match_id = site.services.cards.card(1).stored.id
    site.services.cards.save_round(key(), 1, match_id, TypedRound((30, 5)), 0, None, "")
    card = f"card/{site.services.cards.token(1)}"
    for path in (card, f"club/event?event={organiser.id}", f"matches/{match_id}", f"games/{match_id}", "club"):
        page.goto(f"{site.url}/{path}")
        assert page.locator("main bdi").count()
        assert page.evaluate(TURNED_ROUND) == [], path
        assert "bdi" not in page.title()
