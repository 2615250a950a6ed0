/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Preloaded into a program, it cuts the file VICTIM to LEFT bytes once that is mapped for the time
 * that TURN says. */

#define _GNU_SOURCE

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__ ((visibility ("default"))) void *
mmap64 (void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
  static atomic_long turns;
  void *mapped = (void *) syscall (SYS_mmap, address, size, protection, flags, fd, offset);
  const char *path = getenv ("VICTIM");
  struct stat file, victim;

  if (path && fd >= 0 && fstat (fd, &file) == 0 && stat (path, &victim) == 0
      && file.st_ino == victim.st_ino && ++turns == strtol (getenv ("TURN"), NULL, 10)
      && truncate (path, strtol (getenv ("LEFT"), NULL, 10)) != 0)
    abort ();
  return mapped;
}
