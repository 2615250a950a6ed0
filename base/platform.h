/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What GLib does not cover. A port to another system replaces posix.c. */

#pragma once

#include <glib.h>

/* The processors' worth of time that the process's cgroup allows, or 0 without a limit. */
int nd_platform_cpu_quota (void);

/* The bytes that the process can take without swapping or passing its cgroup's limit, or 0 if that
 * is unknown. */
guint64 nd_platform_free_memory (void);

/* The folder of the library or program that holds this code, or NULL. */
char *nd_platform_own_folder (void);

/* A hint that this memory, which starts on a page, is better kept in large pages. */
void nd_platform_prefer_large_pages (void *memory, gsize size);

/* These work as open (), mkstemp (), pwrite () and close () do, and set errno. Child processes
 * inherit no descriptor, and opening a pipe does not wait for its writer. */
int nd_platform_open_to_read (const char *path);
int nd_platform_open_temporary (char *name_with_xxxxxx);
gssize nd_platform_write_at (int fd, const void *data, gsize size, guint64 offset);
int nd_platform_close (int fd);

/* Whether both exist and are one file, through whatever links. */
gboolean nd_platform_same_file (const char *a, const char *b);

/* A path for the file that standard input comes from. */
const char *nd_platform_input_path (void);

/* The signals that ask a process to end, and then 0. */
const int *nd_platform_ending_signals (void);

/* Makes a closed pipe and a limit on file sizes errors of the write, instead of signals. */
void nd_platform_survive_failed_writes (void);
