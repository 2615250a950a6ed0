# SPDX-License-Identifier: GPL-3.0-or-later
"""The vulkan engine on Mesa: run by lavapipe under the validation layers, and compiled by RADV."""

import os
import re
import subprocess
from pathlib import Path

import pytest

DRIVERS = Path("/usr/share/vulkan/icd.d")
# Lavapipe takes seconds to compile a shape with many sums. These have few, and every habit.
VECTORS = "conv,0,2,8,1,2,2,1,3 down,0,2,8,1,2,2,2,5 up,0,2,8,2,1,2,1,1 wide,0,1,8,1,2,2,1,0"
MATRICES = (
    "block,16,2,16,2,2,1,1,3 conv,0,2,16,2,2,1,1,0 down,0,1,16,1,2,1,2,3 up,0,1,16,2,1,2,1,1"
    " wide,0,1,16,1,2,1,1,0"
)


def driver(folder, name):
    found = sorted(folder.glob(f"{name}_icd*.json"))
    if not found:
        pytest.skip(f"{folder} has no {name} driver; ./check installs it")
    return str(found[0])


@pytest.fixture(scope="module")
def run(repo, build, tmp_path_factory):
    """Returns all that a program of the build prints."""
    if not (build / "gpu/libnd-vulkan.so").exists():
        pytest.skip("this build has no vulkan engine")
    common = {name: value for name, value in os.environ.items() if not name.startswith("VK_")}
    common |= {
        "G_TEST_SRCDIR": str(repo / "tests"),
        "ND_MODULE_PATH": str(build / "gpu"),
        "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")),
    }

    def run(program, *arguments, **variables):
        command = [build / program, *arguments]
        done = subprocess.run(command, env=common | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="module")
def lavapipe(repo, run):
    """Runs the C tests that start with these paths. Matrices need a newer Mesa than Debian 13's."""

    def check(path, program, *tests):
        if path == "matrices":
            newer = repo / ".cache/lavapipe"
            variables = {
                "VK_DRIVER_FILES": driver(newer / DRIVERS.relative_to("/"), "lvp"),
                "LD_LIBRARY_PATH": ":".join(map(str, newer.glob("usr/lib/*-linux-*"))),
                "ND_VULKAN_SHAPES": MATRICES,
            }
        else:
            variables = {"VK_DRIVER_FILES": driver(DRIVERS, "lvp"), "ND_VULKAN_SHAPES": VECTORS}
        without = {"matrices": "", "packed fp16": "matrices", "fp32": "halves"}[path]
        variables["ND_VULKAN_WITHOUT"] = without
        assert f"({path})" in run("neural-demosaic", "devices", **variables)

        text = run(
            program,
            *(word for test in tests for word in ("-r", test)),
            ND_TEST_SOFTWARE="1",
            GALLIVM_PERF="nopt",
            VK_INSTANCE_LAYERS="VK_LAYER_KHRONOS_validation",
            VK_KHRONOS_VALIDATION_VALIDATE_SYNC="true",
            VK_LOADER_DEBUG="layer",
            **variables,
        )
        assert 'Insert instance layer "VK_LAYER_KHRONOS_validation"' in text
        assert not re.search(r"Validation (Error|Warning)|VUID-|SYNC-HAZARD|# SKIP", text), text
        assert all(re.search(rf"^ok \d+ {test}", text, re.MULTILINE) for test in tests)

    return check


@pytest.mark.parametrize("path", ["matrices", "packed fp16"])
def test_each_layer(lavapipe, path):
    lavapipe(path, "tests/engines/test-layers", "/vulkan/layers/unet", "/vulkan/layers/classic")


@pytest.mark.parametrize("path", ["matrices", "packed fp16"])
def test_the_trial_passes(lavapipe, path):
    lavapipe(path, "tests/vulkan/test-device", "/trial/passes")


@pytest.mark.parametrize(
    ("program", "tests"),
    [
        ("engines/test-pictures", ["/vulkan/pictures/pytorch", "/vulkan/pictures/colour"]),
        ("engines/test-transforms", ["/vulkan/transforms/tiles"]),
        ("engines/test-stages", ["/vulkan/stages/as-host"]),
        ("vulkan/test-device", ["/device"]),
    ],
)
def test_whole_pictures_in_floats(lavapipe, program, tests):
    lavapipe("fp32", f"tests/{program}", *tests)


def test_auto_takes_no_software_driver(run):
    text = run("neural-demosaic", "devices", VK_DRIVER_FILES=driver(DRIVERS, "lvp"))
    assert re.search(r"vulkan:0 llvmpipe.*software", text)
    assert "Will use: vulkan" not in text


def test_a_missing_driver_is_named(run):
    text = run("neural-demosaic", "devices", VK_DRIVER_FILES="/nonexistent.json")
    assert re.search(r"vulkan +not usable: no Vulkan driver is installed", text)


@pytest.mark.parametrize(
    ("family", "path"),
    [("navi21", "halves"), ("navi31", "matrices"), ("polaris10", "floats")],
)
def test_radv_spills_nothing(run, family, path):
    text = run(
        "tests/vulkan/compile",
        VK_DRIVER_FILES=driver(DRIVERS, "radeon"),
        RADV_FORCE_FAMILY=family,
        RADV_DEBUG="shaderstats,nocache",
    )
    assert re.search(f"^{path}$", text, re.MULTILINE)
    spills = re.findall(r"^(?:Spilled [SV]GPRs|Scratch size): (\d+)", text, re.MULTILINE)
    assert len(spills) >= 3 * 15
    assert set(spills) == {"0"}
