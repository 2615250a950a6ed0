# SPDX-License-Identifier: GPL-3.0-or-later
"""Helpers that the end-to-end tests share."""
