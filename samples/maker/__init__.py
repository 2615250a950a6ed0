# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes the sample mosaic: a still life, ray traced and seen through a simulated sensor."""
