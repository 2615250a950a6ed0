# SPDX-License-Identifier: GPL-3.0-or-later
"""File > Open on camera raws and FITS frames."""

import io
import shutil
import subprocess

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from PIL import Image
from support import lens
from support.dng import RATIONAL, gain_map, opcodes, write_dng
from support.gimp import STOCK, Gimp, GimpError, make_profile, stock_plug_ins

LAYERS = "[(layer.get_name(), layer.get_visible()) for layer in image.get_layers()]"


@pytest.fixture
def phone(tmp_path, mosaic, sensor):
    """A raw with all that a layer has to remember."""
    gains = np.array([[1.0, 1.3], [1.1, 1.0]])
    return write_dng(
        tmp_path / "phöne.DNG",
        mosaic,
        sensor,
        exif={33434: (RATIONAL, 0.5)},
        Orientation=6,
        BaselineExposure=0.5,
        BlackLevelRepeatDim=(2, 2),
        BlackLevel=(250, 256, 258, 262),
        DefaultCropOrigin=(5, 3),
        DefaultCropSize=(180, 120),
        OpcodeList2=opcodes(*(gain_map(site, mosaic.shape, gains) for site in range(4))),
    )


def test_a_raw_opens_as_the_command_develops_it(gimp, phone, by_command):
    assert gimp(f"image = load(path); {LAYERS}", path=phone) == [
        ("Developed", True),
        ("Mosaic", False),
    ]
    assert gimp("image.get_width(), image.get_height()") == (120, 180)
    assert np.array_equal(gimp("pixels(image.get_layers()[0])"), by_command(phone))
    assert "sRGB" in gimp("image.get_effective_color_profile().get_label()")


def test_exif_is_kept_but_for_what_describes_the_mosaic(gimp, phone):
    tags = gimp("load(path).get_metadata().serialize()", path=phone)
    assert ">Testing One<" in tags
    assert "Exif.Photo.ExposureTime" in tags
    assert '"Exif.Image.Orientation">1<' in tags
    assert "ColorMatrix" not in tags
    assert "SubImage" not in tags


def test_the_cameras_data_survives_an_xcf(gimp, phone, by_command, tmp_path):
    gimp("save(load(path), xcf); image = load(xcf)", path=phone, xcf=tmp_path / "a.xcf")
    wanted = by_command(phone, "--strength", 40, "--wb", "4000K")
    for index in (0, -1):
        code = "layer = develop(image, [image.get_layers()[index]], strength=40, wb='4000K')"
        gimp(code, index=index)
        assert np.array_equal(gimp("pixels(layer)"), wanted)
        assert tuple(gimp("layer.get_offsets()[1:]")) == (0, 0)


def test_lens_data_travels_with_the_layer(gimp, tmp_path, mosaic, sensor, by_command):
    ops = lens.vignette(0.6, centre=(0.3, 0.5)), lens.warp([1, -0.1, 0, 0, 0, 0], centre=(0.4, 0.5))
    tags = lens.named("Manual") | {"OpcodeList3": opcodes(*ops), "Orientation": 6}
    path = write_dng(tmp_path / "a.dng", mosaic, sensor, **tags)
    gimp("save(load(path), xcf); image = load(xcf)", path=path, xcf=tmp_path / "a.xcf")
    code = (
        "pixels(develop(image, image.get_layers()[-1:], distortion=on, vignetting=on, lens=name))"
    )
    results = []
    for on, name in (("no", ""), ("yes", ""), ("yes", lens.ZOOM)):
        results.append(gimp(code, on=on, name=name).tobytes())
        flags = ("--distortion", on, "--vignetting", on, "--lens", name)
        assert results[-1] == by_command(path, *flags).tobytes()
    assert len(set(results)) == 3


@pytest.mark.parametrize(
    ("stored", "words"),
    [(b"\2\0\0\0\0\0\0\0", "newer release"), (b"\1\0\0\0 and nonsense", "damaged")],
)
def test_camera_data_that_cannot_be_read_is_refused(gimp, mosaic, stored, words):
    code = """
        image = new_image(mosaic)
        parasite = Gimp.Parasite.new("neural-demosaic-mosaic", 1, stored)
        image.get_layers()[0].attach_parasite(parasite)
        develop(image)"""
    with pytest.raises(GimpError, match=words):
        gimp(code, mosaic=mosaic, stored=stored)


def test_an_xcf_with_the_first_format_still_works(gimp, repo):
    """It holds a small DNG as it was opened, and was saved with format 1 of the camera's data."""
    gimp("image = load(path); layer = develop(image)", path=repo / "tests/gimp/format-1.xcf")
    now, then = gimp("[pixels(layer).mean((0, 1)) for layer in image.get_layers()[:2]]")
    assert not any("guess" in note or "uncalibrated" in note for note in gimp("returned.index(5)"))
    assert gimp("layer.get_width(), layer.get_height()") == (24, 40)
    assert np.allclose(now, then, rtol=0.05)


def test_pixels_that_are_not_square(gimp, tmp_path, mosaic, sensor, by_command):
    path = write_dng(tmp_path / "a.dng", mosaic, sensor, DefaultScale=(1.5, 1))
    opened = gimp("image = load(path); pixels(image.get_layers()[0])", path=path)
    assert opened.shape == (128, 288, 3)
    assert np.array_equal(opened, by_command(path))
    assert np.array_equal(gimp("pixels(develop(image))"), opened)


def test_a_cut_off_raw_leaves_no_image(gimp, phone):
    phone.write_bytes(phone.read_bytes()[:20000])
    with pytest.raises(GimpError, match=r"cut off|damaged"):
        gimp("load(path)", path=phone)
    assert gimp("len(Gimp.get_images())") == 0


def test_it_yields_to_the_importer_that_the_user_chose(build, profile, tmp_path, phone):
    if not shutil.which("darktable"):
        pytest.skip("darktable is absent")
    assert (stock_plug_ins() / "file-darktable").is_dir()
    chosen = f'(import-raw-plug-in "{tmp_path}/stock/file-darktable/file-darktable")'
    environment = make_profile(tmp_path, build, chosen, stock=[*STOCK, "file-darktable"])
    # It tells its version as darktable does, but only notes that it was given the raw.
    stand_in = tmp_path / "darktable"
    stand_in.write_text(
        '#!/bin/sh\ncase "$*" in *.DNG*) touch "$0.asked"; exit 1;; esac\nexec darktable "$@"\n'
    )
    stand_in.chmod(0o755)
    with Gimp(environment | {"DARKTABLE_EXECUTABLE": str(stand_in)}) as gimp:
        with pytest.raises(GimpError):
            gimp("load(path)", path=phone)
        assert stand_in.with_suffix(".asked").exists()


def test_a_bayer_fits_keeps_its_numbers(gimp, tmp_path, mosaic, command):
    """Floats of any range, some negative, and stored bottom row first."""
    numbers = (mosaic.astype(np.float32) - 400) * 1.7
    header = fits.Header({"BAYERPAT": "RGGB", "ROWORDER": "BOTTOM-UP"})
    fits.writeto(path := tmp_path / "light.fits", numbers, header)
    command(path, "--space=camera", "--depth=float", "-o", tmp_path / "out.tif")

    developed, kept = gimp("image = load(path); [pixels(x) for x in image.get_layers()]", path=path)
    assert np.array_equal(kept[::-1, :, 1] * 2 ** np.ceil(np.log2(numbers.max())), numbers)
    assert np.array_equal(developed, tifffile.imread(tmp_path / "out.tif"))
    assert np.array_equal(gimp("pixels(develop(image, strength=0))"), developed)


def test_other_fits_files_stay_with_gimp(gimp, tmp_path, mosaic):
    fits.writeto(path := tmp_path / "mono.fit", mosaic.astype(np.int16))
    assert len(gimp(f"image = load(path); {LAYERS}", path=path)) == 1
    assert gimp("image.get_base_type() == Gimp.ImageBaseType.GRAY")


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("canon_s40_box_specular.crw", "JpgFromRaw"),
        ("canon_s40_chart.crw", "JpgFromRaw"),
        ("nikon_d5000.dng", "PreviewImage"),
    ],
)
def test_the_standard_look_is_as_bright_as_the_cameras_jpeg(gimp, shared, name, tag):
    path = shared / "data/raws" / name
    jpeg = Image.open(io.BytesIO(subprocess.check_output(["exiftool", "-b", f"-{tag}", path])))
    ours = gimp("pixels(load(path).get_layers()[0])[::8, ::8]", path=path) / 257
    # The top channel, not luma: a camera's curve pales a blue sky, where ours keeps its hue.
    levels = [np.percentile(np.max(picture, axis=2), [10, 50, 90]) for picture in (ours, jpeg)]

    assert np.abs(levels[0] - levels[1]).max() < 14
