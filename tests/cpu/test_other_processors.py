# SPDX-License-Identifier: GPL-3.0-or-later
"""The kernels' harness on emulated processors."""

import platform
import shutil
import subprocess

import pytest

KERNELS = ("direct", "winograd", "pack", "unpack", "classic", "finish")


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def passed(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return {line.split(" ", 2)[2] for line in done.stdout.splitlines() if line.startswith("ok ")}


def test_neon_agrees_with_c(repo, tmp_path):
    need("aarch64-linux-gnu-gcc", "qemu-aarch64")
    program = tmp_path / "check-kernels"
    sources = [*repo.glob("cpu/kernels/*.c"), *repo.glob("tests/cpu/c*.c")]
    flags = ["-O3", "-fno-math-errno", "-fno-trapping-math", f"-I{repo}", "-static"]
    subprocess.run(["aarch64-linux-gnu-gcc", *flags, *sources, "-lm", "-o", program], check=True)
    assert passed("qemu-aarch64", program) == {f"neon {kernel}" for kernel in KERNELS}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the build is not for x86")
@pytest.mark.parametrize(("processor", "tables"), [("IvyBridge", []), ("Haswell", ["avx2"])])
def test_older_processors_get_only_what_they_can_run(build, processor, tables):
    need("qemu-x86_64")
    program = build / "tests/cpu/check-kernels"
    if b"__asan_init" in program.read_bytes():
        pytest.skip("AddressSanitizer does not run under QEMU")
    expected = {f"{table} {kernel}" for table in tables for kernel in KERNELS}
    assert passed("qemu-x86_64", "-cpu", processor, program) == expected
