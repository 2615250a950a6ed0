/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Preloaded into a program, it grants only as many large allocations as GRANTED says. */

#include <stdatomic.h>
#include <stdlib.h>

/* Up to here are tables of a fixed size, which the product does not try to do without. */
#define LARGE (1 << 20)
#define EXPORT __attribute__ ((visibility ("default")))

void *__libc_malloc (size_t size);
void *__libc_calloc (size_t count, size_t size);

static int
grants (size_t size)
{
  static atomic_long asked;

  return size <= LARGE || asked++ < strtol (getenv ("GRANTED"), NULL, 10);
}

EXPORT void *
malloc (size_t size)
{
  return grants (size) ? __libc_malloc (size) : NULL;
}

EXPORT void *
calloc (size_t count, size_t size)
{
  return grants (count * size) ? __libc_calloc (count, size) : NULL;
}
