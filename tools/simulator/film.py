"""Films a script."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av
import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from referee.model.board import Colour, CrokinoleBoard, Point
from tools.render.clutter import draw_powder
from tools.render.discs import Piece
from tools.render.stage import Stage
from tools.simulator.mount import Mount, Shake
from tools.simulator.people import Sprite, arm_sprite, head_sprite, random_person
from tools.simulator.physics import point, unit
from tools.simulator.play import game_of, play
from tools.simulator.players import REPLAY_S, Cue, Script
from tools.simulator.scenery import Style, camera_for, scene_for
from tools.simulator.sensor import Sensor
from vision.sources.frames import PictureFrame

MOVE_S = {Cue.BUMP: 0.12, Cue.SHOVE: 0.3, Cue.ZOOM: 1.0}
ZOOM = 1.12
REPLAY_SPEED, REPLAY_LEAD_S = 0.6, 0.4  # a replay starts this long before the flick
LEANER_LIFT_MM, LEANER_SLOPE = -0.5, 0.22
SHAKE_ROOM = 0.93  # someone who holds the camera leaves room round the board
OTHER_COLOURS = {Colour.FIRST: (170, 90, 30), Colour.SECOND: (235, 238, 240)}  # blue and white
LONGEST_DROP = 5  # frames

Powder = tuple[tuple[complex, float], ...]


@dataclass(frozen=True)
class Clip:
    """A script, and how it is filmed. The script's seed also draws the board, the discs and the camera's place."""

    script: Script
    style: Style = Style.VARIED
    size_px: tuple[int, int] = (1280, 720)
    rate: int = 30
    tilt_deg: float = 8.0
    distance_mm: float | None = None
    shutter_s: float = 1 / 90
    noise: float = 2.0  # grey levels
    flicker: float = 0.0  # a share of the brightness
    mount: Mount = Mount.FIXED
    drops_per_s: float = 0.0  # how often a few frames are lost
    crf: int = 24  # how hard a file is compressed


@dataclass(frozen=True)
class View:
    """A camera, from `t` on. One that has moved gets there from the camera before it in `move_s`."""

    t: float
    camera: Camera
    move_s: float = 0.0
    replay_from_t: float | None = None
    is_title: bool = False


class Film:
    def __init__(self, clip: Clip) -> None:
        self.clip, self._rng = clip, np.random.default_rng(clip.script.seed)
        self.scene = scene_for(self._rng, game_of(clip.script), clip.style)
        self.views = [View(0.0, self._new_camera())]
        self._people = [random_person(self._rng, self.scene.lamps[0].toward) for _ in range(clip.script.players)]
        self.players = play(clip.script, self.scene.board)
        self.seconds = self.players.table.t
        for t, cue in self.players.cues:
            self.views += self._follow(t, cue)
        self._stage = lru_cache(2)(lambda camera: Stage(self.scene, camera))
        self._board = lru_cache(1)(self._draw_board)
        self._sprite = lru_cache(16)(lambda draw, *args: draw(*args))
        flicks = [call.t for round_ in self.players.rounds for call in round_.calls]
        self._shake = Shake(clip.mount, clip.size_px, flicks, np.random.default_rng(clip.script.seed))

    def view(self, t: float) -> View:
        return self.views[bisect_right(self.views, t, key=lambda view: view.t) - 1]

    def to_px(self, at_mm: Point, height_mm: float, t: float) -> Array:
        x, y, w = self._shake.homography(t) @ (*self.view(t).camera.to_px(at_mm, height_mm), 1)
        return np.array([x / w, y / w])

    def is_covered(self, at_mm: Array, t: float) -> bool:
        """Whether a player hides the middle of a disc at this place."""
        camera = self.view(t).camera
        x, y = camera.to_px(at_mm, self.scene.board.disc_height_mm / 2).round().astype(int).tolist()
        return any(sprite.covers(x, y) for sprite in self._people_at(camera, t))

    def frames(self) -> Iterator[PictureFrame]:
        clip = self.clip
        sensor = Sensor(clip.size_px, clip.noise, clip.flicker, np.random.default_rng(clip.script.seed))
        switches = [t for t, cue in self.players.cues if cue is Cue.LIGHTS]
        rng, next_kept = np.random.default_rng(clip.script.seed), 0
        for number in range(round(self.seconds * clip.rate)):
            if number < next_kept:
                continue
            if rng.random() < clip.drops_per_s / clip.rate:
                next_kept = number + 1 + int(rng.integers(1, LONGEST_DROP + 1))
            t = number / clip.rate
            if switches and switches[0] <= t:
                del switches[0]
                sensor.switch_lamp()
            sensor.is_grey = sum(since <= t for since, cue in self.players.cues if cue is Cue.GREY) % 2 == 1
            yield PictureFrame(t, self._title() if self.view(t).is_title else sensor.expose(t, self.picture(t)))

    def picture(self, t: float) -> Array:
        """The clean picture, before the light and the sensor have had their way."""
        return self._shake.moved(self._steady_picture(t), t, self.clip.shutter_s)

    def _steady_picture(self, t: float) -> Array:
        view = self.view(t)
        if view.replay_from_t is not None:
            return self._draw(view.camera, view.replay_from_t + REPLAY_SPEED * (t - view.t))
        if t >= view.t + view.move_s:
            return self._draw(view.camera, t)
        # Drawing the board again for each frame of a move would be slow, so the old view is warped.
        old, corners = (
            self.views[self.views.index(view) - 1].camera,
            [(-300, -300), (300, -300), (300, 300), (-300, 300)],
        )
        was, share = old.to_px(corners), (t - view.t) / view.move_s
        warp = cv2.findHomography(was, was + share * (view.camera.to_px(corners) - was))[0]
        return cv2.warpPerspective(self._draw(old, t), warp, self.clip.size_px, borderMode=cv2.BORDER_REPLICATE)

    def write(self, path: Path, preset: str = "veryfast") -> None:
        """Save the clip as H.264."""
        with av.open(path, "w", options={"movflags": "+faststart"}) as file:
            rate, options = self.clip.rate, {"crf": str(self.clip.crf), "preset": preset}
            video = file.add_stream("libx264", Fraction(rate), options=options)
            video.width, video.height = self.clip.size_px
            for frame in self.frames():
                planes: Array = cv2.cvtColor(frame.picture, cv2.COLOR_BGR2YUV_I420)
                picture = av.VideoFrame.from_ndarray(planes, "yuv420p")
                picture.pts, picture.time_base = round(frame.t * rate), Fraction(1, rate)
                file.mux(video.encode(picture))
            file.mux(video.encode())

    def _draw(self, camera: Camera, t: float) -> Array:
        table = self.players.table
        pieces = tuple(self._piece(disc, t) for disc, track in table.tracks.items() if track.shows(t))
        powder = tuple((at, radius_mm) for since, at, radius_mm in table.powder if since <= t)
        picture = self._board(camera, pieces, powder).copy()
        for sprite in self._people_at(camera, t):
            sprite.paint(picture)
        return picture

    def _people_at(self, camera: Camera, t: float) -> Iterator[Sprite]:
        table, half_s = self.players.table, self.clip.shutter_s / 2
        for number, hand in enumerate(table.hands):
            if number < len(table.seats) or len(hand.times) > 1:
                look = self._people[number % len(table.seats)]
                smear = hand.pose(t + half_s).at - hand.pose(t - half_s).at
                shoulder, is_other = table.shoulder(number), number >= len(table.seats)
                yield self._sprite(arm_sprite, camera, look, hand.pose(t), smear, shoulder, is_other)
        for seat, head in enumerate(table.heads):
            if abs(head.pose(t).at - table.head_away(seat).at) > 1:
                smear = head.pose(t + half_s).at - head.pose(t - half_s).at
                look = self._people[seat]
                yield self._sprite(head_sprite, camera, look, head.pose(t).at, smear, table.seats[seat])

    def _piece(self, disc: int, t: float) -> Piece:
        table, half_s = self.players.table, self.clip.shutter_s / 2
        opened, closed = table.tracks[disc].pose(t - half_s), table.tracks[disc].pose(t + half_s)
        at, lift_mm, slope = (opened.at + closed.at) / 2, closed.height_mm, closed.slope
        over_hole = isinstance(table.board, CrokinoleBoard) and 0 < abs(at) < table.board.hole_radius_mm
        if over_hole and opened == closed and not lift_mm:
            lift_mm, slope = LEANER_LIFT_MM, LEANER_SLOPE * unit(at)
        look = self.scene.looks[table.colours[disc]]
        if any(cue is Cue.OTHER_DISCS and since <= table.tracks[disc].times[0] for since, cue in self.players.cues):
            look = replace(look, material=replace(look.material, bgr=OTHER_COLOURS.get(table.colours[disc], look.bgr)))
        return Piece(look, point(at), lift_mm, point(closed.at - opened.at), point(slope))

    def _draw_board(self, camera: Camera, pieces: tuple[Piece, ...], powder: Powder) -> Array:
        canvas = self._stage(camera).canvas(pieces)
        for at, radius_mm in powder:
            draw_powder(canvas, np.random.default_rng(int(radius_mm * 1000)), at, radius_mm)
        return canvas.picture

    def _title(self) -> Array:
        width, height = self.clip.size_px
        card = np.full((height, width, 3), (70, 40, 20), np.uint8)
        corner, white = (width // 5, height // 2), (255, 255, 255)
        return cv2.putText(card, "CLUB NIGHT", corner, cv2.FONT_HERSHEY_DUPLEX, height / 240, white, 3)

    def _new_camera(self) -> Camera:
        clip = self.clip
        camera = camera_for(self._rng, self.scene, clip.style, clip.size_px, clip.tilt_deg, clip.distance_mm)
        return replace(camera, focal_px=SHAKE_ROOM * camera.focal_px) if clip.mount is Mount.HAND else camera

    def _follow(self, t: float, cue: Cue) -> list[View]:
        """The views that a cue brings."""
        camera, signs = self.views[-1].camera, self._rng.choice((-1, 1), 3)
        match cue:
            case Cue.BUMP:
                turn = cv2.Rodrigues(signs * self._rng.uniform(0.006, 0.02, 3))[0]
                camera = _posed(camera, turn @ camera.matrix, turn @ camera.translation_mm)
            case Cue.SHOVE:
                turn = cv2.Rodrigues(signs * (0, 0, self._rng.uniform(0.02, 0.06)))[0]
                shift_mm = camera.matrix @ (signs * (*self._rng.uniform(8, 20, 2), 0))
                camera = _posed(camera, camera.matrix @ turn, camera.translation_mm + shift_mm)
            case Cue.ZOOM:
                camera = replace(camera, focal_px=ZOOM * camera.focal_px)
            case Cue.CUT:
                camera = self._new_camera()
            case Cue.REPLAY:
                shot_t = max(call.t for round_ in self.players.rounds for call in round_.calls if call.t < t)
                return [View(t, self._new_camera(), replay_from_t=shot_t - REPLAY_LEAD_S), View(t + REPLAY_S, camera)]
        return [View(t, camera, MOVE_S.get(cue, 0.0), is_title=cue is Cue.AWAY)]


def _posed(camera: Camera, matrix: Array, translation_mm: Array) -> Camera:
    x, y, z = cv2.Rodrigues(matrix)[0].ravel().tolist()
    return replace(camera, rotation=(x, y, z), translation_mm=tuple(translation_mm.tolist()))
