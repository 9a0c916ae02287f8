"""An uploaded photo's reading, as the photo page draws it."""

from collections.abc import Sequence
from functools import partial

from calibration.fit import BoardNotFound
from calibration.manual import fit_from_handles, handles_px
from flickref.live.pictures import CLIP_SIDE_PX, jpeg
from flickref.services.views import mesh, plain
from flickref.subprocesses import call_in_subprocess
from referee.board import CrokinoleBoard, Game, Point
from referee.colours import set_names
from referee.crokinole.zones import TWENTY, zone
from referee.observed import Calibrated
from vision.detection.photo import PhotoReading, read_board, read_photo
from vision.sources.frames import PictureFrame
from vision.sources.photo import decode_photo
from webui.matches import Json, inline

MOST_S = 60.0


def score_upload(file: bytes, by_hand: tuple[Game, Sequence[Point]] | None) -> Json:
    return call_in_subprocess(
        partial(_score, file, by_hand), MOST_S, "That photo could not be read. Try another, or a smaller one."
    )


def _score(file: bytes, by_hand: tuple[Game, Sequence[Point]] | None) -> Json:
    picture = decode_photo(file, "That file")
    frame = PictureFrame(0.0, picture)
    shown = {"href": inline(jpeg(frame, CLIP_SIDE_PX)), "size_px": frame.size_px}  # browsers can't all show HEIC
    if by_hand:
        return shown | _view(read_board(picture, fit_from_handles(picture, *by_hand)))
    try:
        return shown | _view(read_photo(picture))
    except BoardNotFound as refusal:  # the page offers the handles
        return shown | {"warnings": [str(refusal)]}


def _view(reading: PhotoReading) -> Json:
    board = reading.fit.board
    discs = [{**plain(disc), "id": number} for number, disc in enumerate(reading.discs)]
    if isinstance(board, CrokinoleBoard):
        for disc in discs:
            disc["gap_mm"] = None if disc["points"] == TWENTY else zone(board, disc["at_mm"]).gap_mm
    return {
        "game": board.game,
        "board": plain(board),
        "mesh": mesh(Calibrated(0.0, board, reading.fit.camera.numbers())),
        "handles_px": handles_px(reading.fit).tolist(),
        "palette": reading.palette,
        "colour_names": set_names(reading.palette, reading.palette),
        "discs": discs,
        "warnings": reading.warnings,
    }
