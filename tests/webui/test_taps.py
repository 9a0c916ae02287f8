"""No tap loses or doubles a result: double clicks, lost replies, and two scorers at once."""

import pytest
from playwright.sync_api import expect

from referee.model.log import AddTwenty, Setup, SetVerdict
from tests.flickref.live.puppet import simulated
from tests.webui.browser import settle, tap, type_result


def double_click(page, name, slowly=True):
    """With `slowly`, the first click has changed the page before the second comes, as a person's often has."""
    box = page.get_by_role("button", name=name).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        if slowly:
            settle(page)


def lose_replies(page, count):
    """The server gets the next writes, and the page hears nothing. Gives the list of their keys."""
    keys = []

    def lose(route):
        if route.request.method != "POST":
            return route.fallback()
        keys.append(route.request.headers["idempotency-key"])
        reply = route.fetch()
        return route.abort() if len(keys) <= count else route.fulfill(response=reply)

    page.route("**/*", lose)
    return keys


def logged(night, kind):
    return [entry for entry in night.store.load("1").log if isinstance(entry, kind)]


def test_a_double_click_overturns_a_call_once_and_undoes_one_step(night, playing):
    night.correct("add-twenty", side=1)
    tap(playing, "Replay or fix")
    double_click(playing, "It was invalid")
    expect(playing.locator("#call.invalid")).to_be_visible()
    expect(playing.locator("dialog[open]")).to_have_count(0)
    assert len(logged(night, SetVerdict)) == 1

    double_click(playing, playing.locator("#undo").inner_text().replace("\n", " "))
    expect(playing.locator("#call.valid")).to_be_visible()
    assert night.store.load("1").result.now.twenties == (1, 1)


def test_two_quick_taps_on_a_counter_are_two_20s(night, playing):
    double_click(playing, "Add a 20 for Black", slowly=False)
    expect(playing.locator(".side .stepper b")).to_have_text(["1", "2"])


def test_a_double_click_on_join_makes_one_match(site, page):
    match_id = site.store.create([Setup(discs=3), *simulated(rounds=2, discs=3)], source="Webcam")
    whole = site.store.load(match_id).result
    site.services.matches.split("split", match_id, whole.rounds[0].shots[-1].id)
    page.goto(f"{site.url}/matches/{match_id}")
    tap(page, "More")
    double_click(page, "Join the next match to it")
    expect(page.locator(".shot-row")).to_have_count(len(whole.shots))
    assert [match.shots for match in site.services.matches.all()] == [len(whole.shots)]


def test_a_lost_reply_is_asked_for_again_and_counts_once(night, playing):
    keys = lose_replies(playing, 1)
    tap(playing, "Add a 20 for Black")
    expect(playing.locator(".toast")).to_contain_text("a 20 for Black")
    assert (len(keys), len(set(keys)), len(logged(night, AddTwenty))) == (2, 1, 1)


def test_a_result_saved_again_after_no_connection_counts_once(site, page):
    type_result(page, site, ("A", "6"), ("B", "2"))
    page.get_by_label("They played again").check()  # so that only the key can tell the repeat
    keys = lose_replies(page, 3)
    tap(page, "Save")
    expect(page.locator(".refusal")).to_contain_text("No connection")
    tap(page, "Save")
    expect(page.locator(".match-row")).to_have_count(1)
    assert (len(keys), len(set(keys))) == (4, 1)


def test_a_toasts_undo_takes_back_its_own_action_and_not_another_scorers(night, playing):
    tap(playing, "Add a 20 for Black")
    expect(playing.locator(".toast")).to_be_visible()
    night.correct("add-twenty", side=0)
    expect(playing.locator("#undo")).to_contain_text("a 20 for Red")
    playing.locator(".toast").get_by_role("button", name="Undo").click()
    expect(playing.locator(".toast")).to_contain_text("a 20 for Black")
    expect(playing.locator(".side .stepper b")).to_have_text(["2", "0"])


@pytest.mark.parametrize("button", ["New match", "Stop"])
def test_a_match_that_is_left_by_one_tap_comes_back_by_another(night, playing, button):
    tap(playing, "More")
    tap(playing, button)
    playing.locator(".toast").get_by_role("button", name="Undo").click()
    expect(playing.locator(".toast button")).to_have_count(0)
    assert (night.match()["id"], len(night.shots())) == ("1", 2)


def test_a_redraw_keeps_what_was_typed_and_chosen_and_renews_the_rest(site, page):
    page.goto(f"{site.url}/matches")
    fields = page.evaluate(
        """async () => {
          const { redraw } = await import("/static/js/redraw.js");
          const form = (n) => Object.assign(document.createElement("form"), { innerHTML: `
            ${n > 1 ? "<p>A notice</p>" : ""}<input name="typed" value="${n}"><input name="untouched" value="${n}">
            <input type="checkbox" name="ticked"><textarea name="notes">${n}</textarea>
            <select name="chosen"><option selected>a</option><option>b</option></select>` });
          const shown = document.body.appendChild(form(1));
          const { typed, ticked, notes, chosen } = shown.elements;
          [typed.value, ticked.checked, notes.value, chosen.value] = ["mine", true, "a note", "b"];
          redraw(shown, form(2));
          return Object.fromEntries(new FormData(shown));
        }"""
    )
    assert fields == {"typed": "mine", "untouched": "2", "ticked": "on", "notes": "a note", "chosen": "b"}
