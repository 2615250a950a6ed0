/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the frames of one ISO have shown so far. */

#pragma once

#include "adapt/profile.h"
#include "adapt/readings.h"

typedef enum
{
  ND_EVIDENCE_SINGLE,
  ND_EVIDENCE_PAIR, /* of frames of a still scene */
  ND_EVIDENCE_DARK,
  ND_EVIDENCE_KINDS,
} NdEvidenceKind;

typedef struct
{
  int frames;
  GArray *points;    /* of NdPoint */
  NdBanding banding; /* the sum of `banded` readings */
  int banded;
  GHashTable *defects; /* from a pixel's index to the frames in which it was one */
} NdEvidence;

typedef struct
{
  double iso; /* 0 if the files record none */
  int width, height;
  NdSensor sensor; /* of the lit frame with the highest white; `known` holds what is no guess */
  NdRecipe *last;  /* lit frame */
  NdEvidence evidence[ND_EVIDENCE_KINDS];
} NdGroup;

/* The profile's entry for a group that has a lit frame. */
JsonNode *nd_group_to_entry (const NdGroup *group);
/* Wraps a new object or array. */
JsonNode *nd_json_new (JsonNodeType type);
JsonNode *nd_json_new_numbers (const double *values, int count);
