/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The GEGL operation, which GIMP offers as a non-destructive filter.
 *
 * It analyses the whole mosaic, as the command does. GEGL asks for small chunks; each is widened to
 * whole blocks of the picture, and those are always rendered at full resolution.
 */

#include "base/i18n.h"
#include "base/rect.h"
#include "base/text.h"
#include "plugin/gegl/blocks.h"
#include "plugin/gegl/findings.h"
#include "plugin/gegl/pixels.h"
#include "plugin/gegl/properties.h"
#include "plugin/gegl/restore.h"

#include <gegl-plugin.h>

#define BLOCK (4 * ND_GRID)
#define MAX_PROPERTIES 80

/* What the properties come to. */
typedef struct
{
  NdBlocks *blocks; /* NULL if they are wrong */
  NdSettings settings;
  double scale;
  GBytes *findings;  /* their text */
  NdRect mosaic;     /* of oblong pixels, as the layer is larger then; else empty */
  NdFraming framing; /* likewise */
} Job;

typedef struct
{
  GeglOperationFilter parent;
  GMutex lock; /* GIMP sets properties on one thread while it may render on another */
  GValue values[MAX_PROPERTIES];
  gboolean changed;
  Job job;
  NdStudy *study; /* NULL once the source has changed */
  char *problem;  /* the last one reported */
} NdGeglDevelop;

typedef GeglOperationFilterClass NdGeglDevelopClass;

GType nd_gegl_develop_get_type (void);
G_DEFINE_DYNAMIC_TYPE (NdGeglDevelop, nd_gegl_develop, GEGL_TYPE_OPERATION_FILTER)

static void
job_clear (Job *job)
{
  g_clear_pointer (&job->blocks, nd_blocks_unref);
  g_clear_pointer (&job->findings, g_bytes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

static Job
copy_job (GeglOperation *operation)
{
  NdGeglDevelop *self = (NdGeglDevelop *) operation;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->job.blocks)
    nd_blocks_ref (self->job.blocks);
  if (self->job.findings)
    g_bytes_ref (self->job.findings);
  return self->job;
}

/* Takes the reference. */
static void
set_study (NdGeglDevelop *self, NdStudy *study)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_clear_pointer (&self->study, nd_study_unref);
  self->study = study;
}

static gboolean
show_problem (gpointer data)
{
  NdGeglDevelop *self = data;
  g_autofree char *shown = NULL;

  g_mutex_lock (&self->lock);
  g_autofree char *problem = g_strdup (self->problem);
  g_mutex_unlock (&self->lock);
  g_object_get (self, "error", &shown, NULL);
  if (GEGL_OPERATION (self)->node && g_strcmp0 (shown, problem) != 0)
    g_object_set (self, "error", problem, "error-shown", *problem != 0, NULL);
  return G_SOURCE_REMOVE;
}

/* GEGL has no way to fail, so a problem goes to standard error, and to the property that GIMP's
 * dialog shows. That must wait until the graph has stopped. */
static void
report (NdGeglDevelop *self, const GError *error)
{
  g_autoptr (GString) text = g_string_new (error ? error->message : "");
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  /* The library's advice lists a value that this operation refuses. */
  g_string_replace (text, " auto | ", " ", 1);
  g_string_replace (text, " auto, ", " ", 1);
  const char *problem = text->str;
  if (g_strcmp0 (self->problem, problem) == 0)
    return;
  g_free (self->problem);
  self->problem = g_strdup (problem);
  if (error)
    g_warning ("%s", problem);
  g_idle_add (show_problem, self);
}

static gboolean
read_job (GObject *operation, Job *job, GError **error)
{
  g_autofree char *scale = NULL;
  g_autofree char *device = NULL;
  g_autofree char *model = NULL;
  g_autofree char *text = NULL;
  g_auto (NdFindings) findings = { 0 };

  g_object_get (operation, "scale", &scale, "device", &device, "model", &model, NULL);
  g_object_get (operation, ND_GEGL_FINDINGS, &text, NULL);
  if (!nd_findings_parse (&findings, text, error)
      || !nd_properties_read (operation, findings.line, &job->settings, error))
    return FALSE;

  job->findings = g_bytes_new (text, text ? strlen (text) + 1 : 0);
  job->framing = findings.framing;
  if (job->framing.width)
    job->mosaic = (NdRect) { 0, 0, findings.landmarks.width, findings.landmarks.height };
  if (!scale || nd_parse_numbers (scale, &job->scale, 1) != 1 || job->scale <= 0)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_SETTINGS,
                         _ ("scale must be a number above 0, such as 65535 for 16 bits"));
  else if (!model || !*model || g_str_equal (model, "auto"))
    g_set_error_literal (error, ND_ERROR, ND_ERROR_SETTINGS,
                         _ ("model needs a name, such as fast, so that the picture is the same on "
                            "every computer"));
  else
    job->blocks = nd_blocks_get (device && *device ? device : "cpu", model, error);
  return job->blocks != NULL;
}

static void
update_job (NdGeglDevelop *self)
{
  g_autoptr (GError) error = NULL;
  Job job = { 0 };

  read_job (G_OBJECT (self), &job, &error);
  report (self, error);
  g_mutex_lock (&self->lock);
  if (job.scale != self->job.scale)
    g_clear_pointer (&self->study, nd_study_unref);
  job_clear (&self->job);
  self->job = job;
  g_mutex_unlock (&self->lock);
}

static void
prepare (GeglOperation *operation)
{
  NdGeglDevelop *self = (NdGeglDevelop *) operation;
  const Babl *source = gegl_operation_get_source_format (operation, "input");

  if (g_atomic_int_exchange (&self->changed, FALSE))
    update_job (self);

  g_auto (Job) job = copy_job (operation);
  source = source ? source : babl_format ("RGBA float");
  gegl_operation_set_format (operation, "input", source);
  gegl_operation_set_format (operation, "output",
                             job.blocks ? nd_format_of_result (source, job.settings.develop.space)
                                        : source);
}

/* Empty without a source, and for an endless one, which has no top left pixel. */
static GeglRectangle
source_of (GeglOperation *operation)
{
  const GeglRectangle *box = gegl_operation_source_get_bounding_box (operation, "input");

  return box && !gegl_rectangle_is_infinite_plane (box) ? *box : (GeglRectangle) { 0 };
}

/* Stretched from oblong pixels, it starts where the crop does. */
static GeglRectangle
picture_of (GeglOperation *operation, const Job *job)
{
  const GeglRectangle source = source_of (operation);
  const NdFraming *framing = &job->framing;

  return framing->width && source.width
             ? (GeglRectangle) { source.x + framing->crop.x, source.y + framing->crop.y,
                                 framing->width, framing->height }
             : source;
}

/* The picture's blocks that `rect` touches. */
static GeglRectangle
widen (const GeglRectangle *picture, const GeglRectangle *rect)
{
  GeglRectangle part;

  if (!gegl_rectangle_intersect (&part, picture, rect))
    return part;

  const NdRect local = { part.x - picture->x, part.y - picture->y, part.width, part.height };
  const NdRect r = nd_rect_align (&local, BLOCK);
  gegl_rectangle_intersect (&part, picture,
                            GEGL_RECTANGLE (r.x + picture->x, r.y + picture->y, r.width, r.height));
  return part;
}

static GeglRectangle
get_bounding_box (GeglOperation *operation)
{
  g_auto (Job) job = copy_job (operation);

  return picture_of (operation, &job);
}

static GeglRectangle
get_cached_region (GeglOperation *operation, const GeglRectangle *rect)
{
  const GeglRectangle picture = get_bounding_box (operation);

  return widen (&picture, rect);
}

static GeglRectangle
get_required_for_output (GeglOperation *operation, const char *pad, const GeglRectangle *rect)
{
  return source_of (operation);
}

static GeglRectangle
get_invalidated_by_change (GeglOperation *operation, const char *pad, const GeglRectangle *rect)
{
  set_study ((NdGeglDevelop *) operation, NULL);
  return get_bounding_box (operation);
}

static NdStudy *
get_study (NdGeglDevelop *self, const Job *job, GeglBuffer *input, GError **error)
{
  g_mutex_lock (&self->lock);
  g_autoptr (NdStudy) known = self->study ? g_atomic_rc_box_acquire (self->study) : NULL;
  g_mutex_unlock (&self->lock);
  if (known && nd_study_serves (known, job->findings, &job->settings))
    return g_steal_pointer (&known);

  const NdCfa cfa = nd_sensor_get_cfa (&job->settings.sensor);
  GeglRectangle source = source_of (GEGL_OPERATION (self));
  if (job->mosaic.width)
    {
      source.width = MIN (source.width, job->mosaic.width);
      source.height = MIN (source.height, job->mosaic.height);
    }

  g_autoptr (GBytes) samples = nd_read_samples (input, &source, &cfa, job->scale, error);
  const NdStudy wanted = { samples, source.width, job->findings, job->settings };
  NdStudy *study = samples ? nd_blocks_study (job->blocks, &wanted, error) : NULL;
  set_study (self, study ? g_atomic_rc_box_acquire (study) : NULL);
  return study;
}

static gboolean
render_block (const Job *job, NdStudy *study, const GeglRectangle *picture,
              const GeglRectangle *block, GeglBuffer *input, GeglBuffer *output, GError **error)
{
  const NdRect area = { block->x - picture->x, block->y - picture->y, block->width, block->height };
  const NdPlacement *placement = &study->placement;
  const NdRect part = nd_restore_area (placement, &area);
  g_autofree float *first = g_new (float, (gsize) part.width *part.height * 3);
  g_autofree float *rgb = g_new (float, (gsize) area.width *area.height * 3);

  if (!nd_blocks_render (job->blocks, study, &part, &job->settings.develop, first, error))
    return FALSE;
  nd_restore_pixels (placement, &area, first, rgb);
  nd_write_pixels (rgb, job->settings.develop.space, job->framing.width > 0, input, output, block);
  return TRUE;
}

static gboolean
process (GeglOperation *operation, GeglBuffer *input, GeglBuffer *output, const GeglRectangle *rect,
         int level)
{
  NdGeglDevelop *self = (NdGeglDevelop *) operation;
  g_auto (Job) job = copy_job (operation);
  const GeglRectangle picture = picture_of (operation, &job);
  const GeglRectangle all = widen (&picture, rect);
  g_autoptr (GError) error = NULL;
  g_autoptr (NdStudy) study =
      job.blocks && all.width ? get_study (self, &job, input, &error) : NULL;

  for (int y = all.y; y < all.y + all.height; y += BLOCK)
    for (int x = all.x; x < all.x + all.width; x += BLOCK)
      {
        const GeglRectangle block = widen (&picture, GEGL_RECTANGLE (x, y, 1, 1));

        if (!study || error || !render_block (&job, study, &picture, &block, input, output, &error))
          gegl_buffer_copy (input, &block, GEGL_ABYSS_NONE, output, &block);
      }
  if (error)
    report (self, error);
  return TRUE;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  NdGeglDevelop *self = (NdGeglDevelop *) object;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_value_unset (&self->values[id]);
  g_value_copy (value, g_value_init (&self->values[id], G_VALUE_TYPE (value)));
  if (!g_str_has_prefix (spec->name, "error"))
    g_atomic_int_set (&self->changed, TRUE);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  NdGeglDevelop *self = (NdGeglDevelop *) object;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_value_copy (&self->values[id], value);
}

static void
finalize (GObject *object)
{
  NdGeglDevelop *self = (NdGeglDevelop *) object;

  while (g_idle_remove_by_data (self))
    continue;
  for (int i = 0; i < MAX_PROPERTIES; i++)
    g_value_unset (&self->values[i]);
  job_clear (&self->job);
  g_clear_pointer (&self->study, nd_study_unref);
  g_free (self->problem);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (nd_gegl_develop_parent_class)->finalize (object);
}

static void
nd_gegl_develop_init (NdGeglDevelop *self)
{
  g_mutex_init (&self->lock);
}

static void
nd_gegl_develop_class_init (NdGeglDevelopClass *klass)
{
  GObjectClass *object = G_OBJECT_CLASS (klass);
  GeglOperationClass *operation = GEGL_OPERATION_CLASS (klass);

  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  nd_properties_install (object);

  operation->prepare = prepare;
  operation->get_bounding_box = get_bounding_box;
  operation->get_cached_region = get_cached_region;
  operation->get_required_for_output = get_required_for_output;
  operation->get_invalidated_by_change = get_invalidated_by_change;
  operation->threaded = FALSE; /* the engine has threads of its own */
  operation->want_in_place = FALSE;
  klass->process = process;

  gegl_operation_class_set_keys (
      operation, "name", ND_GEGL_OPERATION, "title", _ ("Neural Demosaic (Editable)"),
      "description",
      _ ("Demosaic and denoise a mosaic whose numbers are known. The image must be RGB."),
      "categories", "enhance:noise-reduction", "license", "GPL3+", "position-dependent", "true",
      "gimp:menu-path", "<Image>/Filters/Enhance", NULL);
}

static void
nd_gegl_develop_class_finalize (NdGeglDevelopClass *klass)
{
}

ND_API const GeglModuleInfo *gegl_module_query (GTypeModule *module);
ND_API gboolean gegl_module_register (GTypeModule *module);

const GeglModuleInfo *
gegl_module_query (GTypeModule *module)
{
  static const GeglModuleInfo info = { GEGL_MODULE_ABI_VERSION };

  return &info;
}

gboolean
gegl_module_register (GTypeModule *module)
{
  nd_properties_register_enums (module);
  nd_gegl_develop_register_type (module);
  return TRUE;
}
