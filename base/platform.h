/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What GLib does not cover. Each system has one file for it: posix.c or windows.c. */

#pragma once

#include <glib.h>

/* What other people's software is called on this system, and where it lies. */
typedef struct
{
  const char *cuda_driver;
  const char *cudnn;
  const char *vulkan_loader;
  const char *darktable_data[4]; /* besides GLib's data folders; ends in NULL */
} NdPlatformNames;

const NdPlatformNames *nd_platform_names (void);

/* The processors' worth of time that the process's cgroup allows, or 0 without a limit. */
int nd_platform_cpu_quota (void);

/* The bytes that the process can take without swapping or passing its cgroup's limit, or 0 if that
 * is unknown. */
guint64 nd_platform_free_memory (void);

/* The folder in which the library or program that holds this code is installed, or NULL. */
char *nd_platform_own_folder (void);

/* A hint that this memory, which starts on a page, is better kept in large pages. */
void nd_platform_prefer_large_pages (void *memory, gsize size);

/* Whether the process may use the tiles of a processor that has AMX. The first call asks for them.
 */
gboolean nd_platform_allow_tiles (void);

/* These work as open (), mkstemp (), pwrite () and close () do, and set errno. Child processes
 * inherit no descriptor, and opening a pipe does not wait for its writer. */
int nd_platform_open_to_read (const char *path);
int nd_platform_open_temporary (char *name_with_xxxxxx);
gssize nd_platform_write_at (int fd, const void *data, gsize size, guint64 offset);
int nd_platform_close (int fd);

/* As rename (). errno is EBUSY where another program has the target open and that matters. */
int nd_platform_replace (const char *from, const char *to);

/* The same in one step, but fails with EEXIST if `to` exists. */
int nd_platform_claim (const char *from, const char *to);

/* Locks a byte beyond the end of a file that is open to read, until it is closed or the process
 * dies. FALSE only if another descriptor, of any process or host, holds that byte or is just asking
 * for it; where the file system has no locks, all get it. */
gboolean nd_platform_lock_byte (int fd, guint64 offset);

/* Called once. From here on, a fault in reading a mapped file calls `give_up`, in a signal handler.
 * If that returns the mapping's start and size, the part that is lost reads as zeros. */
void nd_platform_catch_lost_pages (void *(*give_up) (const void *address, gsize *size));

/* Whether that errno means a full disk or quota. */
gboolean nd_platform_is_disk_full (int code);

/* Whether both exist and are one file, through whatever links. */
gboolean nd_platform_same_file (const char *a, const char *b);

/* The names in a folder, without "." and "..", or NULL with errno set. GDir takes no long path on
 * Windows. */
char **nd_platform_list_folder (const char *folder);

/* A path for the file that standard input comes from. */
const char *nd_platform_input_path (void);

/* Called first by a command. Makes standard input and output binary, and returns the arguments as
 * a POSIX shell gives them: in the encoding of file names, with wildcards expanded. */
char **nd_platform_begin_command (char **argv);

/* From here on, Ctrl-C and its kin only call `remember`, on any thread or in a signal handler. A
 * closed pipe and a limit on file sizes become errors of the write. */
void nd_platform_defer_ending (void (*remember) (int number));

/* Ends the process as that signal would have. */
G_NORETURN void nd_platform_end_by (int number);
