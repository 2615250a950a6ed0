/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A file that appears whole or not at all. */

#pragma once

#include <glib.h>

typedef struct NdOutput NdOutput;

/* A temporary file's name is this, its tag, and six random letters. */
#define ND_TEMPORARY_PREFIX ".neural-demosaic-"

/* Opens a temporary file in the folder of `path`. `tag` may be NULL. */
NdOutput *nd_output_new (const char *path, const char *tag, GError **error);
/* Adds to the end. */
gboolean nd_output_write (NdOutput *output, const void *data, gsize size, GError **error);
/* Writes at an offset. Several threads may, if their ranges differ. */
gboolean nd_output_write_at (NdOutput *output, guint64 offset, const void *data, gsize size,
                             GError **error);
/* Moves the end on by `size` bytes, for nd_output_write_at (), and returns where it was. Any
 * thread may call it. */
guint64 nd_output_reserve (NdOutput *output, guint64 size);
/* Forces the file to the disk and gives it its name. */
gboolean nd_output_commit (NdOutput *output, GError **error);
/* The same, but `give_way` decides while a file has that name; see NdWriteOptions. */
gboolean nd_output_claim (NdOutput *output, const char *(*give_way) (gpointer data), gpointer data,
                          GError **error);
/* Removes the file unless it was committed. */
void nd_output_free (NdOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdOutput, nd_output_free)
