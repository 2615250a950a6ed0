# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the command as a user would."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    status: int
    output: bytes
    stderr: str

    @property
    def stdout(self):
        return self.output.decode()

    @property
    def records(self):
        """Standard output as JSON lines."""
        return [json.loads(line) for line in self.stdout.splitlines()]


@dataclass(frozen=True)
class Command:
    program: Path

    def argv(self, *arguments):
        return [str(self.program), *map(str, arguments)]

    def interruptible(self, *arguments):
        """Like argv, for tests that run as a background job, which ignores Ctrl-C."""
        return ["env", "--default-signal=INT,TERM", *self.argv(*arguments)]

    def environment(self, extra=None):
        return {
            **os.environ,
            "LC_ALL": "C.UTF-8",
            "LANGUAGE": "",
            "G_DEBUG": "fatal-criticals",
            "ND_MODULE_PATH": str(self.program.parent / "gpu"),
            **(extra or {}),
        }

    def __call__(self, *arguments, status=0, stdin=b"", env=None, **popen):
        """Runs it and checks the exit status, unless `status` is None."""
        done = subprocess.run(
            self.argv(*arguments),
            input=stdin,
            capture_output=True,
            env=self.environment(env),
            timeout=600,
            check=False,
            **popen,
        )
        result = Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
        assert status in (None, result.status), f"exit {result.status}: {result.stderr}"
        return result

    def info(self, *arguments):
        """What `info` says of one file."""
        (record,) = self("info", *arguments).records
        return record

    def refuses(self, *arguments, status=1, **options):
        """Checks that it fails with a single line, and returns that line."""
        lines = self(*arguments, status=status, **options).stderr.splitlines()
        assert len(lines) == 1, lines
        return lines[0]
