# SPDX-License-Identifier: GPL-3.0-or-later
"""Solids that rays can hit. Points and directions are arrays of rows (x right, y up, z away)."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
NEAR = 2e-3


def vector(*values: float) -> Array:
    return np.array(values, np.float32)


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i", a, b))


def unit(a: Array) -> Array:
    return np.asarray(a / np.sqrt(dot(a, a) + 1e-12)[..., None])


def step(low: float, high: float, x: ArrayLike) -> Array:
    """Rises smoothly from 0 at `low` to 1 at `high`."""
    t = np.clip((np.asarray(x) - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


class Shape(Protocol):
    def hit(self, start: Array, way: Array) -> Array:
        """How far along each ray the shape is, or infinity."""

    def surface(self, point: Array) -> tuple[Array, Array, Array]:
        """The normal and the two texture coordinates."""

    def clearance(self, start: Array, way: Array) -> tuple[Array, Array]:
        """By how much each ray misses (negative if it hits), and how far along it that is."""

    def occlusion(self, point: Array, normal: Array) -> Array:
        """The share of ambient light that the shape keeps from each point."""


@dataclass
class Ball:
    centre: Array
    radius: float

    def clearance(self, start: Array, way: Array) -> tuple[Array, Array]:
        offset = self.centre - start
        along = dot(offset, way)
        return np.sqrt(np.maximum(dot(offset, offset) - along**2, 0)) - self.radius, along

    def hit(self, start: Array, way: Array) -> Array:
        miss, along = self.clearance(start, way)
        distance = along - np.sqrt(np.maximum(self.radius**2 - (miss + self.radius) ** 2, 0))
        return np.where((miss < 0) & (distance > NEAR), distance, np.inf)

    def surface(self, point: Array) -> tuple[Array, Array, Array]:
        normal = unit(point - self.centre)
        return normal, np.arctan2(normal[:, 0], -normal[:, 2]), np.arcsin(normal[:, 1] * 0.9999)

    def occlusion(self, point: Array, normal: Array) -> Array:
        offset = self.centre - point
        cover = dot(offset, normal) * self.radius**2 / dot(offset, offset) ** 1.5
        return np.asarray(np.clip(cover, 0, 1))


@dataclass
class Tube:
    """Upright, and open at the top."""

    foot: Array
    radius: float
    height: float

    def _passing(self, start: Array, way: Array) -> tuple[Array, Array, Array]:
        offset, flat = (self.foot - start)[:, ::2], way[:, ::2]
        speed = dot(flat, flat) + 1e-9
        along = dot(offset, flat) / speed
        return np.sqrt(np.maximum(dot(offset, offset) - along**2 * speed, 0)), along, speed

    def _above_rim(self, start: Array, way: Array, distance: Array) -> Array:
        return np.asarray(start[:, 1] + distance * way[:, 1] - self.foot[1] - self.height)

    def clearance(self, start: Array, way: Array) -> tuple[Array, Array]:
        gap, along, _ = self._passing(start, way)
        return np.maximum(gap - self.radius, self._above_rim(start, way, along)), along

    def hit(self, start: Array, way: Array) -> Array:
        gap, along, speed = self._passing(start, way)
        half = np.sqrt(np.maximum(self.radius**2 - gap**2, 0) / speed)
        nearest = np.full_like(gap, np.inf)
        for distance in (along + half, along - half):
            on_wall = (gap < self.radius) & (self._above_rim(start, way, distance) < 0)
            nearest = np.where(on_wall & (distance > NEAR), distance, nearest)
        return nearest

    def surface(self, point: Array) -> tuple[Array, Array, Array]:
        offset = point - self.foot
        normal = unit(offset * vector(1, 0, 1))
        return normal, np.arctan2(normal[:, 0], -normal[:, 2]), offset[:, 1] / self.height

    def occlusion(self, point: Array, normal: Array) -> Array:
        return Ball(self.foot + vector(0, self.radius, 0), self.radius).occlusion(point, normal)


@dataclass
class Panel:
    """A rectangle. Its texture coordinates run from 0 to 1."""

    corner: Array
    across: Array
    up: Array

    def _place(self, point: Array) -> tuple[Array, Array, Array]:
        """The texture coordinates, and the distance beyond the edge."""
        offset = point - self.corner
        width, height = (float(np.linalg.norm(side)) for side in (self.across, self.up))
        u, v = offset @ self.across / width**2, offset @ self.up / height**2
        return u, v, np.maximum((abs(u - 0.5) - 0.5) * width, (abs(v - 0.5) - 0.5) * height)

    @property
    def _normal(self) -> Array:
        return unit(np.cross(self.up, self.across))

    def clearance(self, start: Array, way: Array) -> tuple[Array, Array]:
        along = (self.corner - start) @ self._normal / (way @ self._normal + 1e-12)
        return self._place(start + along[:, None] * way)[2], along

    def hit(self, start: Array, way: Array) -> Array:
        miss, along = self.clearance(start, way)
        return np.where((miss < 0) & (along > NEAR), along, np.inf)

    def surface(self, point: Array) -> tuple[Array, Array, Array]:
        u, v, _ = self._place(point)
        return np.broadcast_to(self._normal, point.shape), u, v

    def occlusion(self, point: Array, normal: Array) -> Array:
        off_plane = abs((point - self.corner) @ self._normal)
        distance = np.hypot(off_plane, np.maximum(self._place(point)[2], 0))
        return np.asarray(0.5 * np.exp(-4 * distance) * (1 - abs(normal @ self._normal)))
