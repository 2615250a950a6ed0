/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A batch interpreter for the gimp-console under Wine, which has neither Script-Fu nor Python. Its
 * one command is the path of a raw. Each picture goes into NAME.pixels in the current folder. */

#include <libgimp/gimp.h>

#define PROCEDURE "nd-batch-eval"

typedef GimpPlugIn NdTestBatch;
typedef GimpPlugInClass NdTestBatchClass;
GType nd_test_batch_get_type (void);
G_DEFINE_TYPE (NdTestBatch, nd_test_batch, GIMP_TYPE_PLUG_IN)

static void
keep (GimpImage *image, const char *name)
{
  g_autoptr (GeglBuffer) buffer =
      gimp_drawable_get_buffer (GIMP_DRAWABLE (gimp_image_flatten (image)));
  const gsize size = sizeof (guint16) * 3 * gegl_buffer_get_pixel_count (buffer);
  g_autofree char *pixels = g_malloc (size);

  gegl_buffer_get (buffer, NULL, 1, babl_format ("R'G'B' u16"), pixels, 0, GEGL_ABYSS_NONE);
  g_assert_true (g_file_set_contents (name, pixels, (gssize) size, NULL));
}

static void
call (const char *name, const char *first, ...)
{
  GimpProcedure *procedure = gimp_pdb_lookup_procedure (gimp_get_pdb (), name);
  va_list arguments;

  va_start (arguments, first);
  GimpValueArray *values = gimp_procedure_run_valist (procedure, first, arguments);
  va_end (arguments);
  if (GIMP_VALUES_GET_ENUM (values, 0) != GIMP_PDB_SUCCESS)
    g_error ("%s: %s", name, gimp_pdb_get_last_error (gimp_get_pdb ()));
}

static GimpImage *
filtered (GFile *raw, gboolean editable)
{
  GimpImage *image = gimp_file_load (GIMP_RUN_NONINTERACTIVE, raw);

  call ("plug-in-neural-demosaic", "image", image, "drawables",
        gimp_image_get_selected_drawables (image), "strength", 40.0, "editable", editable, NULL);
  return image;
}

static GimpValueArray *
run (GimpProcedure *procedure, GimpRunMode mode, const char *path, GimpProcedureConfig *config,
     gpointer unused)
{
  g_autoptr (GFile) raw = g_file_new_for_path (path);
  g_autoptr (GFile) xcf = g_file_new_for_path ("editable.xcf");

  gegl_init (NULL, NULL);
  keep (gimp_file_load (GIMP_RUN_NONINTERACTIVE, raw), "opened.pixels");
  keep (filtered (raw, FALSE), "filtered.pixels");
  gimp_file_save (GIMP_RUN_NONINTERACTIVE, filtered (raw, TRUE), xcf, NULL);
  keep (gimp_file_load (GIMP_RUN_NONINTERACTIVE, xcf), "editable.pixels");
  call ("plug-in-neural-demosaic-files", "inputs", (const char *[]) { path, NULL }, "output",
        "results", NULL);
  return gimp_procedure_new_return_values (procedure, GIMP_PDB_SUCCESS, NULL);
}

static GList *
query_procedures (GimpPlugIn *plug_in)
{
  return g_list_append (NULL, g_strdup (PROCEDURE));
}

static GimpProcedure *
create_procedure (GimpPlugIn *plug_in, const char *name)
{
  return gimp_batch_procedure_new (plug_in, name, "Test", GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL,
                                   NULL);
}

static void
nd_test_batch_class_init (NdTestBatchClass *klass)
{
  klass->query_procedures = query_procedures;
  klass->create_procedure = create_procedure;
}

static void
nd_test_batch_init (NdTestBatch *batch)
{
}

GIMP_MAIN (nd_test_batch_get_type ())
