# SPDX-License-Identifier: GPL-3.0-or-later
"""The tests here need the cudnn engine. They skip without it, or fail under ND_NEED_GPU=1."""

import os

import pytest

from bench.library import Library, LibraryError


@pytest.fixture(scope="session", autouse=True)
def _engine(build):
    """It stays open, so that each test need not start the card again."""
    library = Library(build)
    try:
        engine = library.engine("cudnn", "fast")
    except LibraryError as error:
        (pytest.fail if os.environ.get("ND_NEED_GPU") else pytest.skip)(str(error))
    yield
    library.free_engine(engine)


@pytest.fixture
def saved(tmp_path):
    """saved(network) is the path of its model file, with all the weights' bits."""
    modelfile = pytest.importorskip("train.modelfile")

    def save(network):
        path = tmp_path / f"model{modelfile.suffix(network)}"
        modelfile.save(path, network, "", "", "F32")
        return path

    return save
