/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the fuzz targets share. Each target's file defines fuzz (). */

#pragma once

#include "io/io.h"

/* Aborts if the code under test misbehaves. The bytes have no slack after them. */
void fuzz (GBytes *input);

/* libFuzzer's entry point, which replay.c calls too. */
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

/* The path of a temporary file that holds the bytes until the next call. */
const char *fuzz_file (GBytes *bytes);
/* The bytes up to the first zero. */
char *fuzz_text (GBytes *bytes);

/* A call either succeeds, or gives an error that can be shown. */
void check_outcome (gboolean succeeded, const GError *error);
/* Some of the pictures that are counted are asked for, and one more. */
void check_pictures (GBytes *file);
/* What is read must develop into finite pixels, or be refused. */
void check_source (const NdSource *source, const GError *error);
