"""Checking a live board's table, and forgetting one that is remembered."""

from typing import TYPE_CHECKING

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from webui import forms, words
from webui.context import about, manager, services

if TYPE_CHECKING:
    from flickref.live.board import LiveBoard

routes = Blueprint("tables", __name__)


@routes.post("/boards/<int:number>/table")
def check(number: int) -> ResponseReturnValue:
    live, verb = manager.board(number), forms.text("do")
    if verb == "skip":
        live.table.skip()
        return forms.done("You can check it later, under More.")
    if verb == "begin":
        _begin(live)
        return forms.done(to=url_for("play.board", number=number))
    session = live.table.check
    if verb == "case" and session and session.verdict:
        job = services.videos.save_check_case(session.footage)
        return forms.done(to=url_for("reviews.job", job_id=job["id"]))
    if verb == "play" and session and session.holds_board and not session.is_ready_for_play:
        forms.ask("The camera still sees pieces of the check on the board. They would count. Play all the same?")
    live.go_on_checking(verb, forms.text("step"))
    return forms.done()


@routes.post("/tables/<int:table_id>/forget")
def forget(table_id: int) -> ResponseReturnValue:
    forms.ask("Forget all that was learned of this table? Its matches stay as they are.")
    manager.forget_table(table_id)
    return forms.done("The table is forgotten.")


def check_page(live: "LiveBoard") -> str:
    return render_template("play/table_check.html", live=live, session=live.table.check, **about(live.stored))


def _begin(live: "LiveBoard") -> None:
    """Between two rounds the match stays on the board. One that is in mid-round is put aside."""
    live.require_board_in_view()
    match = live.stored.result
    if words.open_round(match) and not (match.finished or live.table.is_checking):
        what = "A practice" if match.practice else f"A {words.round_word(match)}"
        forms.ask(f"{what} is being played. Leave this match for the check? It can be resumed later.")
        live.new_match(forms.key(), same_players=True)
    live.check_table()
