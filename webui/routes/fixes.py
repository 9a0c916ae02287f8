"""Fixing a match, live or stored: the sheets that offer the fixes, the route that takes them, the check, and Undo."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.model.match import JudgedShot, Match, Piece, Round
from webui import forms, words
from webui.access import scorer_only
from webui.context import about, acted, services
from webui.requests import Refused, parsed

routes = Blueprint("fixes", __name__)

MOST_ENTRIES = 8  # an answer to a question takes five at most


@routes.route("/matches/<match_id>/fix", methods=["GET", "POST"])
def sheet(match_id: str) -> ResponseReturnValue:
    """The address names what to fix: a round, or a shot, a disc or a bare place; or with none, play as it stands."""
    if request.method == "POST":
        sent = parsed(forms.text("entry"))
        entries = [services.views.correction(entry) for entry in (sent if isinstance(sent, list) else [sent])]
        if len(entries) > MOST_ENTRIES:
            raise Refused(f"One tap makes {MOST_ENTRIES} changes at most.")
        if overtaken := _overtaken(match_id):
            return forms.done(overtaken)
        revision = forms.whole("revision")
        return acted(
            services.matches.correct(forms.key(), match_id, *entries, revision=revision, agreed=forms.agreed())
        )
    stored = services.matches.load(match_id)
    match, given = stored.result, about(stored)
    if forms.whole("revision") not in (None, stored.revision):
        raise Refused("This match has just been split, joined or reviewed again. Load the page again.", 409)
    if match.game is None:
        raise Refused("Choose the rules first, or wait until the board is found.", 409)
    if (round_id := forms.whole("round")) is not None:
        return render_template("fixes/round.html", round=round_of(match, round_id), **given)
    shot_id = forms.whole("shot")
    if shot_id is None:
        given["fix_url"] += f"&latest={_latest_seen(match)}"
        template = "fixes/totals.html" if forms.flag("totals") else "fixes/now.html"
        return disc_sheet(match.now.discs, None, given) or render_template(template, **given)
    round_, shot = shot_of(match, shot_id)
    return disc_sheet(shot.discs, shot_id, given) or render_template(
        "fixes/shot.html", round=round_, shot=shot, **given
    )


def _latest_seen(match: Match) -> int:
    """The id of the last shot that the camera saw, or 0."""
    return max((shot.id for shot in match.shots if shot.observed), default=0)


def _overtaken(match_id: str) -> str | None:
    """What to say if a sheet of play as it stood has been left open while another shot was played."""
    match, shown = services.matches.load(match_id).result, forms.whole("latest")
    if shown is None or shown >= _latest_seen(match) or services.store.answer(forms.key()):
        return None
    return f"Nothing was changed: {words.seat_name(match, match.shots[-1].seat)} has played since that was opened."


def disc_sheet(discs: tuple[Piece, ...], shot_id: int | None, given: dict[str, Any]) -> str | None:
    """The sheet for the disc or the bare place that was tapped, if the address names one."""
    if forms.text("at"):
        return render_template("fixes/place.html", at_mm=parsed(forms.text("at")), shot_id=shot_id, **given)
    if not forms.text("disc"):
        return None
    for disc in discs:
        if str(disc.id) == forms.text("disc"):
            return render_template("fixes/disc.html", disc=disc, shot_id=shot_id, **given)
    raise Refused("That disc has left the board.", 404)


@routes.get("/matches/<match_id>/check")
@scorer_only
def check(match_id: str) -> ResponseReturnValue:
    """Signing a match off. Each answer is an ordinary fix, after which the page shows the next step."""
    stored = services.matches.load(match_id)
    if stored.gone or not stored.result.shots:
        return redirect(url_for("matches.page", match_id=match_id))
    return render_template("fixes/check.html", step=services.checks.step(stored), **about(stored))


@routes.post("/<any(undo, redo):way>")
def undo(way: str) -> ResponseReturnValue:
    if way == "undo":
        return forms.done(services.undo(forms.key(), forms.text("action")).label)
    receipt = services.redo(forms.key(), forms.text("action"))
    return forms.done(receipt.label, undo=url_for(".undo", way="undo", action=receipt.id))


def round_of(match: Match, round_id: int) -> Round:
    for round_ in match.rounds:
        if round_.id == round_id:
            return round_
    raise Refused("That round is no longer in the match.", 404)


def shot_of(match: Match, shot_id: int) -> tuple[Round, JudgedShot]:
    for round_ in match.rounds:
        for shot in round_.shots:
            if shot.id == shot_id:
                return round_, shot
    raise Refused("That shot is no longer in the match.", 404)
