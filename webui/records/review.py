"""Opening recordings, and a stored match's own page."""

from pathlib import Path
from typing import Protocol

from flask import Blueprint, Response, request, send_file

from webui.access import laptop_only, scorer_only
from webui.matches import Json
from webui.records.club import download, page
from webui.requests import Refused, body, field

LATEST_S = 10**6  # eleven days into a recording


class Intake(Protocol):
    """`options` may hold rules, players, discs, from_s and to_s. A `subject` is a match's id or a review's."""

    def open(self, path: str, options: Json) -> None: ...

    def begin_upload(self, size_bytes: int) -> str: ...

    def add_slice(self, upload: str, offset: int, content: bytes) -> None: ...

    def finish_upload(self, upload: str, name: str, options: Json) -> None: ...

    def abandon_upload(self, upload: str) -> None: ...

    def reviews(self) -> list[Json]: ...

    def job(self, job_id: str) -> Json: ...

    def drop_job(self, job_id: str) -> None: ...

    def still(self, subject: str, t: float | None) -> Json:
        """A frame to calibrate on, as handles.js takes it."""

    def calibrate(self, subject: str, marked: Json) -> Json:
        """Start reviewing again with a person's calibration, and give the job."""


class Viewer(Protocol):
    def about(self, match_id: str) -> Json: ...

    def statistics(self, match_id: str) -> list[Json]: ...

    def playback(self, match_id: str, convert: bool) -> Json:
        """Where the browser gets the recording, or else the job that is converting it."""

    def recording(self, match_id: str) -> Path: ...

    def made_video(self, name: str) -> Path: ...

    def annotate(self, match_id: str, shot_id: int | None) -> Json: ...

    def export(self, match_id: str, form: str) -> bytes: ...

    def report(self, match_id: str, shot_id: int) -> bytes: ...

    def find_video(self, match_id: str, path: str) -> None: ...

    def rejudge(self, match_id: str, change: Json) -> None: ...

    def split(self, match_id: str, after_shot: int) -> str: ...

    def join(self, match_id: str, next_id: str) -> str: ...

    def set_deleted(self, match_id: str, deleted: bool) -> None: ...


def intake_blueprint(intake: Intake) -> Blueprint:
    routes = Blueprint("intake", __name__, url_prefix="/records")

    @routes.post("/open")
    @laptop_only
    def open_path() -> Json:
        intake.open(field("path", str), field("options", dict))
        return {}

    @routes.post("/uploads")
    def begin_upload() -> Json:
        return {"id": intake.begin_upload(field("size", int))}

    @routes.put("/uploads/<upload>/<int:offset>")
    def add_slice(upload: str, offset: int) -> Json:
        intake.add_slice(upload, offset, request.get_data())
        return {}

    @routes.route("/uploads/<upload>", methods=["POST", "DELETE"])
    def end_upload(upload: str) -> Json:
        if request.method == "POST":
            intake.finish_upload(upload, field("name", str), field("options", dict))
        else:
            intake.abandon_upload(upload)
        return {}

    @routes.get("/jobs")
    @scorer_only
    def reviews() -> Json:
        return {"jobs": intake.reviews()}

    @routes.get("/jobs/<job_id>")
    @scorer_only
    def job(job_id: str) -> Json:
        return intake.job(job_id)

    @routes.delete("/jobs/<job_id>")
    def drop_job(job_id: str) -> Json:
        intake.drop_job(job_id)
        return {}

    @routes.get("/calibration/<subject>")
    @scorer_only
    def still(subject: str) -> Json:
        t = request.args.get("t", type=float)
        if t is not None and not 0 <= t < LATEST_S:
            raise Refused("That time is not in the recording.")
        return intake.still(subject, t)

    @routes.post("/calibration/<subject>")
    def calibrate(subject: str) -> Json:
        return intake.calibrate(subject, body())

    return routes


def viewer_blueprint(viewer: Viewer) -> Blueprint:
    routes = Blueprint("viewer", __name__)

    @routes.get("/matches/<match_id>")
    def review_page(match_id: str) -> str:
        viewer.about(match_id)
        return page(f"Match {match_id}", "review", match=match_id)

    @routes.get("/matches/<match_id>/sheet")
    def sheet_page(match_id: str) -> str:
        viewer.about(match_id)
        return page(f"Score sheet {match_id}", "scoresheet", match=match_id)

    @routes.get("/matches/<match_id>/about")
    def about(match_id: str) -> Json:
        return {**viewer.about(match_id), "statistics": viewer.statistics(match_id)}

    @routes.post("/matches/<match_id>/playback")
    def playback(match_id: str) -> Json:
        return viewer.playback(match_id, field("convert", bool))

    @routes.get("/matches/<match_id>/video")
    @scorer_only
    def recording(match_id: str) -> Response:
        return send_file(viewer.recording(match_id), "video/mp4", download_name="video.mp4", etag=False)

    @routes.get("/records/videos/<name>")
    @scorer_only
    def made_video(name: str) -> Response:
        return send_file(viewer.made_video(name), "video/mp4")

    @routes.post("/matches/<match_id>/annotate")
    def annotate(match_id: str) -> Json:
        return viewer.annotate(match_id, None if body().get("shot") is None else field("shot", int))

    @routes.get("/matches/<match_id>/export.csv")
    def export_csv(match_id: str) -> Response:
        return download(viewer.export(match_id, "csv"), f"match-{match_id}.csv")

    @routes.get("/matches/<match_id>/export.json")
    @scorer_only  # it names the recording's place on the laptop
    def export_json(match_id: str) -> Response:
        return download(viewer.export(match_id, "json"), f"match-{match_id}.json")

    @routes.get("/matches/<match_id>/shots/<int:shot_id>/report")
    @scorer_only
    def report(match_id: str, shot_id: int) -> Response:
        return download(viewer.report(match_id, shot_id), f"wrong-call-{match_id}-{shot_id}.zip")

    @routes.post("/matches/<match_id>/video")
    @laptop_only
    def find_video(match_id: str) -> Json:
        viewer.find_video(match_id, field("path", str))
        return {}

    @routes.post("/matches/<match_id>/rejudge")
    def rejudge(match_id: str) -> Json:
        viewer.rejudge(match_id, body())
        return {}

    @routes.post("/matches/<match_id>/split")
    def split(match_id: str) -> Json:
        return {"id": viewer.split(match_id, field("shot", int))}

    @routes.post("/matches/<match_id>/join")
    def join(match_id: str) -> Json:
        return {"id": viewer.join(match_id, field("next", str))}

    @routes.post("/matches/<match_id>/deleted")
    def set_deleted(match_id: str) -> Json:
        viewer.set_deleted(match_id, field("deleted", bool))
        return {}

    return routes
