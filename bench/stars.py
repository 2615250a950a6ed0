# SPDX-License-Identifier: GPL-3.0-or-later
"""What demosaicing does to a stack of stars, beside Siril's RCD: python3 -m bench.stars

Simulates dithered frames, has each method demosaic them, and averages them. The dithers are whole
pixels, so that no resampling blurs one method's faults; the stars lie anywhere between pixels.
Exits with 1 if strength 0 misses a target.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from astropy.io import fits
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.optimize import least_squares

Array = NDArray[np.float64]

FRAMES = 32
DITHER = 6
SPACING = 20
RADIUS = 6
OFFSET, READ_NOISE = 500, 3.0  # one electron is one count
FWHM_PER_SIGMA = 2.3548
FLUX_TARGET, WIDTH_TARGET = 0.02, 0.05


@dataclass(frozen=True)
class Sky:
    name: str
    glow: tuple[float, float, float]  # electrons a pixel in one frame
    colours: dict[str, tuple[float, float, float]]


SKIES = (
    Sky(
        "broadband",
        (150, 220, 130),
        {"white": (0.6, 1, 0.6), "red": (1, 0.7, 0.25), "blue": (0.35, 0.9, 1)},
    ),
    Sky(
        "narrowband",
        (12, 10, 7),
        {"H-alpha": (1, 0.12, 0.04), "O III": (0.04, 1, 0.65), "both": (0.7, 1, 0.6)},
    ),
)
# A star's peak over the noise of one frame. The faint ones span the stack's limit.
CLASSES = {"bright": (100.0, 600.0), "medium": (8.0, 25.0), "faint": (0.25, 1.2)}


@dataclass(frozen=True)
class Star:
    x: float
    y: float
    peak: Array  # for each colour
    kind: str
    colour: str


def make_stars(sky: Sky, side: int, rng: np.random.Generator) -> list[Star]:
    noise = np.sqrt(sky.glow[1] + READ_NOISE**2)
    places = range(SPACING, side - SPACING + 1, SPACING)
    stars = []
    for index, (y, x) in enumerate((y, x) for y in places for x in places):
        kind = ("bright", "medium", "medium", "faint", "faint", "faint", "faint")[index % 7]
        colour = list(sky.colours)[index // 7 % len(sky.colours)]
        peak = noise * np.exp(rng.uniform(*np.log(CLASSES[kind]))) * np.array(sky.colours[colour])
        stars.append(
            Star(x + rng.uniform(-0.5, 0.5), y + rng.uniform(-0.5, 0.5), peak, kind, colour)
        )
    return stars


def window(star: Star) -> tuple[tuple[slice, slice], Array, Array]:
    """The pixels around a star, and their distances from it along each axis."""
    top, left = round(star.y) - RADIUS, round(star.x) - RADIUS
    where = np.s_[top : top + 2 * RADIUS + 1, left : left + 2 * RADIUS + 1]
    y, x = np.mgrid[where]
    return where, y - star.y, x - star.x


def draw(stars: list[Star], side: int, fwhm: float) -> Array:
    picture = np.zeros((3, side, side))
    for star in stars:
        where, y, x = window(star)
        shape = np.exp(-(x**2 + y**2) / (2 * (fwhm / FWHM_PER_SIGMA) ** 2))
        picture[:, *where] += star.peak[:, None, None] * shape
    return picture


def expose(light: Array, path: Path, rng: np.random.Generator) -> None:
    mosaic = light[1].copy()
    mosaic[::2, ::2] = light[0, ::2, ::2]
    mosaic[1::2, 1::2] = light[2, 1::2, 1::2]
    counts = rng.poisson(mosaic) + rng.normal(OFFSET, READ_NOISE, mosaic.shape)
    header = fits.Header({"BAYERPAT": "RGGB", "ROWORDER": "TOP-DOWN"})
    fits.writeto(path, np.rint(counts).astype(np.uint16), header)


def stack(paths: list[Path], dithers: NDArray[np.int64]) -> Array:
    """The mean of the frames, in counts."""
    frames = []
    for path, dither in zip(paths, dithers, strict=True):
        data = fits.getdata(path)
        counts = data.astype(np.float64) * (65535 if data.dtype.kind == "f" else 1)
        frames.append(np.roll(counts, -dither, (1, 2)))
    return np.asarray(np.mean(frames, axis=0))


def run_ours(command: list[str], lights: Path, strength: int) -> list[Path]:
    results = lights.parent / f"strength-{strength}"
    subprocess.run([*command, "-q", f"--strength={strength}", lights, "-o", results], check=True)
    return sorted(results.iterdir())


def has_siril() -> bool:
    return bool(shutil.which("siril-cli") and shutil.which("xvfb-run"))


def run_siril(folder: Path, script: str) -> str:
    """Runs Siril at its defaults, and returns its log. Debian's build needs a display."""
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            ["xvfb-run", "-a", "siril-cli", "-d", folder, "-s", "-"],
            input=f"requires 1.2.0\n{script}\n",
            env={**os.environ, "HOME": home, "XDG_CONFIG_HOME": home, "LC_ALL": "C.UTF-8"},
            capture_output=True,
            text=True,
            timeout=600,
        )
    if "finished successfully" not in done.stdout:
        raise RuntimeError(f"Siril failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def run_rcd(lights: Path) -> list[Path]:
    """RCD is Siril's default."""
    run_siril(lights, "convert rcd -debayer -out=../rcd")
    return sorted((lights.parent / "rcd").glob("*.fit"))


def fit_fwhm(patch: Array, y: Array, x: Array) -> float:
    def misfit(p: Array) -> Array:
        shape = np.exp(-((x - p[2]) ** 2 + (y - p[3]) ** 2) / (2 * p[1] ** 2))
        return np.asarray(p[0] * shape - patch).ravel()

    return float(abs(least_squares(misfit, [patch.max(), 1.2, 0, 0]).x[1]) * FWHM_PER_SIGMA)


@dataclass(frozen=True)
class Figures:
    """Relative errors by a star's class and colour."""

    flux: dict[str, float]
    width: dict[str, float]
    found: int


def measure(picture: Array, truth: Array, stars: list[Star], fwhm: float) -> Figures:
    blank = np.zeros(truth.shape[1:], bool)
    blank[SPACING:-SPACING, SPACING:-SPACING] = True
    for star in stars:
        blank[window(star)[0]] = False
    picture = picture - picture[:, blank].mean(axis=1)[:, None, None]

    flux, width = {}, {}
    for kind, colour in sorted({(s.kind, s.colour) for s in stars if s.kind != "faint"}):
        group = [window(s) for s in stars if (s.kind, s.colour) == (kind, colour)]
        got, due = (sum(p[:, *w[0]].sum(axis=(1, 2)) for w in group) for p in (picture, truth))
        # A colour that holds a few per cent of the light is mostly noise, so it counts in the sum.
        errors = [np.sum(got) / np.sum(due) - 1, *(got / due - 1)[due > np.max(due) / 5]]
        main = picture[np.argmax(due)]
        flux[f"{kind} {colour}"] = float(max(errors, key=abs))
        width[f"{kind} {colour}"] = (
            float(np.median([fit_fwhm(main[where], y, x) for where, y, x in group])) / fwhm - 1
        )

    # The threshold is 5 times the stack's own noise, which is measured between the stars.
    matched = gaussian_filter(picture.sum(axis=0), fwhm / FWHM_PER_SIGMA)
    limit = 5 * matched[blank].std()
    found = sum(matched[round(s.y), round(s.x)] > limit for s in stars if s.kind == "faint")
    return Figures(flux, width, int(found))


def worst(errors: dict[str, float]) -> float:
    return max(errors.values(), key=abs)


def compare(sky: Sky, options: argparse.Namespace, folder: Path) -> bool:
    rng = np.random.default_rng(9)
    stars = make_stars(sky, options.side, rng)
    truth = draw(stars, options.side, options.fwhm)
    dithers = rng.integers(-DITHER // 2, DITHER // 2, (FRAMES, 2)) * 2
    dithers += np.array([(i % 2, i // 2 % 2) for i in range(FRAMES)])
    lights = folder / sky.name / "lights"
    lights.mkdir(parents=True)
    for index, dither in enumerate(dithers):
        light = np.roll(truth, dither, (1, 2)) + np.array(sky.glow)[:, None, None]
        expose(light, lights / f"light-{index:02}.fits", rng)

    command = [options.command, *options.flags]
    methods = {"RCD": run_rcd(lights)}
    methods |= {f"strength {s}": run_ours(command, lights, s) for s in options.strengths}
    figures = {
        n: measure(stack(p, dithers), truth, stars, options.fwhm) for n, p in methods.items()
    }

    faint = sum(star.kind == "faint" for star in stars)
    for name, f in figures.items():
        print(
            f"| {sky.name} | {name} | {worst(f.flux):+.1%} | {worst(f.width):+.1%} "
            f"| {f.found} of {faint} |",
            flush=True,
        )
        for group in f.flux if options.verbose else ():
            print(f"| | {group} | {f.flux[group]:+.1%} | {f.width[group]:+.1%} | |")

    ours = figures.get("strength 0")
    return ours is None or (
        abs(worst(ours.flux)) <= FLUX_TARGET
        and abs(worst(ours.width)) <= WIDTH_TARGET
        and ours.found >= figures["RCD"].found
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--command", default="build/neural-demosaic")
    parser.add_argument("--side", type=int, default=512, help="of a frame, in pixels; even")
    parser.add_argument("--fwhm", type=float, default=3.0, help="of a star, in pixels")
    parser.add_argument("--strengths", type=int, nargs="+", default=[0, 100])
    parser.add_argument("--verbose", action="store_true", help="show each group of stars")
    parser.add_argument("flags", nargs="*", help="for the command, after --")
    options = parser.parse_args()
    if not has_siril():
        sys.exit("The peer is Siril's RCD: install siril and xvfb.")

    print("| sky | method | worst flux | worst width | faint stars found |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        met = [compare(sky, options, Path(folder)) for sky in SKIES]
    sys.exit(0 if all(met) else "Strength 0 misses a target.")


if __name__ == "__main__":
    main()
