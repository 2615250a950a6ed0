/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The algorithms that cuDNN has for an operation, and plans that run one of them. */

#include "gpu/cudnn/plan.h"

#include "base/i18n.h"

#define MAX_SUGGESTIONS 64
#define MAX_NOTES 32

/* Returns bit n for each note n of the engine. */
static guint64
notes_of (NdBuilder *b, NdDescriptor engine, cudnnBackendAttributeName_t name,
          cudnnBackendAttributeType_t type)
{
  int notes[MAX_NOTES];
  const int count = nd_builder_get (b, engine, name, type, MAX_NOTES, notes);
  guint64 bits = 0;

  for (int i = 0; i < count; i++)
    bits |= (guint64) 1 << (notes[i] & 63);
  return bits;
}

/* Compiling a kernel takes longer than a picture does. Transforms and fp16 sums round so much more
 * than the others that tiles would show. On floats, tensor cores round to TF32. */
static gboolean
is_welcome (NdBuilder *b, NdDescriptor engine, const NdOperation *operation)
{
  const guint64 tf32 =
      1 << CUDNN_NUMERICAL_NOTE_TENSOR_CORE | 1 << CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS;
  const guint64 inexact =
      1 << CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION | 1 << CUDNN_NUMERICAL_NOTE_FFT
      | 1 << CUDNN_NUMERICAL_NOTE_WINOGRAD | (operation->half ? 0 : tf32)
      | (operation->repeatable ? 1 << CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC : 0);
  const guint64 slow_to_start =
      1 << CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION | 1 << CUDNN_BEHAVIOR_NOTE_CUBLASLT_DEPENDENCY;

  return !(notes_of (b, engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE)
           & inexact)
         && !(notes_of (b, engine, CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE)
              & slow_to_start);
}

static gboolean
read_algorithm (NdDescriptor config, const NdOperation *operation, gboolean welcome,
                NdAlgorithm *algorithm)
{
  g_auto (NdBuilder) b = { 0 };
  NdDescriptor engine = NULL;
  NdDescriptor knobs[ND_MAX_KNOBS];

  nd_builder_get_descriptors (&b, config, CUDNN_ATTR_ENGINECFG_ENGINE,
                              CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1, &engine);
  if (is_welcome (&b, engine, operation) != welcome)
    return FALSE;

  algorithm->engine = nd_builder_get_int (&b, engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX);
  algorithm->n_knobs =
      nd_builder_get_descriptors (&b, config, CUDNN_ATTR_ENGINECFG_KNOB_CHOICES,
                                  CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR, ND_MAX_KNOBS, knobs);
  for (int i = 0; i < algorithm->n_knobs; i++)
    {
      nd_builder_get (&b, knobs[i], CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE, 1,
                      &algorithm->knobs[i]);
      algorithm->values[i] = nd_builder_get_int (&b, knobs[i], CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE);
    }
  if (b.error)
    g_debug ("An algorithm cannot be read: %s", b.error->message);
  return !b.error;
}

GArray *
nd_algorithms_list (cudnnHandle_t handle, const NdOperation *operation, NdResort resort,
                    GError **error)
{
  const cudnnBackendHeurMode_t mode =
      resort == ND_RESORT_GENERAL ? CUDNN_HEUR_MODE_FALLBACK : CUDNN_HEUR_MODE_A;
  g_auto (NdBuilder) b = { 0 };
  NdDescriptor graph = nd_operation_build (&b, handle, operation);
  NdDescriptor heuristic = nd_builder_create (&b, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  NdDescriptor configs[MAX_SUGGESTIONS];

  nd_builder_link (&b, heuristic, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph);
  nd_builder_set (&b, heuristic, CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode);
  nd_builder_finalize (&b, heuristic, "heuristic");
  const int count =
      nd_builder_get_descriptors (&b, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                  CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, MAX_SUGGESTIONS, configs);
  if (!nd_builder_check (&b, error))
    return NULL;

  GArray *algorithms = g_array_new (FALSE, FALSE, sizeof (NdAlgorithm));
  for (int i = 0; i < count; i++)
    {
      NdAlgorithm algorithm = { 0 };
      if (read_algorithm (configs[i], operation, resort != ND_RESORT_UNWELCOME, &algorithm))
        g_array_append_val (algorithms, algorithm);
    }
  return algorithms;
}

static NdDescriptor
configure (NdBuilder *b, NdDescriptor graph, const NdAlgorithm *algorithm)
{
  NdDescriptor engine = nd_builder_create (b, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  NdDescriptor knobs[ND_MAX_KNOBS];

  nd_builder_link (b, engine, CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph);
  nd_builder_set_int (b, engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, algorithm->engine);
  nd_builder_finalize (b, engine, "engine");

  for (int i = 0; i < algorithm->n_knobs; i++)
    {
      knobs[i] = nd_builder_create (b, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR);
      nd_builder_set (b, knobs[i], CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE, 1,
                      &algorithm->knobs[i]);
      nd_builder_set_int (b, knobs[i], CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, algorithm->values[i]);
      nd_builder_finalize (b, knobs[i], "knob");
    }

  NdDescriptor config = nd_builder_create (b, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  nd_builder_link (b, config, CUDNN_ATTR_ENGINECFG_ENGINE, engine);
  if (algorithm->n_knobs > 0)
    nd_builder_set (b, config, CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                    algorithm->n_knobs, (void *) knobs);
  return nd_builder_finalize (b, config, "engine configuration");
}

NdPlan *
nd_plan_new (cudnnHandle_t handle, const NdOperation *operation, const NdAlgorithm *algorithm,
             gsize workspace_limit, GError **error)
{
  g_autoptr (NdPlan) plan = g_new0 (NdPlan, 1);
  NdBuilder *b = &plan->builder;
  NdDescriptor config = configure (b, nd_operation_build (b, handle, operation), algorithm);
  NdDescriptor d = nd_builder_create (b, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);

  nd_builder_set (b, d, CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, 1, (void *) &handle);
  nd_builder_link (b, d, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config);
  plan->descriptor = nd_builder_finalize (b, d, "execution plan");
  plan->workspace = nd_builder_get_int (b, d, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
  plan->n_slots = nd_operation_count_slots (operation);
  if (!nd_builder_check (b, error))
    return NULL;

  if (plan->workspace > workspace_limit)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                   _ ("cuDNN needs too much workspace. Try smaller tiles."));
      return NULL;
    }
  return g_steal_pointer (&plan);
}

void
nd_plan_free (NdPlan *plan)
{
  nd_builder_clear (&plan->builder);
  g_free (plan);
}

gboolean
nd_plan_run (const NdPlan *plan, cudnnHandle_t handle, const guint64 slots[ND_N_SLOTS],
             guint64 workspace, GError **error)
{
  static const int64_t ids[] = { ND_SLOT_X, ND_SLOT_W, ND_SLOT_Y, ND_SLOT_Z, ND_SLOT_BIAS };
  g_auto (NdBuilder) b = { 0 };
  NdDescriptor pack = nd_builder_create (&b, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);

  G_STATIC_ASSERT (sizeof (guint64) == sizeof (void *));
  nd_builder_set (&b, pack, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
                  plan->n_slots, slots);
  nd_builder_set (&b, pack, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, plan->n_slots,
                  ids);
  nd_builder_set (&b, pack, CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &workspace);
  nd_builder_finalize (&b, pack, "variant pack");
  return nd_builder_check (&b, error)
         && ND_CUDNN_CALL (error, cudnnBackendExecute, handle, plan->descriptor, pack);
}
