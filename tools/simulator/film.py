"""Films a script."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from referee.analysis.physics.vectors import point, unit
from referee.model.board import Colour, CrokinoleBoard, Point
from referee.model.observed import Shot
from tools.render.discs import Piece
from tools.render.looks import DiscLook
from tools.simulator.codec import compressed
from tools.simulator.mount import Mount, Shake
from tools.simulator.painter import Painter, Powder, Streak
from tools.simulator.people import Sprite, arm_sprite, head_sprite, oddly_dressed, random_person
from tools.simulator.play import game_of, play
from tools.simulator.players import REPLAY_S, Call, Cue, Script
from tools.simulator.scenery import Style, camera_for, scene_for, with_pale_pieces
from tools.simulator.sensor import Sensor
from tools.simulator.states import PieceState, states_at
from tools.simulator.track import Pose
from vision.sources.frames import PictureFrame

MOVE_S = {Cue.BUMP: 0.12, Cue.SHOVE: 0.3, Cue.ZOOM: 1.0}
ZOOM = 1.12
REPLAY_SPEED, REPLAY_LEAD_S = 0.6, 0.4  # a replay starts this long before the flick
LEANER_LIFT_MM, LEANER_SLOPE = -0.5, 0.22
SHAKE_ROOM = 0.93  # someone who holds the camera leaves room round the board
OTHER_COLOURS = {Colour.FIRST: (170, 90, 30), Colour.SECOND: (235, 238, 240)}  # blue and white
LONGEST_DROP = 5  # frames
STREAK_POSES = 13  # enough for a streak to bend where its disc meets something


@dataclass(frozen=True)
class Clip:
    """A script, and how it is filmed. The script's seed also draws the board, the discs and the camera's place."""

    script: Script
    style: Style = Style.VARIED
    size_px: tuple[int, int] = (1280, 720)
    rate: int = 30  # the frames that the camera takes in a second
    tilt_deg: float = 8.0
    distance_mm: float | None = None
    shutter_s: float = 1 / 90
    noise: float = 2.0  # grey levels
    flicker: float = 0.0  # a share of the brightness
    mount: Mount = Mount.FIXED
    drops_per_s: float = 0.0  # how often a few frames are lost
    crf: int = 24  # how hard a file is compressed
    stored_rate: int | None = None  # the file's frames a second, if it drops or repeats the camera's to make them up
    repeats_per_s: float = 0.0  # how often a frame is shown again in place of the next
    brightness: float = 1.0  # under 1 in a dim room
    pale_pieces: bool = False  # the lighter set has nearly the colour of the surface
    odd_clothes: bool = False  # sleeves, skin and hair may be of any colour, or that of the discs or the board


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
        if clip.pale_pieces:
            self.scene = with_pale_pieces(self.scene, self._rng)
        self.views = [View(0.0, self._new_camera())]
        self._people = [random_person(self._rng, self.scene.lamps[0].toward) for _ in range(clip.script.players)]
        if clip.odd_clothes:
            self._people = [oddly_dressed(person, self.scene, self._rng) for person in self._people]
        self.players = play(clip.script, self.scene.board)
        self.seconds = self.players.table.t
        self.shots = [entry for entry in self.players.table.log if isinstance(entry, Shot)]
        self.calls: list[Call] = [call for round_ in self.players.rounds for call in round_.calls]  # one for each shot
        for t, cue in self.players.cues:
            self.views += self._follow(t, cue)
        self._moments = _moments(clip, self.seconds)
        self._painter = lru_cache(2)(lambda camera: Painter(self.scene, camera))
        self._picture = lru_cache(1)(self._paint)
        self._sprite = lru_cache(16)(lambda draw, *args: draw(*args))
        flicks = [call.t for call in self.calls]
        self._shake = Shake(clip.mount, clip.size_px, flicks, np.random.default_rng(clip.script.seed))

    def view(self, t: float) -> View:
        return self.views[bisect_right(self.views, t, key=lambda view: view.t) - 1]

    def to_px(self, at_mm: Point, height_mm: float, t: float) -> Array:
        x, y, w = self._shake.homography(t) @ (*self.view(t).camera.to_px(at_mm, height_mm), 1)
        return np.array([x / w, y / w])

    def moment(self, frame_t: float) -> float:
        """The middle of the exposure that a frame shows. That of a repeated frame is before the frame's own time."""
        rate = self.clip.stored_rate or self.clip.rate
        return self._moments[round(frame_t * rate) / rate]

    def pieces(self, t: float) -> list[PieceState]:
        """What each piece is doing. For what a frame shows, ask about `moment(frame.t)`."""
        return states_at(self.players.table, t)

    def people_mask(self, t: float) -> Array:
        """Where hands, arms and heads hide the table, without their shadows: a picture of booleans."""
        mask = np.zeros(self.clip.size_px[::-1], np.uint8)
        for sprite in self._people_at(self.view(t).camera, t):
            sprite.mark(mask)
        return self._shake.moved(mask, t, 0.0) > 127

    def frames(self) -> Iterator[PictureFrame]:
        """What the camera gives, before any compression."""
        clip = self.clip
        sensor = Sensor(
            clip.size_px, clip.noise, clip.flicker, np.random.default_rng(clip.script.seed), clip.brightness
        )
        switches = [t for t, cue in self.players.cues if cue is Cue.LIGHTS]
        for t, repeats in groupby(self._moments, self._moments.__getitem__):
            if switches and switches[0] <= t:
                del switches[0]
                sensor.switch_lamp()
            sensor.is_grey = sum(since <= t for since, cue in self.players.cues if cue is Cue.GREY) % 2 == 1
            picture = self._title() if self.view(t).is_title else sensor.expose(t, self.picture(t))
            yield from (PictureFrame(stored_t, picture) for stored_t in repeats)

    def compressed_frames(self) -> Iterator[PictureFrame]:
        """Much as the frames would come from a file, at a small part of the cost, and with no need of PyAV."""
        return compressed(self.frames(), self.clip.crf, self.clip.noise)

    def picture(self, t: float) -> Array:
        """The clean picture, before the light and the sensor have had their way. It must not be changed."""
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
        import av

        with av.open(path, "w", options={"movflags": "+faststart"}) as file:
            rate = self.clip.stored_rate or self.clip.rate
            options = {"crf": str(self.clip.crf), "preset": preset}
            video = file.add_stream("libx264", Fraction(rate), options=options)
            video.width, video.height = self.clip.size_px
            for frame in self.frames():
                planes: Array = cv2.cvtColor(frame.picture, cv2.COLOR_BGR2YUV_I420)
                picture = av.VideoFrame.from_ndarray(planes, "yuv420p")
                picture.pts, picture.time_base = round(frame.t * rate), Fraction(1, rate)
                file.mux(video.encode(picture))
            file.mux(video.encode())

    def _draw(self, camera: Camera, t: float) -> Array:
        table, half_s = self.players.table, self.clip.shutter_s / 2
        resting, streaks = [], []
        for disc, track in table.tracks.items():
            if not track.shows(t):
                continue
            if (pose := track.pose(t - half_s)) == track.pose(t + half_s):
                resting.append(self._resting(disc, pose))
            else:
                moments = np.linspace(t - half_s, t + half_s, STREAK_POSES).tolist()
                streaks.append(Streak(self._look(disc), tuple(map(track.pose, moments))))
        powder = tuple((at, radius_mm) for since, at, radius_mm in table.powder if since <= t)
        return self._picture(camera, tuple(resting), tuple(streaks), powder, tuple(self._people_at(camera, t)))

    def _paint(
        self,
        camera: Camera,
        resting: tuple[Piece, ...],
        streaks: tuple[Streak, ...],
        powder: Powder,
        people: tuple[Sprite, ...],
    ) -> Array:
        picture = self._painter(camera).picture(resting, streaks, powder)
        for sprite in people:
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

    def _resting(self, disc: int, pose: Pose) -> Piece:
        board, lift_mm, slope = self.scene.board, pose.height_mm, pose.slope
        if isinstance(board, CrokinoleBoard) and 0 < abs(pose.at) < board.hole_radius_mm and not lift_mm:
            lift_mm, slope = LEANER_LIFT_MM, LEANER_SLOPE * unit(pose.at)
        return Piece(self._look(disc), point(pose.at), lift_mm, slope=point(slope))

    def _look(self, disc: int) -> DiscLook:
        table = self.players.table
        look = self.scene.looks[table.colours[disc]]
        if any(cue is Cue.OTHER_DISCS and since <= table.tracks[disc].times[0] for since, cue in self.players.cues):
            look = replace(look, material=replace(look.material, bgr=OTHER_COLOURS.get(table.colours[disc], look.bgr)))
        return look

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
                shot_t = max(call.t for call in self.calls if call.t < t)
                return [View(t, self._new_camera(), replay_from_t=shot_t - REPLAY_LEAD_S), View(t + REPLAY_S, camera)]
        return [View(t, camera, MOVE_S.get(cue, 0.0), is_title=cue is Cue.AWAY)]


def _moments(clip: Clip, seconds: float) -> dict[float, float]:
    """For the time of each frame in the file, the middle of the exposure that it shows."""
    drops, repeats = np.random.default_rng(clip.script.seed), np.random.default_rng([clip.script.seed, 1])
    rate, next_kept, taken = clip.stored_rate or clip.rate, 0, 0
    moments = {}
    for number in range(round(seconds * rate)):
        if number < next_kept:
            continue
        if drops.random() < clip.drops_per_s / rate:
            next_kept = number + 1 + int(drops.integers(1, LONGEST_DROP + 1))
        if repeats.random() >= clip.repeats_per_s / rate:
            taken = number * clip.rate // rate
        moments[number / rate] = taken / clip.rate
    return moments


def _posed(camera: Camera, matrix: Array, translation_mm: Array) -> Camera:
    x, y, z = cv2.Rodrigues(matrix)[0].ravel().tolist()
    return replace(camera, rotation=(x, y, z), translation_mm=tuple(translation_mm.tolist()))
