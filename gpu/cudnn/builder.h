/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Builds descriptors of cuDNN's graph API and owns them.
 *
 * After the first failure every call does nothing, so a run of calls needs one check at its end.
 */

#pragma once

#include "gpu/cudnn/library.h"

typedef cudnnBackendDescriptor_t NdDescriptor;

/* Start from zeros. */
typedef struct
{
  GSList *descriptors; /* the newest first */
  GError *error;
} NdBuilder;

void nd_builder_clear (NdBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdBuilder, nd_builder_clear)
/* Whether every call has succeeded. */
gboolean nd_builder_check (const NdBuilder *builder, GError **error);

NdDescriptor nd_builder_create (NdBuilder *builder, cudnnBackendDescriptorType_t type);
void nd_builder_set (NdBuilder *builder, NdDescriptor descriptor, cudnnBackendAttributeName_t name,
                     cudnnBackendAttributeType_t type, int count, const void *values);
/* Sets an attribute that is one number or one descriptor. */
void nd_builder_set_int (NdBuilder *builder, NdDescriptor descriptor,
                         cudnnBackendAttributeName_t name, int64_t value);
void nd_builder_link (NdBuilder *builder, NdDescriptor descriptor, cudnnBackendAttributeName_t name,
                      NdDescriptor other);
/* `what` names the descriptor in the error. Returns the descriptor. */
NdDescriptor nd_builder_finalize (NdBuilder *builder, NdDescriptor descriptor, const char *what);

/* These return how many of `room` values there were. */
int nd_builder_get (NdBuilder *builder, NdDescriptor descriptor, cudnnBackendAttributeName_t name,
                    cudnnBackendAttributeType_t type, int room, void *values);
int nd_builder_get_descriptors (NdBuilder *builder, NdDescriptor descriptor,
                                cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                                int room, NdDescriptor *values);
int64_t nd_builder_get_int (NdBuilder *builder, NdDescriptor descriptor,
                            cudnnBackendAttributeName_t name);
