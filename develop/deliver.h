/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Renders a prepared frame into its file, or to standard output. */

#pragma once

#include "develop/prepare.h"

typedef struct
{
  const NdRequest *request;
  const NdItem *item;
  const NdPrepared *prepared;
  NdEngine *engine;
  NdWriteOptions write;
  NdMonitor monitor;
} NdDelivery;

/* A result for standard output is returned in `result`, to be sent when its turn has come. */
gboolean nd_deliver (const NdDelivery *delivery, GBytes **result, GError **error);
