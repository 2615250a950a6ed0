# SPDX-License-Identifier: GPL-3.0-or-later
"""The forms in which a network can be given a mosaic. A model file names one as its transform."""

from dataclasses import dataclass

from train.sensors import CELLS

INPUT_SCALE = 4
SIGMA_SCALE = 8
OUTPUT_SCALE = 0.25
LIFT_SIGMAS = 4


@dataclass(frozen=True)
class Encoding:
    name: str
    version: int
    sensors: tuple[str, ...] = ("bayer",)

    @property
    def is_masked(self) -> bool:
        return self.name == "masked-sqrt"

    @property
    def has_shifts(self) -> bool:
        return self.is_masked or self.version > 1

    @property
    def planes(self) -> tuple[str, ...]:
        """The input's channels, in fours: one for each site of a quad."""
        samples = ("red", "green", "blue") if self.is_masked else ("u",)
        return (*samples, "sigma", *(("dy", "dx") if self.has_shifts else ()))

    def description(self) -> dict[str, object]:
        described: dict[str, object] = {
            "name": self.name,
            "version": self.version,
            "input_scale": INPUT_SCALE,
            "sigma_scale": SIGMA_SCALE,
            "output_scale": OUTPUT_SCALE,
            "lift_sigmas": LIFT_SIGMAS,
        }
        return described | {"sensors": list(self.sensors)} if self.is_masked else described


PACKED_1 = Encoding("packed-sqrt", 1)
PACKED_2 = Encoding("packed-sqrt", 2)


def for_sensors(sensors: tuple[str, ...]) -> Encoding:
    """The newest encoding that takes them all."""
    if not sensors or not set(sensors) <= CELLS.keys():
        raise ValueError("unknown sensors")
    return PACKED_2 if sensors == ("bayer",) else Encoding("masked-sqrt", 1, sensors)


def described_by(description: dict[str, object]) -> Encoding:
    known = [PACKED_1, PACKED_2]
    if "sensors" in description and isinstance(description["sensors"], list):
        known.append(for_sensors(tuple(description["sensors"])))
    for encoding in known:
        if encoding.description() == description:
            return encoding
    raise ValueError("unknown transform")
