/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The peer of bench/gimp.py: a plug-in that only copies a grey layer into a new RGB layer. */

#include <libgimp/gimp.h>

#define BAND 128

G_DECLARE_FINAL_TYPE (CopyPlugIn, copy_plug_in, COPY, PLUG_IN, GimpPlugIn)

struct _CopyPlugIn
{
  GimpPlugIn parent;
};

G_DEFINE_FINAL_TYPE (CopyPlugIn, copy_plug_in, GIMP_TYPE_PLUG_IN)

static GimpValueArray *
run (GimpProcedure *procedure, GimpRunMode mode, GimpImage *image, GimpDrawable **drawables,
     GimpProcedureConfig *config, gpointer data)
{
  const int width = gimp_drawable_get_width (drawables[0]);
  const int height = gimp_drawable_get_height (drawables[0]);

  gegl_init (NULL, NULL);
  const gsize size = gimp_drawable_get_bpp (drawables[0]);
  g_autofree char *grey = g_malloc (size * width * height);
  g_autofree char *rgb = g_malloc (3 * size * width * BAND);
  GeglBuffer *source = gimp_drawable_get_buffer (drawables[0]);

  gegl_buffer_get (source, NULL, 1, NULL, grey, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  g_object_unref (source);

  gimp_image_undo_group_start (image);
  gimp_image_convert_rgb (image);
  GimpLayer *layer =
      gimp_layer_new (image, "copy", width, height, GIMP_RGB_IMAGE, 100, GIMP_LAYER_MODE_NORMAL);
  GeglBuffer *target = gimp_drawable_get_buffer (GIMP_DRAWABLE (layer));
  for (int y = 0; y < height; y += BAND)
    {
      const GeglRectangle band = { 0, y, width, MIN (BAND, height - y) };
      const gsize bytes = size * width * band.height;

      /* What the pixels show does not matter, only that they all travel. */
      for (gsize third = 0; third < 3; third++)
        memcpy (rgb + third * bytes, grey + size * width * y, bytes);
      gegl_buffer_set (target, &band, 0, NULL, rgb, GEGL_AUTO_ROWSTRIDE);
    }
  g_object_unref (target);
  gimp_image_insert_layer (image, layer, NULL, 0);
  gimp_image_undo_group_end (image);
  return gimp_procedure_new_return_values (procedure, GIMP_PDB_SUCCESS, NULL);
}

static GList *
query_procedures (GimpPlugIn *plug_in)
{
  return g_list_append (NULL, g_strdup ("plug-in-copy"));
}

static GimpProcedure *
create_procedure (GimpPlugIn *plug_in, const char *name)
{
  return gimp_image_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);
}

static void
copy_plug_in_class_init (CopyPlugInClass *klass)
{
  GIMP_PLUG_IN_CLASS (klass)->query_procedures = query_procedures;
  GIMP_PLUG_IN_CLASS (klass)->create_procedure = create_procedure;
  GIMP_PLUG_IN_CLASS (klass)->set_i18n = NULL;
}

static void
copy_plug_in_init (CopyPlugIn *plug_in)
{
}

GIMP_MAIN (copy_plug_in_get_type ())
