/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Builds descriptors of cuDNN's graph API and owns them. */

#include "gpu/cudnn/builder.h"

static void
destroy (gpointer descriptor)
{
  nd_cudnn.cudnnBackendDestroyDescriptor (descriptor);
}

void
nd_builder_clear (NdBuilder *builder)
{
  g_clear_slist (&builder->descriptors, destroy);
  g_clear_error (&builder->error);
}

gboolean
nd_builder_check (const NdBuilder *builder, GError **error)
{
  if (builder->error)
    g_propagate_error (error, g_error_copy (builder->error));
  return !builder->error;
}

NdDescriptor
nd_builder_create (NdBuilder *builder, cudnnBackendDescriptorType_t type)
{
  NdDescriptor descriptor = NULL;

  if (!builder->error
      && ND_CUDNN_CALL (&builder->error, cudnnBackendCreateDescriptor, type, &descriptor))
    builder->descriptors = g_slist_prepend (builder->descriptors, descriptor);
  return descriptor;
}

void
nd_builder_set (NdBuilder *builder, NdDescriptor descriptor, cudnnBackendAttributeName_t name,
                cudnnBackendAttributeType_t type, int count, const void *values)
{
  if (!builder->error
      && !ND_CUDNN_CALL (&builder->error, cudnnBackendSetAttribute, descriptor, name, type, count,
                         values))
    g_prefix_error (&builder->error, "attribute %d: ", (int) name);
}

void
nd_builder_set_int (NdBuilder *builder, NdDescriptor descriptor, cudnnBackendAttributeName_t name,
                    int64_t value)
{
  nd_builder_set (builder, descriptor, name, CUDNN_TYPE_INT64, 1, &value);
}

void
nd_builder_link (NdBuilder *builder, NdDescriptor descriptor, cudnnBackendAttributeName_t name,
                 NdDescriptor other)
{
  nd_builder_set (builder, descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, (void *) &other);
}

NdDescriptor
nd_builder_finalize (NdBuilder *builder, NdDescriptor descriptor, const char *what)
{
  if (!builder->error && !ND_CUDNN_CALL (&builder->error, cudnnBackendFinalize, descriptor))
    g_prefix_error (&builder->error, "%s: ", what);
  return descriptor;
}

int
nd_builder_get (NdBuilder *builder, NdDescriptor descriptor, cudnnBackendAttributeName_t name,
                cudnnBackendAttributeType_t type, int room, void *values)
{
  int64_t count = 0;

  if (!builder->error
      && !ND_CUDNN_CALL (&builder->error, cudnnBackendGetAttribute, descriptor, name, type, room,
                         &count, values))
    g_prefix_error (&builder->error, "attribute %d: ", (int) name);
  return builder->error ? 0 : (int) MIN (count, room);
}

int
nd_builder_get_descriptors (NdBuilder *builder, NdDescriptor descriptor,
                            cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                            int room, NdDescriptor *values)
{
  for (int i = 0; i < room; i++)
    values[i] = nd_builder_create (builder, type);
  return nd_builder_get (builder, descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, room,
                         (void *) values);
}

int64_t
nd_builder_get_int (NdBuilder *builder, NdDescriptor descriptor, cudnnBackendAttributeName_t name)
{
  int64_t value = 0;

  nd_builder_get (builder, descriptor, name, CUDNN_TYPE_INT64, 1, &value);
  return value;
}
