# SPDX-License-Identifier: GPL-3.0-or-later
"""The little of libneural-demosaic that the benchmarks call, through ctypes."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, Structure, byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ALL_FIELDS = 0xFF
DISTORTION_AND_VIGNETTING = 6
LENS_KNOTS, LENS_REACH, LENS_GRID = 97, 1.5, 33
CORRECTIONS = b"fringes=1.2,-0.4 distortion=yes vignetting=yes sharpen=100 grain=25"
SPACES = ("srgb", "linear-srgb", "rec2020", "prophoto", "camera")
DEPTHS = (np.dtype(np.uint16), np.dtype(np.uint8), np.dtype(np.float32))
SAMPLE_TYPES = (np.dtype(np.uint16), np.dtype(np.float32))


class LibraryError(Exception):
    """The message of a GError."""


class _Error(Structure):
    _fields_ = (("domain", ctypes.c_uint32), ("code", c_int), ("message", c_char_p))


class _Sensor(Structure):
    _fields_ = (
        *((name, c_int) for name in ("known", "pattern", "encoding")),
        ("black", c_double * 4),
        ("white", c_double),
        ("wb", c_double * 3),
        ("matrix", c_double * 9),
        *((name, c_double) for name in ("shot", "read", "baseline")),
        ("reserved", c_int64 * 16),
    )


class _Develop(Structure):
    _fields_ = (
        ("strength", c_double),
        ("grain", c_double),
        ("wb_mode", c_int),
        ("wb", c_double * 3),
        ("exposure", c_double),
        *((name, c_int) for name in ("look", "repair_highlights", "space", "depth")),
        ("pedestal", c_double),
        ("reserved", c_int64 * 16),
    )


class _Settings(Structure):
    _fields_ = (
        ("sensor", _Sensor),
        ("develop", _Develop),
        ("repair_hot_pixels", c_int),
        ("threads", c_int),
        ("reserved", c_int64 * 16),
    )


class _Lens(Structure):
    _fields_ = (
        ("known", c_int),
        ("source", ctypes.c_char * 124),
        ("frame", c_int * 4),
        ("keeps_scale", c_int),
        *((name, ctypes.c_float * 2) for name in ("centre", "radius", "tilt")),
        ("scales", ctypes.c_float * (3 * LENS_KNOTS)),
        ("gains", ctypes.c_float * (3 * LENS_GRID**2)),
        ("reserved", c_int * 16),
    )


def _wide_lens(width: int, height: int) -> _Lens:
    """It has 3 % of barrel distortion, and corners that are a stop darker."""
    lens = _Lens(DISTORTION_AND_VIGNETTING, b"benchmark", (0, 0, width, height))
    lens.centre[:] = (width - 1) / 2, (height - 1) / 2
    lens.radius[:] = [np.hypot(width, height) / 2] * 2
    lens.scales[:] = np.tile(1 - 0.03 * np.linspace(0, LENS_REACH, LENS_KNOTS) ** 2, 3).tolist()
    squares = np.linspace(-1, 1, LENS_GRID) ** 2
    lens.gains[:] = np.repeat(1 + (squares[:, None] + squares) / 2, 3).tolist()
    return lens


class _EngineOptions(Structure):
    _fields_ = (
        ("device", c_char_p),
        ("model", c_char_p),
        ("tile", c_int),
        ("threads", c_int),
        ("reserved", c_int64 * 8),
    )


def call(function: Any, result: Any, *arguments: Any) -> Any:
    """Calls a function whose last argument is a GError."""
    function.restype = result
    error = POINTER(_Error)()
    value = function(*arguments, byref(error))
    if error:
        raise LibraryError(error.contents.message.decode())
    return value


class Library:
    """Mosaics and recipes live as long as the process; engines are freed with free_engine()."""

    def __init__(self, build: Path) -> None:
        self._library = ctypes.CDLL(str(build.resolve() / "core" / "libneural-demosaic.so.0"))

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        return call(self._library[name], result, *arguments)

    def recipe(
        self,
        mosaic: NDArray[Any],
        *,
        black: float,
        white: float,
        wb: Sequence[float],
        matrix: Sequence[float] = (1, 0, 0, 0, 1, 0, 0, 0, 1),
        shot: float,
        read: float,
        space: str = "srgb",
        depth: type[np.generic] = np.uint16,
        corrected: bool = False,
        more: str = "",
    ) -> c_void_p:
        """For a linear RGGB mosaic of which all is known, with no repairs and no look.

        `corrected` gives it a flawed lens, and turns every correction on. `more` are settings
        as text.
        """
        settings = _Settings()
        self._library.nd_settings_init(byref(settings))
        sensor, develop = settings.sensor, settings.develop
        sensor.known, sensor.pattern, sensor.encoding = ALL_FIELDS, 0, 0
        sensor.black[:], sensor.white = [black] * 4, white
        sensor.wb[:], sensor.matrix[:] = wb, matrix
        sensor.shot, sensor.read, sensor.baseline = shot, read, 0
        develop.space, develop.depth = SPACES.index(space), DEPTHS.index(np.dtype(depth))
        develop.look = develop.repair_highlights = settings.repair_hot_pixels = 0

        copy = self._library.g_bytes_new
        copy.restype = c_void_p
        samples = c_void_p(copy(mosaic.tobytes(), c_size_t(mosaic.nbytes)))
        height, width = mosaic.shape
        shape = (SAMPLE_TYPES.index(mosaic.dtype), width, height, c_size_t(width * mosaic.itemsize))
        wrapped = c_void_p(self._call("nd_mosaic_new", c_void_p, samples, *shape, None))
        if corrected:
            lens = _wide_lens(width, height)
            wrapped = c_void_p(self._call("nd_mosaic_with_lens", c_void_p, wrapped, byref(lens)))
            self._call("nd_settings_from_string", c_int, byref(settings), CORRECTIONS)
        if more:
            self._call("nd_settings_from_string", c_int, byref(settings), more.encode())
        return c_void_p(self._call("nd_analyse", c_void_p, wrapped, byref(settings)))

    def engine(self, device: str, model: str, tile: int = 0, threads: int = 0) -> c_void_p:
        options = _EngineOptions(device.encode(), model.encode(), tile, threads)
        return c_void_p(self._call("nd_engine_new", c_void_p, byref(options)))

    def free_engine(self, engine: c_void_p) -> None:
        self._library.nd_engine_free(engine)

    def render(self, engine: c_void_p, recipe: c_void_p, pixels: NDArray[Any]) -> None:
        """Fills height x width x 3 pixels of the recipe's depth."""
        target = (c_void_p(pixels.ctypes.data), c_size_t(pixels.strides[0]))
        self._call("nd_render", c_int, engine, recipe, None, *target, None)
