/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decides how a result is rendered and stored, and makes an image ready for it. */

#include "plugin/gimp/target.h"

#include "base/i18n.h"

/* A GimpPrecision is a GimpComponentType, in hundreds, plus a curve, which is 0 for linear. */
static GimpComponentType
component_of (GimpPrecision precision)
{
  return precision / 100 * 100;
}

static gboolean
is_linear (GimpPrecision precision)
{
  return precision % 100 == 0;
}

/* NULL where GIMP's built-in profile serves. */
static GimpColorProfile *
profile_of (NdSpace space)
{
  g_autoptr (GBytes) icc =
      space > ND_SPACE_LINEAR_SRGB && nd_space_describe (space) ? nd_icc_profile (space) : NULL;

  return icc ? gimp_color_profile_new_from_icc_profile (g_bytes_get_data (icc, NULL),
                                                        g_bytes_get_size (icc), NULL)
             : NULL;
}

static const Babl *
babl_space_of (GimpColorProfile *profile)
{
  const Babl *space = profile
                          ? gimp_color_profile_get_space (
                                profile, GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, NULL)
                          : NULL;
  return space ? space : babl_space ("sRGB");
}

/* The space whose profile this is. For any other, unclipped sRGB is converted. */
static NdSpace
space_of (GimpColorProfile *profile)
{
  for (NdSpace space = ND_SPACE_REC2020; profile && space <= ND_SPACE_DISPLAY_P3; space++)
    {
      g_autoptr (GimpColorProfile) ours = profile_of (space);
      if (ours && gimp_color_profile_is_equal (ours, profile))
        return space;
    }
  return ND_SPACE_SRGB;
}

static GimpPrecision
choose_precision (GimpImage *image, const NdSource *source, NdSpace space, int depth)
{
  if (!image)
    {
      if (depth == ND_DEPTH_FLOAT || (depth == ND_AUTO && source->kind == ND_SOURCE_FITS)
          || nd_mosaic_get_sample_type (source->mosaic) == ND_SAMPLE_FLOAT)
        return GIMP_PRECISION_FLOAT_LINEAR;
      return space == ND_SPACE_LINEAR_SRGB || !nd_space_describe (space)
                 ? GIMP_PRECISION_U16_LINEAR
                 : GIMP_PRECISION_U16_NON_LINEAR;
    }

  const GimpPrecision now = gimp_image_get_precision (image);
  const gboolean grey = gimp_image_get_base_type (image) == GIMP_GRAY;
  GimpComponentType component = component_of (now);

  if (component == GIMP_COMPONENT_TYPE_HALF
      || (depth == ND_DEPTH_FLOAT && component < GIMP_COMPONENT_TYPE_FLOAT))
    component = GIMP_COMPONENT_TYPE_FLOAT;
  else if (component == GIMP_COMPONENT_TYPE_U8 && depth != ND_DEPTH_8)
    component = GIMP_COMPONENT_TYPE_U16;

  /* From grey to RGB, GIMP goes through linear floats. Behind a curve, only 16 bits survive that.
   */
  if (grey && (component > GIMP_COMPONENT_TYPE_U16 || space == ND_SPACE_LINEAR_SRGB))
    return (GimpPrecision) component;
  return component + now % 100;
}

NdTarget
nd_target_choose (GimpImage *image, const NdSource *source, const NdRequest *request)
{
  const NdDevelop *asked = &request->settings.develop;
  const int space = nd_request_says (request, "space") ? (int) asked->space : ND_AUTO;
  const int depth = nd_request_says (request, "depth") ? (int) asked->depth : ND_AUTO;
  const gboolean rgb = image && gimp_image_get_base_type (image) == GIMP_RGB;
  g_autoptr (GimpColorProfile) present = rgb ? gimp_image_get_color_profile (image) : NULL;
  NdTarget target = { .space = space };

  if (space == ND_AUTO)
    target.space = source->kind == ND_SOURCE_FITS ? ND_SPACE_CAMERA : space_of (present);
  target.precision = choose_precision (image, source, target.space, depth);

  /* The camera's numbers are stored as they are, as the mosaic's were. */
  const gboolean camera = !nd_space_describe (target.space);
  g_autoptr (GimpColorProfile) wanted = profile_of (target.space);
  const Babl *stored = babl_space_of (rgb ? present : wanted);
  const Babl *rendered = camera ? stored : babl_space_of (wanted);
  const gboolean linear =
      camera ? is_linear (target.precision) : target.space == ND_SPACE_LINEAR_SRGB;
  const gboolean direct = component_of (target.precision) == GIMP_COMPONENT_TYPE_U16
                          && rendered == stored && linear == is_linear (target.precision);

  target.depth = direct ? ND_DEPTH_16 : ND_DEPTH_FLOAT;
  target.as_float = babl_format_with_space (linear ? "RGB float" : "R'G'B' float", rendered);
  target.format = direct ? babl_format_with_space (linear ? "RGB u16" : "R'G'B' u16", rendered)
                         : target.as_float;
  return target;
}

static gboolean
assign_space (GimpImage *image, NdSpace space)
{
  g_autoptr (GimpColorProfile) profile = profile_of (space);
  return !profile || gimp_image_set_color_profile (image, profile);
}

gboolean
nd_target_prepare (const NdTarget *target, GimpImage *image, GError **error)
{
  const GimpPrecision now = gimp_image_get_precision (image);
  const gboolean grey = gimp_image_get_base_type (image) == GIMP_GRAY;
  gboolean done = TRUE;

  /* Under a profile whose curve is that of the new precision, no conversion bends a number. */
  if (grey)
    {
      g_autoptr (GimpColorProfile) profile = is_linear (target->precision)
                                                 ? gimp_color_profile_new_d65_gray_linear ()
                                                 : gimp_color_profile_new_d65_gray_srgb_trc ();
      done = gimp_image_set_color_profile (image, profile);
    }
  if (done && target->precision != now)
    done = gimp_image_convert_precision (image, target->precision);
  if (done && grey)
    done = gimp_image_convert_rgb (image) && assign_space (image, target->space);

  if (!done)
    g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT, _ ("GIMP could not convert the image: %s"),
                 gimp_pdb_get_last_error (gimp_get_pdb ()));
  return done;
}

GimpImage *
nd_target_new_image (const NdTarget *target, int width, int height)
{
  GimpImage *image = gimp_image_new_with_precision (width, height, GIMP_RGB, target->precision);

  gimp_image_undo_disable (image);
  assign_space (image, target->space);
  return image;
}
