/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Registers the plug-in's procedures with GIMP. */

#include "plugin/gimp/procedures.h"

#define ND_TYPE_PLUG_IN (nd_plug_in_get_type ())
G_DECLARE_FINAL_TYPE (NdPlugIn, nd_plug_in, ND, PLUG_IN, GimpPlugIn)

struct _NdPlugIn
{
  GimpPlugIn parent;
};

G_DEFINE_FINAL_TYPE (NdPlugIn, nd_plug_in, GIMP_TYPE_PLUG_IN)

static const struct
{
  const char *name;
  GimpProcedure *(*create) (GimpPlugIn *plug_in, const char *name);
} procedures[] = {
  { ND_FILTER_PROCEDURE, nd_filter_procedure_new },
  { "plug-in-neural-demosaic-batch", nd_batch_procedure_new },
  { "plug-in-neural-demosaic-files", nd_files_procedure_new },
  { "file-neural-demosaic-raw-load", nd_raw_procedure_new },
  { "file-neural-demosaic-fits-load", nd_fits_procedure_new },
};

static GList *
query_procedures (GimpPlugIn *plug_in)
{
  GList *names = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (procedures); i++)
    names = g_list_append (names, g_strdup (procedures[i].name));
  return names;
}

static GimpProcedure *
create_procedure (GimpPlugIn *plug_in, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (procedures); i++)
    if (g_str_equal (name, procedures[i].name))
      {
        GimpProcedure *procedure = procedures[i].create (plug_in, name);
        gimp_procedure_set_attribution (procedure, "Neural Demosaic", "GPL-3.0-or-later", "2026");
        return procedure;
      }
  return NULL;
}

/* GIMP would look for translations only in a folder beside the plug-in; we find our own. */
static gboolean
set_i18n (GimpPlugIn *plug_in, const char *name, char **domain, char **folder)
{
  return FALSE;
}

static void
nd_plug_in_class_init (NdPlugInClass *klass)
{
  GimpPlugInClass *plug_in = GIMP_PLUG_IN_CLASS (klass);

  plug_in->query_procedures = query_procedures;
  plug_in->create_procedure = create_procedure;
  plug_in->set_i18n = set_i18n;
}

static void
nd_plug_in_init (NdPlugIn *plug_in)
{
}

GIMP_MAIN (ND_TYPE_PLUG_IN)
