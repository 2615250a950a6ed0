/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The dialog: a live preview, and controls for a procedure's arguments. */

#pragma once

#include "develop/request.h"

#include <libgimp/gimp.h>

/* What the dialog is about. */
typedef struct
{
  NdMosaic *mosaic;
  NdRect crop;
  double zoom_x, zoom_y; /* the result's pixels for each of the mosaic's */
  gboolean stretch;      /* whether the display starts out stretched */
  gboolean opened;       /* it came through File > Open */
  /* The mosaic with the lens's data that the settings need. It is called on another thread. */
  NdMosaic *(*choose_lens) (const NdRequest *request, NdSettings *settings, GPtrArray *notes,
                            gpointer data, GError **error);
  GStrv (*list_cameras) (void);
  /* Reads the config as the final render will, with every default filled in. `format` gets what the
   * pixels mean when they are rendered as floats. */
  gboolean (*read_request) (NdRequest *request, const Babl **format, gpointer data, GError **error);
  gpointer data;
} NdSubject;

/* Whether the user pressed OK. `engine` receives the preview's if it suits the config, or NULL. */
gboolean nd_dialog_run (GimpProcedure *procedure, GimpProcedureConfig *config,
                        const NdSubject *subject, NdEngine **engine);
