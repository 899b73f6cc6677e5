/* The figures of what a reader has drawn, as docs/reference/measuring.md defines, and how it moves.
 */
#pragma once

#include "engine/case/oz-findings.h"
#include "engine/render/oz-view.h"

/* What a kind does not have, or there are too few values for, is NaN. */
typedef struct {
  double length_mm, width_mm; /* a ruler's length, or the longer and the shorter of two axes */
  double degrees;
  double area_mm2;
  double mean, deviation; /* of the image's values in an ellipse */
  size_t n_values;
} OzMeasurementFigures;

OzMeasurementFigures oz_measurement_compute(const OzMeasurement *self, const OzImage *image);

/* For the user. The name is the reader's, or else such as "Ruler 3". The figures come with their
 * units, and are empty for an arrow or a text. */
const char *oz_measurement_kind_name(OzMeasurementKind kind);
char *oz_measurement_get_name(const OzMeasurement *self);
char *oz_measurement_format(const OzMeasurement *self, const OzImage *image);

/* The mean of its points. */
OzVec3 oz_measurement_get_centre(const OzMeasurement *self);

/* Whether it lies in the slice on view, whatever the frame. */
gboolean oz_measurement_is_in_slice(const OzMeasurement *self, const OzView *view);

/* Gives it the shape of a drag from one point to another in its plane. An ellipse fills the box
 * between them, a caliper's second axis starts half as long as its first, and an angle's second arm
 * has no length yet. */
void oz_measurement_span(OzMeasurement *self, OzVec3 from, OzVec3 to);

/* Takes one of its points towards a place. The others follow, so that axes stay at right angles. */
void oz_measurement_move_point(OzMeasurement *self, int index, OzVec3 to);
void oz_measurement_shift(OzMeasurement *self, OzVec3 shift);

/* A point of an ellipse's outline. */
OzVec3 oz_measurement_trace_ellipse(const OzMeasurement *self, double radians);
