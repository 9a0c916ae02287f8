"""Recordings: having them reviewed, playing and exporting their video, and the jobs that this takes."""

import re

from flask import Blueprint, Response, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from referee.model.log import Setup
from webui import forms
from webui.access import laptop_only, scorer_only, takes_files
from webui.context import acted, services
from webui.drawings import Json
from webui.requests import MOST_SLICE_BYTES, Refused
from webui.routes.setup import chosen_rules, rules_choices

routes = Blueprint("reviews", __name__)

LATEST_S = 10**6  # eleven days into a recording


@routes.get("/matches/review")
@scorer_only
def page() -> str:
    return render_template("matches/review.html", jobs=services.reviews.reviews(), choices=rules_choices())


@routes.post("/matches/review")
@laptop_only
def open_path() -> ResponseReturnValue:
    services.reviews.open(forms.key(), forms.text("path"), *_options(), join=forms.flag("join"))
    return forms.done()


@routes.post("/uploads")
def begin_upload() -> Json:
    upload_id = services.reviews.begin_upload(forms.whole("size") or 0)
    return {"id": upload_id, "url": url_for(".upload", upload_id=upload_id)}


@routes.route("/uploads/<upload_id>", methods=["PUT", "POST", "DELETE"])
@takes_files(MOST_SLICE_BYTES)
def upload(upload_id: str) -> ResponseReturnValue:
    """PUT adds a slice, POST has the whole reviewed, and DELETE gives up."""
    if request.method == "PUT":
        services.reviews.add_slice(upload_id, request.args.get("offset", 0, int), request.get_data())
    elif request.method == "POST":
        services.reviews.finish_upload(
            forms.key(),
            upload_id,
            forms.text("name"),
            *_options(),
            modified_s=forms.whole("modified_s"),
            hold=forms.flag("hold"),
            held=forms.texts("held"),
            join=forms.flag("join"),
        )
    else:
        services.reviews.abandon_upload(upload_id)
    return forms.done()


def _options() -> tuple[Setup, float, float | None]:
    setup = Setup(chosen_rules()[0], forms.whole("players"), forms.whole("discs"))
    return setup, _seconds("from") or 0, _seconds("to")


def _seconds(name: str) -> float | None:
    if not (typed := forms.text(name)):
        return None
    if not re.fullmatch(r"([0-9]{1,3}:){0,2}[0-9]{1,6}", typed):
        raise Refused(f'"{typed[:20]}" is not a time. Write it as 1:30, or 1:10:00.')
    return sum(int(part) * 60**place for place, part in enumerate(reversed(typed.split(":"))))


@routes.route("/jobs/<job_id>", methods=["GET", "POST"])
@scorer_only
def job(job_id: str) -> ResponseReturnValue:
    """POST cancels it, or dismisses one that has ended. `match` is the match whose page started it."""
    back = url_for("matches.page", match_id=forms.text("match")) if forms.text("match") else None
    if request.method == "POST":
        services.reviews.drop_job(job_id)
        return forms.done(to=back)
    found = services.reviews.job(job_id)
    return render_template("matches/job.html", job=found, back=back) if forms.wants_html() else found


@routes.route("/recordings/<subject>/marks", methods=["GET", "POST"])
@scorer_only
def mark_by_hand(subject: str) -> ResponseReturnValue:
    """`subject` is a match's id, or that of a review which found no board."""
    t = forms.whole("t")
    if t is not None and t >= LATEST_S:
        raise Refused("That time is not in the recording.")
    if request.method == "POST":
        services.reviews.calibrate(forms.key(), subject, t or 0, *forms.hand_fit())
        return forms.done(to=url_for(".page"))
    still = services.reviews.still(subject, t)
    if t is None:  # the form sends whole seconds, and must send the time of the picture that it shows
        still = services.reviews.still(subject, t := int(still["t"]))
    back = url_for("matches.page", match_id=subject) if subject.isdecimal() else url_for(".page")
    return render_template("marks.html", still=still, t=t, back=back, place="matches")


@routes.post("/matches/<int:match_id>/speed")
def set_speed(match_id: int) -> ResponseReturnValue:
    services.reviews.set_speed(forms.key(), str(match_id), forms.whole("slow_motion") or 0)
    return forms.done(to=url_for(".page"))


@routes.route("/matches/<match_id>/video", methods=["GET", "POST"])
@scorer_only
def video(match_id: str) -> ResponseReturnValue:
    """POST says where the browser gets the recording, or else which job is converting it."""
    if request.method == "POST":
        return services.videos.playback(match_id, forms.flag("convert"))
    recording = services.videos.recording(match_id)
    return send_file(recording, "video/mp4", download_name=_saved_as(recording.name), etag=False)


@routes.post("/matches/<match_id>/video/path")
@laptop_only
def find_video(match_id: str) -> ResponseReturnValue:
    return acted(services.videos.find_video(forms.key(), match_id, forms.text("path")))


@routes.post("/matches/<match_id>/annotate")
def annotate(match_id: str) -> ResponseReturnValue:
    cut, corner = forms.text("cut") or "whole", forms.text("corner") or "top-left"
    started = services.videos.annotate(match_id, forms.whole("shot"), cut, corner, forms.flag("tracks"))
    return forms.done(to=url_for(".job", job_id=started["id"], match=match_id))


@routes.post("/matches/<match_id>/case")
def save_case(match_id: str) -> ResponseReturnValue:
    return forms.done(to=url_for(".job", job_id=services.videos.save_case(match_id)["id"], match=match_id))


@routes.get("/videos/<name>")
@scorer_only
def made_video(name: str) -> Response:
    kind = "application/zip" if name.endswith(".zip") else "video/mp4"
    return send_file(services.videos.made_video(name), kind, download_name=_saved_as(forms.text("name")))


def _saved_as(name: str) -> str:
    """A file's name, without the characters that a header can't hold."""
    return "".join(char for char in name if char.isprintable()) or "video.mp4"
