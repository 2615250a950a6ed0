/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Subtracts a dark frame from a mosaic and divides it by a flat field. */

#pragma once

#include "io/io.h"

G_BEGIN_DECLS

/* Once filled it does not change, and any thread may apply it. */
typedef struct NdCalibration NdCalibration;

NdCalibration *nd_calibration_new (void);
void nd_calibration_free (NdCalibration *calibration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdCalibration, nd_calibration_free)

/* The dark frame includes the sensor's offset. */
void nd_calibration_set_dark (NdCalibration *calibration, const NdSource *dark);
/* `dark` is the flat's own dark or bias frame. If it is NULL, a flat of floats counts as free of
 * offset, and any other has the black level in `given` or in its file. */
gboolean nd_calibration_set_flat (NdCalibration *calibration, const NdSource *flat,
                                  const NdSource *dark, const NdSensor *given, GError **error);

/* Replaces the source's mosaic by a calibrated one in the same units, whose gain map is the flat.
 * Its levels are known; `guessed` gets the NdField bits of those that had to be measured. */
gboolean nd_calibration_apply (const NdCalibration *calibration, NdSource *source,
                               const NdSensor *given, guint *guessed, GError **error);

G_END_DECLS
