# SPDX-License-Identifier: GPL-3.0-or-later
"""The tests here need the cudnn engine."""

import pytest


@pytest.fixture(scope="session", autouse=True)
def _engine(card):
    return card


@pytest.fixture
def saved(tmp_path):
    """saved(network) is the path of its model file, with all the weights' bits."""
    modelfile = pytest.importorskip("train.modelfile")

    def save(network):
        path = tmp_path / f"model{modelfile.suffix(network)}"
        modelfile.save(path, network, "", "", "F32")
        return path

    return save
