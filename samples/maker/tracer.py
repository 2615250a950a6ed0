# SPDX-License-Identifier: GPL-3.0-or-later
"""A small ray tracer. Shadows and ambient light are analytic, so the picture has no noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samples.maker.shapes import NEAR, Array, Shape, dot, step, unit, vector

Texture = Callable[[Array, Array], Array]


@dataclass
class Thing:
    shape: Shape
    colour: Texture
    gloss: float = 0  # the strength of highlights and of reflections at grazing angles
    polish: float = 60  # how small the highlights are
    metal: bool = False
    glows: bool = False
    bumps: Texture | None = None  # added to the normal
    casts_shadow: bool = True


@dataclass
class Light:
    place: Array
    radius: float
    power: Array


@dataclass
class Scene:
    things: list[Thing]
    lights: list[Light]
    ambient: Array
    eye: Array
    target: Array
    half_width: float  # the tangent of half the horizontal field of view


def _visibility(others: list[Thing], point: Array, way: Array, reach: Array, size: float) -> Array:
    seen = np.ones_like(reach)
    for other in others:
        if other.casts_shadow:
            miss, along = other.shape.clearance(point, way)
            penumbra = np.maximum(along, NEAR) * size / reach
            seen *= np.where((along > NEAR) & (along < reach), step(-1, 1, miss / penumbra), 1)
    return seen


def _shade(scene: Scene, thing: Thing, point: Array, way: Array, bounces: int) -> Array:
    normal, u, v = thing.shape.surface(point)
    colour = thing.colour(u, v)
    if thing.glows:
        return colour
    from_behind = dot(normal, way)[:, None] > 0
    normal = np.where(from_behind, -normal, normal)
    if thing.bumps:
        normal = unit(normal + thing.bumps(u, v))

    others = [other for other in scene.things if other is not thing]
    diffuse = scene.ambient * (1 + 0.4 * normal[:, 1:2])
    for other in others:
        diffuse *= 1 - other.shape.occlusion(point, normal)[:, None]
    shine = np.zeros_like(point)
    for light in scene.lights:
        offset = light.place - point
        towards, reach = unit(offset), np.sqrt(dot(offset, offset))
        seen = _visibility(others, point, towards, reach, light.radius) / reach**2
        arriving = light.power * (seen * np.maximum(dot(normal, towards), 0))[:, None]
        diffuse += arriving
        spot = np.maximum(dot(normal, unit(towards - way)), 0) ** thing.polish
        shine += arriving * spot[:, None] * thing.gloss * thing.polish / 60
    diffuse *= np.where(from_behind, 0.35, 1)

    facing = dot(normal, way)[:, None]
    mirrored = np.zeros_like(point)
    if thing.gloss and bounces:
        mirrored = _trace(scene, point + NEAR * normal, way - 2 * facing * normal, bounces - 1)
    if thing.metal:
        return np.asarray(colour * (0.12 * diffuse + shine + 0.9 * mirrored))
    fresnel = thing.gloss * (0.05 + 0.8 * (1 - abs(facing)) ** 5)
    return np.asarray(colour * diffuse + shine + fresnel * mirrored)


def _trace(scene: Scene, start: Array, way: Array, bounces: int) -> Array:
    distances = np.stack([thing.shape.hit(start, way) for thing in scene.things])
    nearest, distance = distances.argmin(0), distances.min(0)
    light = scene.ambient * (0.6 + 3 * step(-0.2, 1, way[:, 1:2]))
    for index, thing in enumerate(scene.things):
        rays = np.flatnonzero((nearest == index) & np.isfinite(distance))
        if rays.size:
            point = start[rays] + distance[rays, None] * way[rays]
            light[rays] = _shade(scene, thing, point, way[rays], bounces)
    return light


def render(scene: Scene, width: int, height: int, rays_a_pixel: int) -> Array:
    """Linear sRGB light, [height][width][3]."""
    ahead = unit(scene.target - scene.eye)
    right = unit(np.cross(vector(0, 1, 0), ahead))
    axes = np.stack([right, -np.cross(ahead, right)]) * (2 * scene.half_width / width)
    rows, columns = np.indices((height, width)).reshape(2, -1)
    pixels = np.stack([columns - width / 2, rows - height / 2], 1)
    total = np.zeros((width * height, 3))
    for ray in range(rays_a_pixel):
        # A golden-ratio lattice covers the pixel evenly with few rays.
        within = np.array([(ray + 0.5) / rays_a_pixel, (0.3 + ray * 0.618034) % 1])
        for top in range(0, len(pixels), 1 << 16):
            batch = slice(top, top + (1 << 16))
            way = unit(ahead + (pixels[batch] + within) @ axes).astype(np.float32)
            total[batch] += _trace(scene, np.broadcast_to(scene.eye, way.shape), way, 2)
    return total.reshape(height, width, 3) / rays_a_pixel
