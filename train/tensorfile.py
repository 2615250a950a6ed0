# SPDX-License-Identifier: GPL-3.0-or-later
"""The .safetensors container: a length, a JSON index, then the tensors' bytes."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

DTYPES = {"F16": "<f2", "F32": "<f4"}


def replace_file(path: Path, content: bytes) -> None:
    """Writes beside the path and renames, so that a killed run leaves the old file whole."""
    partial = path.with_name(path.name + ".partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(
    path: Path,
    tensors: Mapping[str, Tensor],
    dtype: str,
    metadata: Mapping[str, str] | None = None,
) -> None:
    index: dict[str, object] = {"__metadata__": dict(metadata)} if metadata else {}
    body = bytearray()
    for name, tensor in tensors.items():
        start = len(body)
        body += tensor.detach().cpu().numpy().astype(DTYPES[dtype]).tobytes()
        shape = list(tensor.shape)
        index[name] = {"dtype": dtype, "shape": shape, "data_offsets": [start, len(body)]}
    header = json.dumps(index, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    replace_file(path, len(header).to_bytes(8, "little") + header + body)


def read(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The tensors as float32, and the metadata."""
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    index = json.loads(content[8:start])
    metadata = index.pop("__metadata__", {})
    tensors = {}
    for name, entry in index.items():
        first, last = entry["data_offsets"]
        values = np.frombuffer(content[start + first : start + last], DTYPES[entry["dtype"]])
        tensors[name] = torch.from_numpy(values.astype(np.float32).reshape(entry["shape"]))
    return tensors, metadata
