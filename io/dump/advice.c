/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Puts into words what is wrong with a dump's layout. */

#include "io/dump/advice.h"

#include "base/i18n.h"

static GString *
list_flags (const NdDumpLayout *told, const NdDumpLayout *found)
{
  GString *flags = g_string_new (NULL);

  if (found->width != told->width || found->height != told->height)
    g_string_append_printf (flags, " --size %dx%d", found->width, found->height);
  if (found->bits != told->bits || (found->packing && !told->packing))
    g_string_append_printf (flags, " --bits %d", found->bits);
  if (found->packing != told->packing)
    g_string_append_printf (flags, " --packing %s", nd_dump_packing_names[found->packing]);
  if (found->align_high != told->align_high)
    g_string_append_printf (flags, " --align %s", found->align_high ? "high" : "low");
  if (found->big_endian != told->big_endian)
    g_string_append_printf (flags, " --byte-order %s", found->big_endian ? "big" : "little");
  if (found->stride != told->stride)
    g_string_append_printf (flags, " --stride %lld", (long long) found->stride);
  if (found->offset != told->offset)
    g_string_append_printf (flags, " --offset %lld", (long long) found->offset);
  if (found->frames != told->frames)
    g_string_append_printf (flags, " --frames %d", found->frames);
  return flags;
}

static char *
ask (const NdDumpLayout *told, const NdDumpLayout *found)
{
  if (found->packing != told->packing)
    return g_strdup (!found->packing ? _ ("Is it unpacked?")
                     : told->packing ? _ ("Is it packed another way?")
                                     : _ ("Is it packed?"));
  if (found->bits != told->bits)
    return g_strdup_printf (_ ("Is it %d bits?"), found->bits);
  if (found->width != told->width || found->height != told->height)
    return g_strdup (found->width == told->width && found->height < told->height
                         ? _ ("Is it cut off, or has it fewer rows?")
                         : _ ("Has it another size?"));
  if (found->stride != told->stride)
    return g_strdup (_ ("Are its rows padded?"));
  return g_strdup (found->offset != told->offset ? _ ("Has it a header?")
                                                 : _ ("Does something follow its frames?"));
}

static char *
advise (const NdDumpLayout *layout, const NdDumpLayout *found, gboolean question)
{
  g_autoptr (GString) flags = list_flags (layout, found);
  if (flags->len == 0)
    return NULL;

  g_autofree char *lead = question ? ask (layout, found) : NULL;
  g_autofree char *advice = g_strdup_printf (_ ("Try %s."), flags->str + 1);
  return lead ? g_strjoin (" ", lead, advice, NULL) : g_steal_pointer (&advice);
}

char *
nd_dump_suggest (const NdDumpLayout *layout, GBytes *dump, NdDumpScope scope, gboolean question)
{
  NdDumpLayout found;

  return nd_dump_search (layout, dump, scope, TRUE, &found, &(NdDumpLook) { 0 })
             ? advise (layout, &found, question)
             : NULL;
}

/* A scene may be smoother along its rows than down its columns, so what was told is given up only
 * for what is clearly better. */
static gboolean
is_better (const NdDumpLook *other, const NdDumpLook *own, gboolean torn)
{
  return other->cost < (torn ? 0.99 : 0.9) * own->cost
         && other->across + other->down < 1.2 * (own->across + own->down);
}

char *
nd_dump_doubt (const NdDumpLayout *layout, GBytes *dump, NdDumpScope scope)
{
  gboolean exact;
  const gint64 frames = nd_dump_frames_in (layout, dump, &exact);

  if (frames == 0 || MIN (layout->width, layout->height) < ND_DUMP_MIN_SIDE)
    return NULL;

  const NdDumpLook look = nd_dump_survey (layout, dump, frames);
  const gboolean noise = nd_dump_is_noise (&look);
  const gboolean torn =
      !noise && !nd_dump_is_near (&look, look.down) && look.down < 3 * look.far && look.used > 3;
  const gboolean drops = nd_dump_drops_bits (layout, dump, frames);
  g_autofree char *advice = NULL;
  NdDumpLayout found;
  NdDumpLook other;

  /* A dark frame is no noise in any packing or byte order, so those are always compared. */
  if (nd_dump_search (layout, dump, scope, noise || torn, &found, &other)
      && (noise || drops || is_better (&other, &look, torn)))
    advice = advise (layout, &found, FALSE);
  if (!advice && !noise)
    return NULL;

  const char *lead = drops && !noise ? _ ("Some of the samples' bits are passed over.")
                     : torn          ? _ ("The rows do not line up.")
                                     : _ ("The samples look like noise.");
  return g_strjoin (" ", lead,
                    advice ? advice : _ ("Check --size, --bits, --stride and --packing."), NULL);
}
