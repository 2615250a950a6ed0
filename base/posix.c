/* SPDX-License-Identifier: GPL-3.0-or-later */
/* platform.h for Linux and other POSIX systems. */

#define _GNU_SOURCE

#include "base/platform.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

const NdPlatformNames *
nd_platform_names (void)
{
  static const NdPlatformNames names = {
    .cuda_driver = "libcuda.so.1",
    .cudnn = "libcudnn.so.9",
    .vulkan_loader = "libvulkan.so.1",
    .darktable_data = { "/opt/darktable/share",
                        "/var/lib/flatpak/app/org.darktable.Darktable/current/active/files/share",
                        "/snap/darktable/current/usr/share" },
  };

  return &names;
}

static char *
read_in (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

/* "max" and -1, which both mean no limit, give 0. */
static int
processors_for (const char *quota_text, const char *period_text)
{
  const gint64 quota = quota_text ? g_ascii_strtoll (quota_text, NULL, 10) : 0;
  const gint64 period = period_text ? g_ascii_strtoll (period_text, NULL, 10) : 0;

  return quota > 0 && period > 0 ? (int) MIN ((quota + period - 1) / period, G_MAXINT) : 0;
}

/* A limit on any ancestor of the group counts too. */
static int
cgroup2_quota (const char *group)
{
  g_autofree char *folder = g_build_filename ("/sys/fs/cgroup", group, NULL);
  int lowest = 0;

  while (g_str_has_prefix (folder, "/sys/fs/cgroup"))
    {
      g_autofree char *text = read_in (folder, "cpu.max");
      const int limit = text ? processors_for (text, strchr (text, ' ')) : 0;
      if (limit > 0 && (lowest == 0 || limit < lowest))
        lowest = limit;
      *strrchr (folder, '/') = '\0';
    }
  return lowest;
}

int
nd_platform_cpu_quota (void)
{
  g_autofree char *groups = read_in ("/proc/self", "cgroup");
  g_auto (GStrv) lines = g_strsplit (groups ? groups : "", "\n", -1);

  for (char **line = lines; *line; line++)
    {
      const int limit = g_str_has_prefix (*line, "0::") ? cgroup2_quota (*line + 3) : 0;
      if (limit > 0)
        return limit;
    }

  g_autofree char *quota = read_in ("/sys/fs/cgroup/cpu", "cpu.cfs_quota_us");
  g_autofree char *period = read_in ("/sys/fs/cgroup/cpu", "cpu.cfs_period_us");
  return processors_for (quota, period);
}

guint64
nd_platform_free_memory (void)
{
  g_autofree char *info = read_in ("/proc", "meminfo");
  g_autofree char *limit_2 = read_in ("/sys/fs/cgroup", "memory.max");
  g_autofree char *limit_1 = read_in ("/sys/fs/cgroup/memory", "memory.limit_in_bytes");
  const char *line = info ? strstr (info, "MemAvailable:") : NULL;
  const guint64 available = line ? g_ascii_strtoull (strchr (line, ':') + 1, NULL, 10) * 1024 : 0;
  const guint64 limit = g_ascii_strtoull (limit_2 ? limit_2 : limit_1 ? limit_1 : "", NULL, 10);

  return limit > 0 ? MIN (available, limit) : available;
}

char *
nd_platform_own_folder (void)
{
  static const char anchor;
  Dl_info info;

  if (!dladdr (&anchor, &info) || !info.dli_fname)
    return NULL;

  /* For a program, dladdr () gives argv[0], which names no folder when the PATH was searched. */
  Dl_info program;
  const gboolean in_program =
      dladdr ((const void *) getauxval (AT_PHDR), &program) && program.dli_fbase == info.dli_fbase;
  g_autofree char *path = realpath (in_program ? "/proc/self/exe" : info.dli_fname, NULL);
  return path ? g_path_get_dirname (path) : NULL;
}

void
nd_platform_prefer_large_pages (void *memory, gsize size)
{
#ifdef MADV_HUGEPAGE
  madvise (memory, size, MADV_HUGEPAGE);
#endif
}

gboolean
nd_platform_allow_tiles (void)
{
#ifdef SYS_arch_prctl
  const int request_permission = 0x1023, tile_data = 18;
  static gsize answer;

  if (g_once_init_enter (&answer))
    g_once_init_leave (&answer, 1 + (syscall (SYS_arch_prctl, request_permission, tile_data) == 0));
  return answer == 2;
#else
  return FALSE;
#endif
}

int
nd_platform_open_to_read (const char *path)
{
  return g_open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0);
}

int
nd_platform_open_temporary (char *name_with_xxxxxx)
{
  return g_mkstemp_full (name_with_xxxxxx, O_RDWR | O_CLOEXEC, 0666);
}

gssize
nd_platform_write_at (int fd, const void *data, gsize size, guint64 offset)
{
  return pwrite (fd, data, size, (off_t) offset);
}

int
nd_platform_close (int fd)
{
  return close (fd);
}

int
nd_platform_replace (const char *from, const char *to)
{
  return g_rename (from, to);
}

int
nd_platform_claim (const char *from, const char *to)
{
  if (renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
    return 0;
  /* NFS lacks that flag but has links. What has neither can only be looked at first. */
  if (link (from, to) == 0)
    {
      unlink (from);
      return 0;
    }
  if (errno != EEXIST && access (to, F_OK) != 0)
    return g_rename (from, to);
  errno = EEXIST;
  return -1;
}

/* A file that is open to read takes only shared locks, but may be asked about those of others. */
gboolean
nd_platform_lock_byte (int fd, guint64 offset)
{
  struct flock own = { .l_type = F_RDLCK, .l_start = (off_t) offset, .l_len = 1 };
  struct flock other = { .l_type = F_WRLCK, .l_start = (off_t) offset, .l_len = 1 };

  return fcntl (fd, F_OFD_SETLK, &own) != 0 || fcntl (fd, F_OFD_GETLK, &other) != 0
         || other.l_type == F_UNLCK || other.l_len != 1;
}

static void *(*on_lost_page) (const void *address, gsize *size);
static struct sigaction earlier_bus_action;
static gsize page_size;

static void
on_bus_error (int number, siginfo_t *info, void *context)
{
  const int code = errno;
  const gboolean is_fault = info->si_code > 0;
  gsize size = 0;
  char *start = is_fault ? on_lost_page (info->si_addr, &size) : NULL;
  const gsize kept = start ? ((char *) info->si_addr - start) / page_size * page_size : 0;

  if (!start
      || mmap (start + kept, size - kept, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0)
             == MAP_FAILED)
    {
      /* A fault comes again by itself. */
      sigaction (number, &earlier_bus_action, NULL);
      if (!is_fault)
        raise (number);
    }
  errno = code;
}

void
nd_platform_catch_lost_pages (void *(*give_up) (const void *address, gsize *size))
{
  const struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

  on_lost_page = give_up;
  page_size = sysconf (_SC_PAGESIZE);
  sigaction (SIGBUS, &action, &earlier_bus_action);
}

gboolean
nd_platform_is_disk_full (int code)
{
  return code == ENOSPC || code == EDQUOT;
}

gboolean
nd_platform_same_file (const char *a, const char *b)
{
  GStatBuf first;
  GStatBuf second;

  return g_stat (a, &first) == 0 && g_stat (b, &second) == 0 && first.st_dev == second.st_dev
         && first.st_ino == second.st_ino;
}

char **
nd_platform_list_folder (const char *folder)
{
  DIR *dir = opendir (folder);

  if (!dir)
    return NULL;

  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  for (const struct dirent *entry; (entry = readdir (dir));)
    if (!g_str_equal (entry->d_name, ".") && !g_str_equal (entry->d_name, ".."))
      g_strv_builder_add (names, entry->d_name);
  closedir (dir);
  return g_strv_builder_end (names);
}

const char *
nd_platform_input_path (void)
{
  return "/dev/stdin";
}

char **
nd_platform_begin_command (char **argv)
{
  return g_strdupv (argv);
}

void
nd_platform_end_by (int number)
{
  signal (number, SIG_DFL);
  raise (number);
  _Exit (128 + number);
}

void
nd_platform_defer_ending (void (*remember) (int number))
{
  static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };

  /* A signal that is ignored, as under nohup, stays so. */
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (signal (numbers[i], remember) == SIG_IGN)
      signal (numbers[i], SIG_IGN);
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
}
