# SPDX-License-Identifier: GPL-3.0-or-later
"""The trainer of Neural Demosaic's networks. See docs/project/training.md."""


class TrainError(Exception):
    """A fault that the user can mend; its text is the one line they are shown."""
