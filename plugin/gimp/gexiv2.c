/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Hands our calls of gexiv2 to the one that libgimp has loaded. Its file's name depends on the
 * version of GIMP, and a process that loads a second one hangs, so the plug-in links none. */

#include <gexiv2/gexiv2.h>
#include <gmodule.h>

static gpointer
libgimps (const char *name)
{
  GModule *process = g_module_open (NULL, G_MODULE_BIND_LAZY);
  gpointer function = NULL;

  if (!g_module_symbol (process, name, &function))
    g_error ("GIMP's gexiv2 has no %s ()", name);
  g_module_close (process);
  return function;
}

#define FORWARD(type, name, parameters, ...)                                                       \
  G_GNUC_INTERNAL type gexiv2_##name parameters                                                    \
  {                                                                                                \
    return ((__typeof__ (gexiv2_##name) *) libgimps ("gexiv2_" #name)) (__VA_ARGS__);              \
  }

G_GNUC_BEGIN_IGNORE_DEPRECATIONS

/* clang-format off */
FORWARD (gboolean, initialize, (void))
FORWARD (void, log_set_level, (GExiv2LogLevel level), level)
FORWARD (GType, metadata_get_type, (void))
FORWARD (GExiv2Metadata *, metadata_new, (void))
FORWARD (gboolean, metadata_has_xmp, (GExiv2Metadata *self), self)
FORWARD (char **, metadata_get_exif_tags, (GExiv2Metadata *self), self)
FORWARD (char **, metadata_get_xmp_tags, (GExiv2Metadata *self), self)
FORWARD (gboolean, metadata_open_buf,
         (GExiv2Metadata *self, const guint8 *data, glong size, GError **error),
         self, data, size, error)
FORWARD (GBytes *, metadata_get_exif_data,
         (GExiv2Metadata *self, GExiv2ByteOrder order, GError **error), self, order, error)
FORWARD (char *, metadata_try_generate_xmp_packet,
         (GExiv2Metadata *self, GExiv2XmpFormatFlags flags, guint32 padding, GError **error),
         self, flags, padding, error)
FORWARD (gboolean, metadata_try_has_tag,
         (GExiv2Metadata *self, const char *tag, GError **error), self, tag, error)
FORWARD (gboolean, metadata_try_clear_tag,
         (GExiv2Metadata *self, const char *tag, GError **error), self, tag, error)
FORWARD (char *, metadata_try_get_tag_string,
         (GExiv2Metadata *self, const char *tag, GError **error), self, tag, error)
FORWARD (char *, metadata_try_get_tag_interpreted_string,
         (GExiv2Metadata *self, const char *tag, GError **error), self, tag, error)
FORWARD (char **, metadata_try_get_tag_multiple,
         (GExiv2Metadata *self, const char *tag, GError **error), self, tag, error)
FORWARD (gboolean, metadata_try_set_xmp_tag_struct,
         (GExiv2Metadata *self, const char *tag, GExiv2StructureType kind, GError **error),
         self, tag, kind, error)
FORWARD (gboolean, metadata_try_set_tag_string,
         (GExiv2Metadata *self, const char *tag, const char *value, GError **error),
         self, tag, value, error)
/* clang-format on */

G_GNUC_END_IGNORE_DEPRECATIONS
