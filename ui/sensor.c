/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What is known of the sensor. An empty field is automatic, and shows what was found. */

#include "ui/panels.h"

#include "base/i18n.h"
#include "base/text.h"

static gboolean
to_entry (GBinding *binding, const GValue *argument, GValue *shown, gpointer data)
{
  const char *text = g_value_get_string (argument);

  g_value_set_string (shown, !text || g_str_equal (text, "auto") ? "" : text);
  return TRUE;
}

static void
follow_entry (gpointer entry, NdSession *session)
{
  const NdSettingInfo *info = g_object_get_data (entry, "nd-setting");
  const NdField field = info->field;
  if (!session->recipe)
    return;

  g_autofree char *exact =
      nd_settings_format (nd_recipe_get_settings (session->recipe), info->name);
  /* Softness is measured only for sharpening. */
  const gboolean assumed =
      field ? field & (ND_FIELD_MATRIX | ND_FIELD_BASELINE)
                  && nd_recipe_get_origin (session->recipe, field) == ND_ORIGIN_GUESSED
            : g_str_equal (exact, info->initial);
  g_autofree double *numbers = g_new (double, info->count);
  g_autofree char *value =
      nd_format_briefly (numbers, nd_parse_numbers (exact, numbers, info->count));
  g_autofree char *text = nd_describe_field (session, field, value);
  gtk_entry_set_placeholder_text (entry, assumed ? _ ("Unknown") : text);
}

GtkWidget *
nd_form_add_entry (GtkGrid *form, NdSession *session, const char *name, const char *label)
{
  const NdSettingInfo *info = nd_setting_find (name);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "width-chars", 8, NULL);

  g_object_bind_property_full (session->config, name, entry, "text",
                               G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE, to_entry, NULL,
                               NULL, NULL);
  nd_form_add_argument (form, session->config, name, label, entry);
  if (info && info->count)
    {
      g_object_set_data (G_OBJECT (entry), "nd-setting", (gpointer) info);
      nd_session_watch (session, follow_entry, entry);
    }
  return entry;
}

/* Every word that was typed must occur, so that "d50 nik" finds the Nikon D5000. */
static gboolean
camera_matches (GtkEntryCompletion *completion, const char *typed, GtkTreeIter *row, gpointer data)
{
  g_autofree char *name = NULL;

  gtk_tree_model_get (gtk_entry_completion_get_model (completion), row, 0, &name, -1);
  return g_str_match_string (typed, name, FALSE);
}

/* The list takes a moment to make, so it waits until it is wanted. */
static gboolean
offer_cameras (GtkEntry *entry, GdkEvent *event, NdSession *session)
{
  if (gtk_entry_get_completion (entry))
    return GDK_EVENT_PROPAGATE;

  g_auto (GStrv) names = session->subject.list_cameras ();
  g_autoptr (GtkListStore) store = gtk_list_store_new (1, G_TYPE_STRING);
  g_autoptr (GtkEntryCompletion) completion = gtk_entry_completion_new ();

  for (char **name = names; *name; name++)
    gtk_list_store_insert_with_values (store, NULL, -1, 0, *name, -1);
  gtk_entry_completion_set_model (completion, GTK_TREE_MODEL (store));
  gtk_entry_completion_set_text_column (completion, 0);
  gtk_entry_completion_set_match_func (completion, camera_matches, NULL, NULL);
  gtk_entry_set_completion (entry, completion);
  return GDK_EVENT_PROPAGATE;
}

void
nd_form_add_colour (GtkGrid *form, NdSession *session)
{
  GtkWidget *camera = nd_form_add_entry (form, session, "camera", _ ("Camera"));

  gtk_entry_set_placeholder_text (GTK_ENTRY (camera), _ ("Type part of a name"));
  g_signal_connect (camera, "focus-in-event", G_CALLBACK (offer_cameras), session);
  nd_form_add_entry (form, session, "matrix", _ ("_Matrix"));
}

void
nd_form_add_sensor (GtkGrid *form, NdSession *session)
{
  nd_form_add_entry (form, session, "black", _ ("Blac_k level"));
  nd_form_add_entry (form, session, "white", _ ("_White level"));
  nd_form_add_choice (form, session, "encoding", _ ("Encoding"));
  nd_form_add_entry (form, session, "noise", _ ("Noise"));
  nd_form_add_entry (form, session, "baseline", _ ("Baseline"));
}
