# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs inside GIMP's Python, and does what support.gimp.Gimp sends."""

import ast
import os
import pickle
import socket
import traceback

import gi
import numpy as np

gi.require_version("Gimp", "3.0")
gi.require_version("Gegl", "0.4")
from gi.repository import Gegl, Gimp, Gio  # noqa: E402

TYPES = {"U8": "u1", "U16": "u2", "U32": "u4", "HALF": "f2", "FLOAT": "f4", "DOUBLE": "f8"}


class RefusedError(Exception):
    pass


def call(name, **arguments):
    """Returns the procedure's values."""
    procedure = Gimp.get_pdb().lookup_procedure(name)
    config = procedure.create_config()
    for key, value in arguments.items():
        if key == "drawables":
            config.set_core_object_array(key, value)
        else:
            config.set_property(key.replace("_", "-"), value)
    values = procedure.run(config)
    if values.index(0) != Gimp.PDBStatusType.SUCCESS:
        raise RefusedError(values.index(0).value_nick, Gimp.get_pdb().get_last_error())
    return values


def develop(image, layers=None, mode="NONINTERACTIVE", **arguments):
    """Returns the first new layer, and leaves all the values in `returned`."""
    globals()["returned"] = call(
        "plug-in-neural-demosaic",
        run_mode=getattr(Gimp.RunMode, mode),
        image=image,
        drawables=image.get_selected_layers() if layers is None else layers,
        **arguments,
    )
    return globals()["returned"].index(1)


def file(path):
    return Gio.File.new_for_path(str(path))


def load(path):
    mode = Gimp.RunMode.NONINTERACTIVE
    return call("gimp-file-load", run_mode=mode, file=file(path)).index(1)


def save(image, path):
    call("gimp-file-save", run_mode=Gimp.RunMode.NONINTERACTIVE, image=image, file=file(path))


def precision(image):
    return image.get_precision().value_nick.upper().replace("-", "_")


def pixels(drawable):
    """The drawable's own numbers, as rows, columns and channels."""
    buffer = drawable.get_buffer()
    data = buffer.get(buffer.get_extent(), 1.0, None, Gegl.AbyssPolicy.NONE)
    kind = TYPES[precision(drawable.get_image()).split("_")[0]]
    return np.frombuffer(data, kind).reshape(drawable.get_height(), drawable.get_width(), -1)


def add_layer(image, numbers, offsets=(0, 0), parent=None):
    numbers = np.atleast_3d(numbers)
    height, width, channels = numbers.shape
    kind = getattr(Gimp.ImageType, ["GRAY", "GRAYA", "RGB", "RGBA"][channels - 1] + "_IMAGE")
    layer = Gimp.Layer.new(image, "mosaic", width, height, kind, 100, Gimp.LayerMode.NORMAL)
    image.insert_layer(layer, parent, 0)
    layer.set_offsets(*offsets)

    component, curve = precision(image).split("_", 1)
    mark = {"LINEAR": "", "NON_LINEAR": "'", "PERCEPTUAL": "~"}[curve]
    model = "".join(letter + mark for letter in ("RGB" if channels > 2 else "Y"))
    encoding = f"{model}{'' if channels % 2 else 'A'} {component.lower()}"
    buffer = layer.get_buffer()
    buffer.set(buffer.get_extent(), encoding, numbers.astype(TYPES[component]).tobytes())
    buffer.flush()
    return layer


def new_image(numbers, kind="U16_NON_LINEAR", **placing):
    height, width, channels = np.atleast_3d(numbers).shape
    base = Gimp.ImageBaseType.RGB if channels > 2 else Gimp.ImageBaseType.GRAY
    image = Gimp.Image.new_with_precision(width, height, base, getattr(Gimp.Precision, kind))
    add_layer(image, numbers, **placing)
    return image


def state(image):
    """What a failed or undone call must leave as it was."""
    layers = [(layer.get_name(), pixels(layer).tobytes()) for layer in image.get_layers()]
    return int(image.get_base_type()), precision(image), layers


def run(code):
    tree = ast.parse(code)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "test", "exec"), globals())
    return last and eval(compile(ast.Expression(last.value), "test", "eval"), globals())


def serve():
    Gimp.get_plug_in().set_pdb_error_handler(Gimp.PDBErrorHandler.PLUGIN)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.path.join(os.environ["GIMP3_DIRECTORY"], "wire"))
        wire = connection.makefile("rwb")
        while wire.peek(1):
            code, names = pickle.load(wire)
            globals().update(names)
            try:
                reply = pickle.dumps(("done", run(code)))
            except RefusedError as error:
                reply = pickle.dumps(("refused", error.args))
            except Exception:
                reply = pickle.dumps(("failed", traceback.format_exc()))
            wire.write(reply)
            wire.flush()


if __name__ == "__main__":
    serve()
