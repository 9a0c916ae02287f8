"""Batches for the motion net: crops of the examples, with a flawed background, other light and stranger hands."""

from functools import cache
from math import pi

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample, interpolate

from tools.video.examples import FRAMES, Column, Examples
from vision.detection.inputs import USUAL_RADIUS_MM
from vision.motion.net import BLOCK_MM, STREAK_UNIT_MM, Output
from vision.motion.top_view import CELL_MM, REACH_MM

SIDE = 96  # cells of a crop
NEAR_MM = 9.0  # a block this near to a disc's middle is to find it
LEAST_IN_VIEW = 0.25  # of a disc that is to be found
MOVED_MM = 2.0


class Batches:
    """Keeps the latest clips on PyTorch's default device, and draws batches from them."""

    def __init__(self, first: Examples, most_clips: int) -> None:
        self._clips = [torch.empty((most_clips, *part.shape), dtype=torch.from_numpy(part).dtype) for part in first]
        self.added, self._most = 0, most_clips
        self.add(first)

    def add(self, examples: Examples) -> None:
        for kept, part in zip(self._clips, examples, strict=True):
            kept[self.added % self._most] = torch.from_numpy(part)
        self.added += 1

    def draw(self, count: int) -> tuple[tuple[Tensor, ...], Tensor]:
        """The net's three inputs, and the outputs that are wanted."""
        looks, hands, pieces, times, hints, lookalikes_mm = self._clips
        clips, frames = torch.randint(min(self.added, self._most), (count,)), torch.randint(1, FRAMES, (count,))
        # After a long wait, the earlier frame is mostly one that differs little.
        apart_s = times[clips, frames] - times[clips, frames - 1]
        earlier = torch.where((apart_s < 0.35) | _chance(0.15, count), frames - 1, frames + 1).clamp(max=FRAMES - 1)
        learned_from = torch.where(_chance(0.15, count), earlier, torch.randint(FRAMES, (count,)))
        crop = _Crop(pieces[clips, frames])

        now, before, other = (crop.picture(looks[clips, each]) for each in (frames, earlier, learned_from))
        now_hands, before_hands, other_hands = (
            crop.picture(hands[clips, each][:, None]) / 255 for each in (frames, earlier, learned_from)
        )
        now_pieces, before_pieces, other_pieces = (
            crop.pieces(pieces[clips, each]) for each in (frames, earlier, learned_from)
        )
        empty, seen = _background(
            crop.picture(looks[clips, FRAMES]), other, other_hands, other_pieces, crop.points(lookalikes_mm[clips])
        )
        now, before, now_hands = _with_strange_hands(now, before, now_hands, before_hands)
        now, before, empty = _through_a_poor_camera(now, before, empty)
        tint = _tint(count)
        now, before, empty = (torch.einsum("nij,njyx->niyx", tint, each) for each in (now, before, empty))
        now_pieces[..., Column.LUMA :] = now_pieces[..., Column.LUMA :] @ tint.mT
        told = crop.picture(hints[clips])
        outside = told[:, :1] + _between(-0.2, 0.2, count) * (told[:, :1].abs() < 1)
        table = torch.cat([empty, seen, outside, torch.einsum("nji,njyx->niyx", crop.turn, told[:, 1:])], 1)
        return (now, before, table), _wanted(now_pieces, before_pieces, now_hands, told[:, :1] > 1.5)


def turned(inputs: tuple[Tensor, ...], wanted: Tensor) -> tuple[tuple[Tensor, ...], Tensor]:
    """A batch turned half round. On a CPU, drawing a batch costs more than learning from it, so each is used twice."""
    look, earlier, table, wanted = (each.flip(2, 3) for each in (*inputs, wanted))
    table[:, -2:] *= -1
    wanted[:, Output.X : Output.Y + 1] *= -1
    return (look, earlier, table), wanted


class _Crop:
    """A square of each example, turned or mirrored, and mostly near a piece that moves."""

    def __init__(self, pieces: Tensor) -> None:
        count = len(pieces)
        streaks_mm = pieces[..., Column.STREAK_X : Column.STREAK_Y + 1].norm(dim=-1)
        weights = pieces[..., Column.SHOWN] * (1 + streaks_mm.clamp(max=60) + 8 * pieces[..., Column.HELD]) + 1e-3
        chosen = pieces[torch.arange(count), weights.multinomial(1)[:, 0], Column.X : Column.Y + 1]
        room_mm = REACH_MM - SIDE * CELL_MM / 2
        middle_mm = (chosen + 280 * (torch.rand(count, 2) - 0.5)).clamp(-room_mm, room_mm)
        self._middle_mm = (middle_mm / CELL_MM).round()[:, None] * CELL_MM
        swapped = torch.where(_chance(0.5, count)[:, None, None], torch.eye(2), 1 - torch.eye(2))
        self.turn = swapped * (2 * torch.randint(2, (count, 2, 1)) - 1)  # from the crop's axes to the board's
        at_mm = torch.einsum("nij,yxj->nyxi", self.turn, _grid_mm(CELL_MM)) + self._middle_mm[:, None]
        self._places = at_mm / REACH_MM

    def picture(self, whole: Tensor) -> Tensor:
        return grid_sample(whole.float(), self._places, "nearest", align_corners=False)

    def points(self, points_mm: Tensor) -> Tensor:
        return (points_mm - self._middle_mm) @ self.turn

    def pieces(self, table: Tensor) -> Tensor:
        places, streaks = slice(Column.X, Column.Y + 1), slice(Column.STREAK_X, Column.STREAK_Y + 1)
        table[..., places], table[..., streaks] = self.points(table[..., places]), table[..., streaks] @ self.turn
        return table


def _background(
    empty: Tensor, other: Tensor, hands: Tensor, pieces: Tensor, lookalikes_mm: Tensor
) -> tuple[Tensor, Tensor]:
    """The empty board as it would be learned from another frame, and where it has been seen and not only guessed.

    What that frame hid was seen earlier, or is guessed, or was taken in by mistake and is a ghost.
    """
    count, places_mm = len(empty), pieces[..., Column.X : Column.Y + 1]
    ghost_shares = torch.where(pieces[..., Column.SUNK] > 0, 0.25, 0.15 * _chance(0.25, count)[:, None])
    noticed = (pieces[..., Column.SHOWN] > 0) & (torch.rand(ghost_shares.shape) > ghost_shares)
    hidden = _round(places_mm, noticed, pieces[..., Column.RADIUS] + 12)
    hidden |= (_blurred(hands, 2) > 0.05) & _chance(0.93, count)[:, None, None, None]
    learned = torch.where(hidden, empty, torch.lerp(other, empty, _between(-0.8, 1, count).clamp(min=0)))
    mistaken = torch.rand(lookalikes_mm.shape[:2]) < 0.3 * _chance(0.3, count)[:, None]
    guessed = hidden & (_waves(count, 1, 4) > _between(-3, 5, count))
    seen = 1 - (guessed | _round(lookalikes_mm, mistaken, torch.full(mistaken.shape, 27.0))).float()
    near = _blurred(learned * seen, 4) / (_blurred(seen, 4) + 0.01)
    return torch.lerp(near, learned, seen), seen


def _with_strange_hands(now: Tensor, before: Tensor, hands: Tensor, hands_before: Tensor) -> tuple[Tensor, ...]:
    """Real hands have patterns, shadows and reflections that drawn ones lack, and arms come in any shape."""
    count = len(now)
    shape = _waves(count, 1, 4) + 0.25 * _waves(count, 1, 14) - _between(1.0, 1.8, count)
    cores = (_blurred((shape > 0).float(), 4) > 0.9) & _chance(0.25, count)[:, None, None, None]
    shape = (12 * shape).sigmoid() * (_blurred(cores.float(), 4) > 0.02)  # nothing as small as a disc is left
    step = torch.randn(count, 2) * 4 * torch.rand(count, 1) ** 3
    shapes = shape, _shifted(shape, step)
    cloth = torch.randn(count, 3, 1, 1) * _look_spread() + _pattern(count)
    pattern = _pattern(count) * _chance(0.6, count)[:, None, None, None]
    recolour = _between(0, 1, count) * _chance(0.3, count)[:, None, None, None]
    shade_step, shade = torch.randn(count, 2) * 10, torch.randn(count, 3, 1, 1) * _look_spread() / 12
    shade[:, :1] -= _between(-0.3, 0.45, count).clamp(min=0)
    pictures = []
    for picture, hand, extra, cloth_step in zip((now, before), (hands, hands_before), shapes, (0, 1), strict=True):
        both = torch.maximum(hand, extra)
        picture = picture + shade * _blurred(_shifted(both, shade_step), 3) * (1 - hand)
        picture = torch.lerp(picture + hand * pattern, cloth, hand * recolour)
        pictures.append(torch.lerp(picture, _shifted(cloth, step * cloth_step), extra))
    return *pictures, torch.maximum(hands, shape)


def _through_a_poor_camera(now: Tensor, before: Tensor, empty: Tensor) -> tuple[Tensor, ...]:
    """Light that has changed, focus that hunts, a picture that sways, grain, and the trails that compression leaves."""
    count = len(now)

    def some(share: float, most: float) -> Tensor:
        return _between(0, most, count) * _chance(share, count)[:, None, None, None]

    sun = (_waves(count, 1, 3) * _between(1, 25, count)).sigmoid() - 0.5
    light = some(0.5, 0.1) * _waves(count, 3, 4) * _look_spread()
    light[:, :1] += some(0.15, 0.5) * sun
    fixed = (
        some(0.5, 0.08) * _waves(count, 3, 40) * _look_spread() + some(0.3, 0.2) * _waves(count, 3, 5) * _look_spread()
    )
    now = torch.lerp(now, before, some(0.3, 0.15))
    softness, sway = some(0.25, 1.0), some(0.4, 0.5)[:, 0, 0]
    grain, blotches, flicker = some(0.5, 0.025), some(0.5, 0.015), some(0.3, 0.04)
    pictures = []
    for picture in (now, before):
        picture = torch.lerp(picture, _blurred(picture, 1.1), softness)
        picture = _shifted(picture + fixed, sway * torch.randn(count, 2)) + light
        picture = picture + grain * torch.randn(picture.shape) + blotches * _waves(count, 3, 36)
        pictures.append(picture + flicker * _waves(count, 3, 5) * _look_spread())
    return *pictures, empty + fixed


def _tint(count: int) -> Tensor:
    """(count, 3, 3): other contrast, other hues, and now and then no colour at all."""
    angle = pi * (2 * torch.rand(count) - 1) * torch.rand(count) ** 2 * _chance(0.5, count)
    saturation = (0.5 + 0.9 * torch.rand(count)) * _chance(0.97, count)
    tint = torch.zeros(count, 3, 3)
    tint[:, 0, 0] = 0.6 + 0.75 * torch.rand(count)
    tint[:, 1, 1] = tint[:, 2, 2] = saturation * angle.cos()
    tint[:, 1, 2], tint[:, 2, 1] = saturation * angle.sin(), -saturation * angle.sin()
    return tint


def _wanted(pieces: Tensor, earlier: Tensor, hands: Tensor, out_of_picture: Tensor) -> Tensor:
    places_mm, streaks_mm = pieces[..., Column.X : Column.Y + 1], pieces[..., Column.STREAK_X : Column.STREAK_Y + 1]
    length_mm = streaks_mm.norm(dim=-1, keepdim=True)
    rim = torch.view_as_real(torch.exp(2j * pi * torch.arange(8) / 8))
    probes_mm = places_mm[:, :, None] + 11 * rim + streaks_mm[:, :, None] * torch.linspace(-0.3, 0.3, 8)[:, None]
    hidden = torch.maximum(hands, out_of_picture.float())
    hidden = grid_sample(hidden, probes_mm / (SIDE * CELL_MM / 2), padding_mode="border", align_corners=False)
    shown = (pieces[..., Column.SHOWN] > 0) & (1 - hidden[:, 0].mean(-1) > LEAST_IN_VIEW)

    # Along a streak, the middle is hard to tell, so more blocks may find it.
    grid_mm = _grid_mm(BLOCK_MM).view(-1, 2)
    along = streaks_mm / (length_mm + 1e-3) * (1 - (NEAR_MM / (NEAR_MM + 0.15 * length_mm)) ** 2).sqrt()
    plain = (places_mm**2).sum(-1, keepdim=True) + 1e6 * ~shown[..., None] - 2 * places_mm @ grid_mm.T
    squares = plain - ((places_mm * along).sum(-1, keepdim=True) - along @ grid_mm.T) ** 2
    squares, nearest = squares.view(*shown.shape, SIDE // 2, SIDE // 2).min(dim=1)
    is_near = squares + (_grid_mm(BLOCK_MM) ** 2).sum(-1) < NEAR_MM**2

    moved = (places_mm - earlier[..., Column.X : Column.Y + 1]).norm(dim=-1, keepdim=True) > MOVED_MM
    moving = (moved & (earlier[..., :1] > 0)) | (length_mm > MOVED_MM)
    doubled = torch.view_as_real(torch.view_as_complex(streaks_mm.contiguous()) ** 2) / (length_mm + 1e-3)
    sunk = pieces[..., Column.SUNK, None]
    radius = (pieces[..., Column.RADIUS, None].clamp(min=1) / USUAL_RADIUS_MM).log()
    parts = 1 - sunk, sunk, sunk, places_mm, moving, pieces[..., Column.HELD, None], doubled / STREAK_UNIT_MM
    rows = torch.cat([*parts, pieces[..., Column.LUMA :], radius, radius], -1)
    wanted = rows[torch.arange(len(rows))[:, None, None], nearest]
    wanted[..., : Output.HAND] *= is_near[..., None]
    wanted[..., Output.HAND] = avg_pool2d(hands, 2)[:, 0]
    wanted[..., Output.X : Output.Y + 1] = (wanted[..., Output.X : Output.Y + 1] - _grid_mm(BLOCK_MM)) / BLOCK_MM
    return wanted.permute(0, 3, 1, 2)


@cache
def _grid_mm(step_mm: float) -> Tensor:
    """(rows, columns, 2): the middles of a crop's cells or blocks."""
    axis = torch.arange(step_mm / 2, SIDE * CELL_MM, step_mm) - SIDE * CELL_MM / 2
    return torch.stack(torch.meshgrid(axis, axis, indexing="xy"), -1)


def _round(places_mm: Tensor, chosen: Tensor, radii_mm: Tensor) -> Tensor:
    """A mask of the cells within each chosen place's radius."""
    squares = ((places_mm[..., None] - _grid_mm(CELL_MM)[0, :, 0]) / radii_mm[..., None, None].clamp(min=1)) ** 2
    across, down = ((4 - 8 * squares).clamp(min=-20).exp() * chosen[..., None, None]).unbind(2)
    return (down.mT @ across > 1)[:, None]


def _chance(share: float, count: int) -> Tensor:
    return torch.rand(count) < share


def _between(low: float, high: float, count: int) -> Tensor:
    return low + (high - low) * torch.rand(count, 1, 1, 1)


def _look_spread() -> Tensor:
    """How much things differ in brightness, against how much they differ in each hue."""
    return (0.6 - 0.38 * torch.arange(3).clamp(max=1)).view(3, 1, 1)


def _waves(count: int, channels: int, across: int) -> Tensor:
    """Smooth noise of about unit size, with so many independent values across a crop."""
    return _stretching(across).T @ torch.randn(count, channels, across, across) @ _stretching(across)


@cache
def _stretching(across: int) -> Tensor:
    """(across, SIDE). Products with matrices are far quicker on a CPU than PyTorch's interpolation and pooling."""
    return interpolate(torch.eye(across)[None, None], (across, SIDE), mode="bicubic")[0, 0]


def _pattern(count: int) -> Tensor:
    """Folds, knuckles, nails and print."""
    spots = (6 * _waves(count, 1, 20) - 8).sigmoid() * torch.randn(count, 3, 1, 1)
    folds = _waves(count, 3, 10) * _between(0, 0.4, count) + _waves(count, 3, 36) * _between(0, 0.3, count)
    return (folds + spots * _between(0, 1, count)) * _look_spread()


def _shifted(pictures: Tensor, by_cells: Tensor) -> Tensor:
    places = (_grid_mm(CELL_MM) + CELL_MM * by_cells[:, None, None]) / (SIDE * CELL_MM / 2)
    return grid_sample(pictures, places, padding_mode="border", align_corners=False)


def _blurred(pictures: Tensor, sigma_cells: float) -> Tensor:
    return _blurring(sigma_cells) @ pictures @ _blurring(sigma_cells).T


@cache
def _blurring(sigma_cells: float) -> Tensor:
    steps = (torch.arange(SIDE)[:, None] - torch.arange(SIDE)) / sigma_cells
    weights = (-(steps.clamp(-4, 4) ** 2) / 2).exp() * (steps.abs() < 4)
    return weights / weights.sum(dim=1, keepdim=True)
