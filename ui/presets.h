/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Named presets, as GIMP's own filters have. Each is a file in the user's GIMP folder. */

#pragma once

#include <libgimp/gimpui.h>

/* Adds their names to a list, with each as its own id. Returns how many there are. */
guint nd_presets_list (GtkComboBoxText *combo);
/* A failure leaves the config as it was. */
gboolean nd_preset_load (const char *name, GObject *config, GError **error);

/* A list that loads them, with buttons to save and delete. */
GtkWidget *nd_presets_new (GObject *config);
