/* The shapes between two flat ones. */
#pragma once

#include <gio/gio.h>

typedef struct _OzShapeInterpolation OzShapeInterpolation;

/* Each shape has a byte for each of size[0] x size[1] cells, which is 1 inside it and else 0.
 * `spacing` is in millimetres. */
OzShapeInterpolation *oz_shape_interpolation_new(const guint8 *const shapes[2], const int size[2],
                                                 const double spacing[2]);
void oz_shape_interpolation_free(OzShapeInterpolation *self);

/* Fills `cells` with the shape at `t`, which is 0 at the first and 1 at the second. */
void oz_shape_interpolation_draw(const OzShapeInterpolation *self, double t, guint8 *cells);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzShapeInterpolation, oz_shape_interpolation_free)
