/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The transforms that exist, and their descriptions in a model file. */

#include "net/transform/transform.h"

#include "base/i18n.h"
#include "net/model-parts.h"
#include "net/transform/classic.h"
#include "net/transform/quads.h"

static const NdTransformForm *const forms[ND_N_TRANSFORMS] = {
  [ND_TRANSFORM_PACKED] = &nd_packed_form,
  [ND_TRANSFORM_CLASSIC] = &nd_classic_form,
  [ND_TRANSFORM_SHIFTED] = &nd_shifted_form,
  [ND_TRANSFORM_MASKED] = &nd_masked_form,
};

static const char *const sensor_names[ND_CFA_OTHER] = {
  [ND_CFA_BAYER] = "bayer",
  [ND_CFA_XTRANS] = "xtrans",
  [ND_CFA_QUAD_BAYER] = "quad",
  [ND_CFA_MONO] = "mono",
};

const NdTransformForm *
nd_transform_form (const NdTransform *transform)
{
  return forms[transform->kind];
}

gboolean
nd_transform_suits (const NdTransform *transform, NdCfaKind sensor)
{
  return nd_transform_form (transform)->masks ? (transform->sensors & 1U << sensor) != 0
                                              : sensor == ND_CFA_BAYER;
}

void
nd_transform_complete (const NdTransform *transform, double top_gain, double told, NdPack *pack)
{
  if (!nd_transform_form (transform)->roots)
    return;
  if (!pack->srgb)
    pack->lift =
        (float) (top_gain * (transform->lift_sigmas * sqrt ((double) pack->read) + pack->shot));
  pack->input_scale = transform->input_scale;
  pack->output_scale = transform->output_scale;
  pack->sigma_scale = (float) (transform->sigma_scale * told);
}

static gboolean
read_constant (JsonNode *node, const char *name, float *constant, GError **error)
{
  double value;

  if (!nd_json_number (nd_json_member (node, name), 1e-3, 1e3, &value))
    return nd_model_damaged (error, _ ("its transform has no valid “%s”"), name);
  *constant = (float) value;
  return TRUE;
}

static gboolean
read_constants (NdTransform *transform, JsonNode *node, GError **error)
{
  return read_constant (node, "input_scale", &transform->input_scale, error)
         && read_constant (node, "sigma_scale", &transform->sigma_scale, error)
         && read_constant (node, "output_scale", &transform->output_scale, error)
         && read_constant (node, "lift_sigmas", &transform->lift_sigmas, error);
}

/* A sensor of a later release is no reason to refuse the model for those of this one. */
static gboolean
read_sensors (NdTransform *transform, JsonNode *node, GError **error)
{
  JsonNode *list = nd_json_member (node, "sensors");
  const char *name;

  for (guint i = 0; (name = nd_json_string (nd_json_element (list, i))); i++)
    for (NdCfaKind sensor = 0; sensor < ND_CFA_OTHER; sensor++)
      if (g_str_equal (name, sensor_names[sensor]))
        transform->sensors |= 1U << sensor;
  return transform->sensors
         || nd_model_damaged (error, _ ("its transform has no valid “%s”"), "sensors");
}

gboolean
nd_transform_read (NdTransform *transform, const char *text, GError **error)
{
  g_autoptr (JsonNode) node = nd_model_parse_json (text ? text : "{}", -1, error);
  const char *name = nd_json_string (nd_json_member (node, "name"));
  gint64 version;

  if (!node)
    return FALSE;
  if (!name || !nd_json_integer (nd_json_member (node, "version"), 1, G_MAXINT, &version))
    return nd_model_damaged (error, _ ("it names no transform"));

  for (NdTransformKind kind = 0; kind < ND_N_TRANSFORMS; kind++)
    if (version == forms[kind]->version && g_str_equal (name, forms[kind]->name))
      {
        transform->kind = kind;
        return (!forms[kind]->roots || read_constants (transform, node, error))
               && (!forms[kind]->masks || read_sensors (transform, node, error));
      }
  g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
               _ ("this release does not know version %d of the transform “%s”. "
                  "Update Neural Demosaic."),
               (int) version, name);
  return FALSE;
}

char *
nd_transform_describe (const NdTransform *transform)
{
  const NdTransformForm *form = nd_transform_form (transform);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);

  json_object_set_string_member (object, "name", form->name);
  json_object_set_int_member (object, "version", form->version);
  if (form->roots)
    {
      json_object_set_double_member (object, "input_scale", transform->input_scale);
      json_object_set_double_member (object, "sigma_scale", transform->sigma_scale);
      json_object_set_double_member (object, "output_scale", transform->output_scale);
      json_object_set_double_member (object, "lift_sigmas", transform->lift_sigmas);
    }
  if (form->masks)
    {
      JsonArray *list = json_array_new ();

      for (NdCfaKind sensor = 0; sensor < ND_CFA_OTHER; sensor++)
        if (nd_transform_suits (transform, sensor))
          json_array_add_string_element (list, sensor_names[sensor]);
      json_object_set_array_member (object, "sensors", list);
    }
  return json_to_string (node, FALSE);
}
