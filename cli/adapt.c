/* SPDX-License-Identifier: GPL-3.0-or-later */
/* `neural-demosaic adapt`: fine-tunes a model for one camera's noise. */

#include "cli/adapt.h"

#include "base/i18n.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"

#define FROM_SCRATCH "classic"
#define REPORTS 10 /* in a run, and more in a long one */
#define MOST_SECONDS_UNSAVED 60

static void
clear_run (NdAdaptation *run)
{
  g_clear_pointer (&run->model, nd_model_free);
  g_clear_pointer (&run->camera, nd_camera_free);
  g_ptr_array_unref (run->simulator.training);
  g_ptr_array_unref (run->simulator.held_out);
  g_free (run->checkpoint);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdAdaptation, clear_run)

static gboolean
read_flags (NdAdaptation *run, int *iso, GError **error)
{
  const NdOptions *options = run->options;
  const char *output = options->request.output ? options->request.output : "";
  const char *rate = g_hash_table_lookup (options->flags, "rate");
  NdTuning *tuning = &run->tuning;
  int seconds = 120;

  if (!options->arguments[1] || !nd_options_has (options, "profile")
      || !(g_str_has_suffix (output, ".safetensors") || g_str_has_suffix (output, ".cnn")))
    return nd_usage_error (error,
                           _ ("adapt needs photographs, --profile FILE.json from "
                              "`neural-demosaic profile`, and -o NAME.safetensors or NAME.cnn"));
  if (options->devices[1])
    return nd_usage_error (error, _ ("adapt uses a single device"));

  tuning->threads = options->request.engine.threads;
  if (rate
      && !(nd_parse_numbers (rate, &tuning->rate, 1) == 1 && tuning->rate > 0 && tuning->rate <= 1))
    return nd_usage_error (error, _ ("--rate takes a number above 0 and up to 1"));

  const gboolean valid =
      nd_options_read_count (options, "seconds", 1, 1000000, &seconds, error)
      && nd_options_read_count (options, "steps", 1, 1000000000, &tuning->steps, error)
      && nd_options_read_count (options, "batch", 1, 256, &tuning->batch, error)
      && nd_options_read_count (options, "patch", 32, ND_CROP, &run->simulator.side, error)
      && nd_options_read_count (options, "iso", 1, 100000000, iso, error);
  tuning->seconds = seconds;
  return valid;
}

static gboolean
load_model (NdAdaptation *run, GError **error)
{
  const char *name =
      run->options->request.engine.model ? run->options->request.engine.model : "auto";
  g_autoptr (GBytes) built_in = nd_get_built_in_model (name);

  run->model = g_str_equal (name, FROM_SCRATCH) ? nd_model_new_classic (0)
               : built_in                       ? nd_model_from_bytes (built_in, name, error)
                                                : nd_model_load (name, error);
  if (!run->model)
    return FALSE;
  if (nd_transform_form (&run->model->transform)->masks)
    return nd_usage_error (error,
                           _ ("only models for Bayer sensors can be adapted, and %s is none"),
                           run->model->name);
  run->simulator.transform = run->model->transform;
  return run->simulator.side % run->model->align == 0
         || nd_usage_error (error, _ ("this network needs a --patch that is a multiple of %d"),
                            run->model->align);
}

/* What fails quickly comes first. */
static gboolean
prepare (NdAdaptation *run, GError **error)
{
  const NdOptions *options = run->options;
  const char *profile = g_hash_table_lookup (options->flags, "profile");
  int iso = 0;

  if (!read_flags (run, &iso, error))
    return FALSE;
  run->tuning.table = nd_get_trainer (options->devices[0], &run->tuning.card, error);
  if (!run->tuning.table || !load_model (run, error) || !nd_adapt_check_output (run, error))
    return FALSE;

  run->simulator.camera = run->camera =
      nd_camera_new (profile, &options->request.settings.sensor, iso, error);
  if (!run->camera)
    {
      nd_name_error (error, profile);
      return FALSE;
    }
  if (run->model->transform.kind == ND_TRANSFORM_CLASSIC && run->camera->n_levels > 1)
    return nd_usage_error (error,
                           _ ("a classic network learns a single ISO. Choose one with --iso."));
  return nd_adapt_read_files (run, error);
}

/* Scoring comes first, so that a run that has overflowed leaves its last sound checkpoint. */
static gboolean
report_and_save (const NdAdaptation *run, NdTuner *tuner, GError **error)
{
  double score;

  if (!nd_tuner_score (tuner, &score, error))
    return FALSE;
  nd_console_say (NULL, _ ("%d %%, step %d: held-out score %.2f dB"),
                  (int) (100 * nd_tuner_get_progress (tuner)), tuner->position.steps, score);
  return nd_tuner_save (tuner, run->checkpoint, error);
}

static gboolean
train (const NdAdaptation *run, NdTuner *tuner, GError **error)
{
  double saved = tuner->position.seconds;

  for (double progress = nd_tuner_get_progress (tuner); progress < 1;)
    {
      const int part = (int) (progress * REPORTS);

      nd_console_progress (_ ("Training"), progress);
      if (!nd_tuner_advance (tuner, error))
        return FALSE;
      progress = nd_tuner_get_progress (tuner);

      const gboolean stop = nd_interrupt_is_pending ();
      if (stop || (int) (progress * REPORTS) > part
          || tuner->position.seconds - saved > MOST_SECONDS_UNSAVED)
        {
          if (!report_and_save (run, tuner, error))
            return FALSE;
          saved = tuner->position.seconds;
        }
      if (stop)
        {
          nd_console_say (NULL, _ ("stopped. The same command with --resume goes on from here."));
          nd_interrupt_obey ();
        }
    }
  return TRUE;
}

static gboolean
adapt (NdAdaptation *run, GError **error)
{
  g_autoptr (NdTuner) tuner = nd_tuner_new (&run->tuning, &run->simulator, run->model, error);
  double before;

  if (!tuner || !nd_tuner_score (tuner, &before, error)
      || (nd_options_has (run->options, "resume")
          && !nd_tuner_resume (tuner, run->checkpoint, error)))
    return FALSE;
  if (tuner->tuning.batch < run->tuning.batch)
    nd_console_say (NULL, _ ("the card's memory allows a batch of only %d"), tuner->tuning.batch);
  nd_interrupt_defer ();
  nd_console_say (NULL, _ ("held-out score before training: %.2f dB"), before);
  return train (run, tuner, error) && nd_adapt_hand_over (run, tuner, before, error);
}

int
nd_command_adapt (const NdOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_auto (NdAdaptation) run = {
    .options = options,
    .tuning = { .batch = 32, .rate = 2e-4 },
    .simulator = { .training = g_ptr_array_new_with_free_func (g_free),
                   .held_out = g_ptr_array_new_with_free_func (g_free),
                   .side = 128 },
  };

  if (!prepare (&run, &error) || !adapt (&run, &error))
    return nd_console_fail (error);
  return run.failures ? ND_EXIT_FAILED : ND_EXIT_DONE;
}
