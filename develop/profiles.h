/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Noise profiles: camera files with an entry for each ISO, found by the camera's name. */

#pragma once

#include "base/json.h"
#include "io/io.h"

G_BEGIN_DECLS

#define ND_PROFILE_VERSION 1
#define ND_PROFILE_FROM_DARKTABLE "darktable"

/* The user's folder of profiles, which need not exist. */
char *nd_profile_folder (void);
/* The paths of its JSON files, sorted. */
GPtrArray *nd_profile_list (void);
/* Its "isos" is an array of objects, each with a usable "iso", "shot" and "read". Errors do not
 * name the file. */
JsonNode *nd_profile_load (const char *path, GError **error);
/* The file in the folder that is this camera's profile, or NULL. Files that cannot be read add a
 * line to `notes`, which may be NULL. */
char *nd_profile_find (const char *camera, GPtrArray *notes);
/* Whether its "isos" is as nd_profile_load () wants it. */
gboolean nd_profile_has_entries (JsonNode *profile);
gboolean nd_profile_is_for (JsonNode *profile, const char *camera);
gboolean nd_profile_entry_is_measured (JsonNode *entry);

/* Such as "Nikon D5000", or NULL. */
char *nd_source_get_camera (const NdSource *source);
/* Gives the mosaic the profile's noise, if the profile's ISOs span the source's, and its hot
 * pixels. A NULL `path` looks for the camera in the user's folder. */
void nd_source_use_profile (NdSource *source, const char *path);
/* A mosaic with the same samples and gain map, and another sensor. */
NdMosaic *nd_mosaic_with_sensor (NdMosaic *mosaic, const NdSensor *sensor);

G_END_DECLS
