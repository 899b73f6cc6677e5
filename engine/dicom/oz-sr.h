/* A structured report of measurements, by the standard's template TID 1500. It is a list of groups,
 * each about one thing, to which figures and remarks are added:
 *
 *   g_autoptr(OzSr) sr = oz_sr_new(image, seg_path, cancellable, error);
 *   oz_sr_begin_group(sr, "Liver", 6);
 *   oz_sr_add_figure(sr, OZ_SR_VOLUME, 1520.4, NULL);
 *   oz_sr_end_group(sr);
 *   oz_sr_save(sr, remarks, path, warnings, cancellable, error);
 */
#pragma once

#include <gio/gio.h>

#include "engine/volume/oz-image.h"
#include "engine/volume/oz-vec3.h"

typedef struct _OzSr OzSr;

typedef enum {
  OZ_SR_VOLUME, /* volumes are in millilitres, and lengths in millimetres */
  OZ_SR_LENGTH,
  OZ_SR_LONG_AXIS,
  OZ_SR_SHORT_AXIS,
  OZ_SR_AREA,
  OZ_SR_ANGLE, /* in degrees */
  OZ_SR_MEAN,  /* of the image's values */
  OZ_SR_DEVIATION,
  OZ_SR_DIASTOLIC_VOLUME,
  OZ_SR_SYSTOLIC_VOLUME,
  OZ_SR_STROKE_VOLUME,
  OZ_SR_EJECTION_FRACTION, /* in per cent */
  OZ_SR_MASS,              /* of the left ventricle, in grams */
} OzSrQuantity;

/* Where something was measured: a point, a line through the points, or an ellipse by the ends of
 * its longer and then of its shorter axis. */
typedef struct {
  int frame, n_points;
  OzVec3 points[4];
  gboolean is_ellipse;
} OzSrPlace;

/* Whether this file is a SEG that a report can refer to. */
gboolean oz_sr_can_refer_to(const char *path);

/* `seg_path` is a SEG to refer to, or NULL. The image must outlive the report. */
OzSr *oz_sr_new(const OzImage *image, const char *seg_path, GCancellable *cancellable,
                GError **error);
void oz_sr_free(OzSr *self);

/* With a `label` other than 0, the group is about the SEG's segment for that label. */
void oz_sr_begin_group(OzSr *self, const char *name, guint16 label);
void oz_sr_end_group(OzSr *self);

/* NaN is left out. `place` can be NULL. */
void oz_sr_add_figure(OzSr *self, OzSrQuantity quantity, double value, const OzSrPlace *place);
void oz_sr_add_place(OzSr *self, const OzSrPlace *place);
void oz_sr_add_remark(OzSr *self, const char *text);

/* Ends the report, with these remarks on the whole. Otherwise this is as oz_object_save(). */
gboolean oz_sr_save(OzSr *self, const char *const *remarks, const char *path, GPtrArray *warnings,
                    GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzSr, oz_sr_free)
