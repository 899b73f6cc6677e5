"""A simulated user at work on one target. Each sample is one pass of the network, in a cube that
is chosen much as the engine chooses it, and with the network's own last answer as the mask."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .appearance import Appearance
from .inputs import Cube, Prompts, network_input
from .targets import Target, Volume, smooth_noise

# Of a cube around a first click, which says nothing of the structure's size.
FIRST_SIDES_MM = (30, 400)
LEAST_SIDE_MM = 24
# Of the cube in which the user looks for what is wrong.
OVERVIEW_SIZE = 32
MOST_PASSES = 8
NO_POINTS = torch.zeros(0, 3)


@dataclass(frozen=True)
class Sample:
    input: Tensor
    truth: Tensor
    # Of the target, in the cube's voxels, that the answer should have reached but for the cube.
    beyond: float


def between(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def grid(cube: Cube) -> Tensor:
    return torch.stack(torch.meshgrid(*cube.lines(), indexing="ij"), -1)


def as_volume(cube: Cube, voxels: Tensor) -> Volume:
    return Volume(voxels, cube.centre - cube.side / 2, torch.full([3], cube.side))


def depths(regions: Tensor) -> Tensor:
    """Grows with the distance from each region's edge. Regions are stacked on the first axis."""
    layer = total = regions
    for _ in range(5):
        for _ in range(3):
            padded = F.pad(layer, (0, 0, 0, 0, 1, 1))
            layer = ((layer + padded[:, 2:] + padded[:, :-2]) / 3).permute(0, 2, 3, 1)
        layer = layer * regions
        total = total + layer
    return total


def random_turn(rng: np.random.Generator) -> Tensor:
    """From the cubes' millimetres to the scan's. Most keep to the patient's axes."""
    spin = torch.from_numpy(rng.normal(0, 0.1, (3, 3)))
    turn = (spin - spin.T).matrix_exp() * torch.from_numpy(np.exp(rng.normal(0, 0.08, 3)))
    if rng.random() < 0.35:
        turn = turn[rng.permutation(3)] * torch.from_numpy(rng.choice([-1.0, 1.0], 3))
    return (turn * between(rng, 0.85, 1.18)).float()


class Interaction:
    def __init__(self, rng: np.random.Generator, target: Target, invented: bool, size: int) -> None:
        self.rng, self.target, self.size = rng, target, size
        self.appearance = Appearance(rng, target, invented)
        self.turn = random_turn(rng)
        # The cubes' origin is the middle of the target.
        self.origin = target.shape.corner + target.shape.sides / 2
        self.extent = float((target.shape.sides @ self.turn.inverse().T.square()).max())
        self.prompts = Prompts(NO_POINTS, NO_POINTS, NO_POINTS, torch.zeros(3))
        self.answer: Volume | None = None
        self.passes = 0
        # Whether the cube is meant to hold only a part of the target.
        self.partial = False
        self.cube = self.begin()

    def in_scan(self, places: Tensor) -> Tensor:
        return places @ self.turn.T + self.origin

    def truth_at(self, places: Tensor) -> Tensor:
        return self.target.shape.at(self.in_scan(places))

    def around(self, points: Tensor, factor: float, size: int) -> Cube:
        low, high = points.amin(0), points.amax(0)
        return Cube((low + high) / 2, max(float((high - low).max()) * factor, LEAST_SIDE_MM), size)

    def answer_points(self) -> Tensor:
        if self.answer is None:
            return NO_POINTS
        voxels = self.answer.voxels
        return self.answer.corner + ((voxels > 0.5).nonzero() + 0.5) * self.answer.sides / len(
            voxels
        )

    def overview(self) -> Cube:
        corners = torch.tensor([[-0.55], [0.55]]).expand(2, 3) * self.extent
        cube = self.around(torch.cat([corners, self.answer_points()]), 1, OVERVIEW_SIZE)
        return (
            replace(cube, side=max(cube.side, 1.1 * self.extent))
            if self.answer
            else replace(cube, side=1.1 * self.extent)
        )

    def click(self) -> None:
        """Deep in what is most wrong, though not always at the deepest. Some are scribbles."""
        places = grid(self.overview())
        wrong = (self.truth_at(places) > 0.5).float()
        if self.answer:
            wrong = wrong - (self.answer.at(places) > 0.5).float()
        depth = depths(torch.stack([wrong, -wrong]).clamp(min=0))
        luck = torch.from_numpy(self.rng.random(depth.shape, np.float32))
        carelessness = self.rng.choice([0.03, 0.25, 1.5], p=[0.5, 0.35, 0.15])
        best = int((depth * (1 + carelessness * luck)).argmax())
        is_outside, *at = map(int, np.unravel_index(best, depth.shape))
        if not depth.any():
            return
        points = places[tuple(at)][None]
        if self.rng.random() < 0.12:
            points = torch.cat([points, self.scribble(points[0], bool(is_outside))])
        name = "outside" if is_outside else "inside"
        more = {name: torch.cat([getattr(self.prompts, name), points])}
        self.prompts = replace(self.prompts, latest=points.mean(0), **more)

    def scribble(self, start: Tensor, is_outside: bool) -> Tensor:
        heading = self.rng.uniform(0, 7) + self.rng.normal(0, 0.15, 60).cumsum()
        steps = np.stack([np.sin(heading), np.cos(heading), 0 * heading], 1)
        steps = (
            np.roll(steps, self.rng.integers(3), 1) * self.extent * self.rng.uniform(0.1, 0.6) / 60
        )
        line = start + torch.from_numpy(steps.cumsum(0)).float()
        return line[((self.truth_at(line[None, None])[0, 0] < 0.5) == is_outside).cumprod(0) > 0]

    def enclose(self) -> bool:
        """A loose box or lasso, on a slice that shows much of the target."""
        cube = replace(self.overview(), size=self.size)
        cube = replace(cube, side=cube.side * 1.2)
        axis = int(self.rng.choice(3, p=[0.6, 0.2, 0.2]))
        places = grid(cube).movedim(axis, 0)[::2]
        truth = self.truth_at(places) > 0.5
        areas = truth.sum((1, 2)).double().numpy() ** 3
        if not areas.any():
            return False
        plane = int(self.rng.choice(len(areas), p=areas / areas.sum()))
        region = truth[plane]
        if self.rng.random() < 0.55:
            low, high = (f(region.nonzero(), 0) for f in (torch.amin, torch.amax))
            low, high = (
                (low - torch.from_numpy(self.rng.integers(0, 3, 2))).clamp(min=0),
                high + torch.from_numpy(self.rng.integers(1, 4, 2)),
            )
            region = torch.zeros_like(region)
            region[low[0] : high[0], low[1] : high[1]] = True
        else:
            soft = F.avg_pool2d(region[None].float(), 7, 1, 3)[0]
            wobble = smooth_noise(self.rng, 1, 5, self.size)[0, 0] * 0.1
            region = soft > (wobble + self.rng.uniform(0.1, 0.45)).clamp(min=0.02)
        points = places[plane][region]
        if len(points):
            self.prompts = replace(self.prompts, enclosed=points, latest=points.mean(0))
        return len(points) > 0

    def spoil(self) -> None:
        """A mask to correct: the truth with a leak or a gap."""
        cube = Cube(torch.zeros(3), self.extent * 1.7, self.size)
        places = grid(cube)
        truth = self.truth_at(places)
        edge = places[(truth > 0.1) & (truth < 0.9)]
        centre = edge[self.rng.integers(len(edge))] if len(edge) else cube.centre
        radius = self.extent * between(self.rng, 0.1, 0.45)
        bent = places + smooth_noise(self.rng, 3, 6, self.size).permute(1, 2, 3, 0) * radius * 0.4
        blob = ((radius - (bent - centre).norm(dim=-1)) / cube.step + 0.5).clamp(0, 1)
        mask = truth.maximum(blob) if self.rng.random() < 0.5 else truth.minimum(1 - blob)
        self.answer = as_volume(cube, ((mask - 0.5) * 3 + 0.5).clamp(0, 1))

    def begin(self) -> Cube:
        draw = self.rng.random()
        if draw < 0.2 and self.enclose():
            return self.around(self.prompts.enclosed, between(self.rng, 1.3, 2.8), self.size)
        if draw > 0.86:
            self.spoil()
        self.click()
        if self.answer:
            return self.fitted() if self.rng.random() < 0.5 else self.close_up(self.prompts.latest)
        # The engine tries several sides, so the network must also learn to rate a poor one low.
        side = self.extent * between(self.rng, 1.1, 3.5)
        side = between(self.rng, *FIRST_SIDES_MM) if self.rng.random() < 0.5 else side
        return Cube(self.prompts.latest, float(np.clip(side, *FIRST_SIDES_MM)), self.size)

    def fitted(self) -> Cube:
        prompts = self.prompts
        points = torch.cat(
            [self.answer_points(), prompts.inside, prompts.enclosed, prompts.latest[None]]
        )
        return self.around(points, between(self.rng, 1.25, 2.3), self.size)

    def close_up(self, centre: Tensor) -> Cube:
        self.partial = True
        side = max(self.fitted().side / between(self.rng, 1.6, 5), 40)
        return Cube(
            centre + torch.from_numpy(self.rng.uniform(-0.3, 0.3, 3)).float() * side,
            side,
            self.size,
        )

    def sample(self) -> Sample:
        own, scan = grid(self.cube), self.target.scan
        places = self.in_scan(own)
        normalised = scan.normalised(places)
        in_scan = (normalised.abs().amax(-1) <= 1).float()
        truth = self.target.shape.at(places) * in_scan
        values = self.appearance.apply(self.rng, scan.sample(normalised, "border"), places, truth)
        previous = self.answer.at(own) if self.answer else torch.zeros_like(truth)
        channels = network_input(
            self.cube, values, in_scan, self.appearance.is_ct, self.prompts, previous
        )
        whole = self.target.cubic_mm / abs(float(self.turn.det())) / self.cube.step**3
        beyond = 0 if self.partial else max(whole - float(truth.sum()), 0)
        return Sample(channels, truth, beyond)

    def advance(self, probabilities: Tensor, dice: float) -> bool:
        """Takes the network's answer and plans the next pass. False when the user is done."""
        self.passes += 1
        if (
            self.partial
            or self.passes == MOST_PASSES
            or self.rng.random() < (0.75 if dice < 0.2 else 0.15)
        ):
            return False
        self.answer = as_volume(self.cube, probabilities)
        draw = self.rng.random()
        if dice > 0.7 and self.extent > 45 and draw < 0.3:
            edge = ((probabilities - 0.5).abs() < 0.4).nonzero()
            if len(edge):
                at = edge[self.rng.integers(len(edge))]
                self.cube = self.close_up(self.answer.corner + (at + 0.5) * self.cube.step)
                return True
        if self.rng.random() > (0.5 if self.passes == 1 else 0.15):
            self.click()
        self.cube = self.fitted()
        return True
