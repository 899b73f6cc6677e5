/* How far a model's mask can be trusted, as estimated without a truth. docs/reference/trust.md has
 * the rules. Its maker fills it; once it is on a mask it never changes, so threads share it.
 *
 *   const OzEstimate *estimate = oz_assessment_find(mask->assessment, frame, label);
 *   g_autofree char *words = oz_estimate_describe(estimate);
 *
 * A mask has estimates only of the structures that are as the model left them. */
#pragma once

#include <json-glib/json-glib.h>

#include "engine/volume/oz-box.h"
#include "engine/volume/oz-vec3.h"

typedef enum {
  OZ_FLAG_DOUBTFUL = 1 << 0,    /* probably far from the truth */
  OZ_FLAG_MISSING = 1 << 1,     /* it should be in view, and has no voxel */
  OZ_FLAG_IMPLAUSIBLE = 1 << 2, /* on the wrong side, or in the wrong place or size */
} OzFlag;

/* Why a structure is flagged. Where several apply, the last is given. */
typedef enum {
  OZ_REASON_NONE,
  OZ_REASON_UNSTABLE,
  OZ_REASON_NOT_FOUND,
  OZ_REASON_TOO_SMALL,
  OZ_REASON_TOO_LARGE,
  OZ_REASON_WRONG_PLACE,
  OZ_REASON_WRONG_SIDE,
  OZ_REASON_STROKE_VOLUMES,
  OZ_REASON_MIRRORED,
  OZ_REASON_UPSIDE_DOWN,
  OZ_REASON_BACK_TO_FRONT,
  OZ_N_REASONS,
} OzFlagReason;

/* Of one structure or union in one frame. */
typedef struct {
  int frame;
  guint16 label; /* of a union, its first */
  gboolean is_union;
  double agreement;     /* its mean Dice against the model's other runs, or NaN */
  double expected_dice; /* NaN where no run found it */
  OzFlag flags;
  OzFlagReason reason;
} OzEstimate;

/* Of one component of a structure that is a lesion, joined at corners too. */
typedef struct {
  int frame;
  guint16 label;
  OzVec3 centre; /* of mass, in patient space */
  double volume_ml;
  double agreement;
  double confidence; /* the chance that it is real */
} OzLesionEstimate;

typedef struct {
  GArray *estimates; /* OzEstimate */
  GArray *lesions;   /* OzLesionEstimate, by frame and label, and the largest first */
  /* Labels the voxels on which the runs differ, each with a structure that is at stake. No file
   * holds it, so it is NULL for a mask that was read. */
  struct _OzMask *unsure;
} OzAssessment;

OzAssessment *oz_assessment_new(void);
OzAssessment *oz_assessment_ref(OzAssessment *self);
void oz_assessment_unref(OzAssessment *self);

/* These take NULL for `self`, and never return it: what has no estimate has NaN and no flags. */
const OzEstimate *oz_assessment_find(const OzAssessment *self, int frame, guint16 label);
const OzEstimate *oz_assessment_find_union(const OzAssessment *self, int frame,
                                           guint16 first_label);

/* Of the component with this volume in a box of `grid`. NaN for one that the model did not leave
 * so, and where `self` is NULL. */
double oz_assessment_find_confidence(const OzAssessment *self, int frame, guint16 label,
                                     double volume_ml, const OzGrid *grid, const OzBox *box);

/* The mean expected Dice of the structures, or NaN, and all of their flags. `self` can be NULL. */
double oz_assessment_get_mean(const OzAssessment *self);
OzFlag oz_assessment_get_flags(const OzAssessment *self);

/* The translated sentence of the gravest reason from `least` on that any structure has, or NULL.
 * From OZ_REASON_MIRRORED on they concern the scan, and hold whatever is edited. */
const char *oz_assessment_find_warning(const OzAssessment *self, OzFlagReason least);

/* Whether they differ by a third of the larger. A heart that hardly moves is not beating. */
static inline gboolean oz_stroke_volumes_differ(double left_ml, double right_ml) {
  const double larger = fmax(left_ml, right_ml);
  return larger >= 10 && fabs(left_ml - right_ml) >= larger / 3;
}

typedef gboolean (*OzEstimateTest)(int frame, guint16 label, gconstpointer data);

/* A reference to one without the structures that fail the test, nor the unions of their frames. */
OzAssessment *oz_assessment_keep(OzAssessment *self, OzEstimateTest is_unchanged,
                                 gconstpointer data);

/* As a member of a mask's description. Reading passes over what it does not understand. */
JsonObject *oz_assessment_to_json(const OzAssessment *self);
OzAssessment *oz_assessment_from_json(JsonObject *object);

/* As JSON spells them. The strings are static. */
GPtrArray *oz_flags_list_keys(OzFlag flags);
/* The same with spaces between them, for CSV; and back. */
char *oz_flags_join_keys(OzFlag flags);
OzFlag oz_flags_parse_keys(const char *text);

/* One translated word for the gravest of them, or the empty string. */
const char *oz_flags_describe(OzFlag flags);

/* The key of none is the empty string. */
const char *oz_flag_reason_get_key(OzFlagReason reason);
OzFlagReason oz_flag_reason_parse_key(const char *key);
/* An English sentence for _() to translate, or NULL for none. */
const char *oz_flag_reason_get_sentence(OzFlagReason reason);

/* Translated sentences with the expected Dice and the reason of a flag. NULL without either. */
char *oz_estimate_describe(const OzEstimate *estimate);

/* A sentence that says what a lesion's confidence is. */
const char *oz_assessment_explain_confidence(void);

/* A sentence that says how an expected Dice differs from a measured one. */
const char *oz_assessment_explain(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzAssessment, oz_assessment_unref)
