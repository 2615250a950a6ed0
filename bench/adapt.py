# SPDX-License-Identifier: GPL-3.0-or-later
"""What `adapt` gains for a camera with correlated noise: python3 -m bench.adapt FOLDER...

It does what a user would: shoots darks and a burst, runs `profile` and `adapt`, and develops
pictures that `adapt` was not given. The scores are taken here, from the developed files.
Then it trains the classic network from scratch for a plain sensor, and develops with the .cnn.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

LEAST_GAIN = 0.5  # dB
BLACK, WHITE = 2048, 16383
GAINS = np.array([2.0, 1.0, 1.6])
MATRIX = np.array([[1.70, -0.58, -0.12], [-0.18, 1.56, -0.38], [0.03, -0.52, 1.49]])
LEVELS = ["--pattern=RGGB", "--encoding=linear", f"--black={BLACK}", f"--white={WHITE}"]
COLOURS = [f"--{k}={','.join(map(str, v.flat))}" for k, v in (("wb", GAINS), ("matrix", MATRIX))]
BORDER = 8

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Camera:
    name: str
    shot: float
    read_sigma: float
    smear: float  # the sigma, in pixels, of the blur that the read noise has been through

    def record(self, light: Floats, path: Path, seed: int) -> None:
        rng = np.random.default_rng(seed)
        fy, fx = np.meshgrid(*map(np.fft.fftfreq, light.shape), indexing="ij", sparse=True)
        gain = np.exp(-2 * (np.pi * self.smear) ** 2 * (fy**2 + fx**2))
        smeared = np.fft.ifft2(np.fft.fft2(rng.normal(size=light.shape)) * gain).real
        signal = rng.poisson(light / self.shot) * self.shot
        signal += smeared * self.read_sigma / np.sqrt(np.mean(gain**2))
        numbers = np.clip(np.rint(BLACK + signal * (WHITE - BLACK)), 0, WHITE)
        Image.fromarray(numbers.astype(np.uint16)).save(path)


CORRELATED = Camera("correlated", shot=5e-4, read_sigma=0.01, smear=1.0)
PLAIN = Camera("plain", shot=2.5e-3, read_sigma=0.002, smear=0.0)


def read(path: Path) -> Floats:
    return np.asarray(Image.open(path).convert("RGB")) / 255


def mosaic_of(picture: Floats) -> Floats:
    """Paper white is at half of saturation."""
    linear = np.where(picture < 0.04045, picture / 12.92, ((picture + 0.055) / 1.055) ** 2.4)
    camera = linear @ np.linalg.inv(MATRIX).T / GAINS / 2
    colours = (np.indices(picture.shape[:2]) % 2).sum(0)
    return np.take_along_axis(camera, colours[..., None], 2)[..., 0].clip(0)


def psnr(results: list[Floats], truths: list[Floats]) -> float:
    inner = np.s_[BORDER:-BORDER, BORDER:-BORDER]
    errors = [np.mean((a - b)[inner] ** 2) for a, b in zip(results, truths, strict=True)]
    return float(np.mean(-10 * np.log10(np.maximum(errors, 1e-10))))


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path, tests: list[Path]) -> None:
        self.options, self.folder = options, folder
        self.truths = [read(path) for path in tests]

    def command(self, *arguments: object) -> str:
        argv = [self.options.build.resolve() / "neural-demosaic", *arguments]
        # The data folder is moved so that the models stay out of the user's own list.
        argv = ["env", f"XDG_DATA_HOME={self.folder}", *map(str, argv)]
        return subprocess.check_output(list(map(str, argv)), cwd=self.folder, text=True)

    def shoot(self, camera: Camera, darks: int) -> None:
        """Leaves NAME.json, and the folders NAME-darks and NAME-tests."""
        side = self.options.dark_size
        ramp = np.tile(0.6 * np.linspace(0.02, 1, side) ** 2, (side, 1))
        kinds = {
            "darks": [np.zeros((side, side))] * darks,
            "burst": [ramp] * 3,
            "tests": [mosaic_of(truth) for truth in self.truths],
        }
        lights, paths = [], []
        for kind, frames in kinds.items():
            (self.folder / f"{camera.name}-{kind}").mkdir()
            lights += frames
            paths += [self.folder / f"{camera.name}-{kind}/{i}.tif" for i in range(len(frames))]
        with ThreadPoolExecutor() as pool:
            list(pool.map(camera.record, lights, paths, range(len(paths))))
        two = [f"{camera.name}-darks/{i}.tif" for i in range(2)]
        self.command("profile", f"{camera.name}-burst", *two, *LEVELS, "-o", f"{camera.name}.json")

    def adapt(self, camera: Camera, seconds: int, *flags: object) -> None:
        began = time.monotonic()
        common = ["photos", f"--profile={camera.name}.json", f"--seconds={seconds}", "--json"]
        run = json.loads(self.command("adapt", *common, *flags, *self.options.flags.split()))
        print(
            f"{run['steps']} steps of {run['batch']} patches in {run['seconds']} s, and "
            f"{time.monotonic() - began - run['seconds']:.1f} s around them; "
            f"{run['examples']} examples; own score {run['before']:.2f} to {run['after']:.2f} dB"
        )

    def develop(self, camera: Camera, model: object, *flags: str) -> list[Floats]:
        output = Path(tempfile.mkdtemp(dir=self.folder))
        sensor = [f"--camera={camera.name}.json", *LEVELS, *COLOURS, "--repair-highlights=no"]
        picture = ["--exposure=1", "--depth=8", "--format=png", "-o", output]
        engine = [f"--model={model}", f"--device={self.options.device}"]
        self.command(f"{camera.name}-tests", "--quiet", *sensor, *picture, *engine, *flags)
        return [read(output / f"{i}.png") for i in range(len(self.truths))]

    def fine_tune(self) -> bool:
        camera, models = CORRELATED, (self.options.model, "mine.safetensors")
        self.shoot(camera, self.options.darks)
        flags = [f"--model={models[0]}", f"--darks={camera.name}-darks", "-o", models[1]]
        self.adapt(camera, self.options.seconds, *flags)

        print(f"{'PSNR on ' + str(len(self.truths)) + ' pictures':24}  before   after    gain")
        scores = {}
        whole = f"--noise={camera.shot},{camera.read_sigma**2}"
        for flag in ("--strength=100", "--strength=150", "--strength=200", "--noise=auto", whole):
            before, after = (psnr(self.develop(camera, m, flag), self.truths) for m in models)
            scores[flag] = before, after
            print(f"{flag:24}{before:8.2f}{after:8.2f}{after - before:+8.2f}")
        kept = [self.develop(camera, model, "--strength=0") for model in models]
        print(f"at strength 0, the two models agree to {psnr(kept[0], kept[1]):.1f} dB")

        gain = scores["--strength=100"][1] - max(before for before, _ in scores.values())
        print(f"gain over the best setting before: {gain:+.2f} dB, target {LEAST_GAIN}")
        return gain >= LEAST_GAIN

    def from_scratch(self) -> bool:
        self.shoot(PLAIN, 2)
        self.adapt(PLAIN, self.options.classic_seconds, "--model=classic", "-o", "mine.cnn")
        guess, trained, shipped = (
            psnr(self.develop(PLAIN, model, f"--strength={strength}"), self.truths)
            for model, strength in (("mine.cnn", 0), ("mine.cnn", 100), (self.options.model, 100))
        )
        print(
            f"classic: {trained:.2f} dB, from an input of {guess:.2f}; starting model {shipped:.2f}"
        )
        return trained > guess


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="lossless sRGB pictures")
    add("--test", type=Path, help="pictures to score on, instead of the last tenth of the others")
    add("--build", type=Path, default=Path("build"), help="the build folder")
    add("--model", default="auto", help="to start from: a built-in name or an absolute path")
    add("--device", default="auto", help="to develop on")
    add("--seconds", type=int, default=120, help="of fine-tuning; 0 leaves it out")
    add("--classic-seconds", type=int, default=20, help="of training from scratch; 0 leaves it out")
    add("--darks", type=int, default=16, help="how many dark frames")
    add("--dark-size", type=int, default=1024, help="their side")
    add("--flags", default="", help="more flags for adapt")
    return parser.parse_args()


def find(folders: list[Path]) -> list[Path]:
    return sorted(p for f in folders for p in f.rglob("*") if p.suffix in (".png", ".webp"))


def main() -> int:
    options = parse()
    photos = find(options.folders)
    tests = find([options.test]) if options.test else photos[-max(len(photos) // 10, 1) :]
    photos = [path for path in photos if path not in tests]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "photos").mkdir()

        def convert(index: int) -> None:
            Image.open(photos[index]).convert("RGB").save(folder / f"photos/{index}.tif")

        with ThreadPoolExecutor() as pool:
            list(pool.map(convert, range(len(photos))))
        bench, met = Bench(options, folder, tests), True
        for part, seconds in (
            (bench.fine_tune, options.seconds),
            (bench.from_scratch, options.classic_seconds),
        ):
            try:
                met &= not seconds or part()
            except subprocess.CalledProcessError as error:
                print(error)
                met = False
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
