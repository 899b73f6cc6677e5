/* All that a reader makes of a case besides its masks. Places are points in patient space, so they
 * hold in any plane, and outlast edits of a mask.
 *
 * Findings that a case holds never change, so the history and workers share them. To change them:
 *
 *   OzFindings *next = oz_findings_copy(open_case->findings);
 *   next->height_cm = 172;
 *   oz_editor_set_findings(editor, _("Height"), next);
 */
#pragma once

#include <json-glib/json-glib.h>

#include "engine/render/oz-contrast.h"
#include "engine/render/oz-view.h"

/* Of each list. */
#define OZ_MOST_FINDINGS 10000

/* A place's `scan` is this, or oz_findings_identify_scan() of a prior, in whose own patient space
 * its point then is. A prior is a case with findings of its own, so of a note on one of its lesions
 * only `is_target` counts. */
#define OZ_OWN_SCAN 0

/* Unit vectors at right angles, which point right and down in a picture. */
typedef struct {
  OzVec3 right, down;
} OzPlaneAxes;

typedef enum {
  OZ_MEASUREMENT_RULER,   /* its two ends */
  OZ_MEASUREMENT_CALIPER, /* the ends of one axis, then those of another at right angles to it */
  OZ_MEASUREMENT_ANGLE,   /* an end, the vertex and the other end */
  OZ_MEASUREMENT_ELLIPSE, /* the ends of one axis, then those of the other */
  OZ_MEASUREMENT_ARROW,   /* the tip, then the tail */
  OZ_MEASUREMENT_TEXT,    /* its middle */
  OZ_N_MEASUREMENT_KINDS,
} OzMeasurementKind;

typedef struct {
  OzMeasurementKind kind;
  int number; /* from 1, and unique among the measurements */
  char *name; /* or NULL; what an arrow or a text says */
  int frame;
  OzPlaneAxes axes; /* of the view that it was drawn in */
  OzVec3 points[4];
} OzMeasurement;

typedef enum { OZ_LESION_UNDECIDED, OZ_LESION_ACCEPTED, OZ_LESION_REJECTED } OzLesionDecision;

/* Stands for the lesion that holds the point. */
typedef struct {
  guint32 scan;
  int frame;
  OzVec3 point;
} OzLesionPlace;

typedef struct {
  OzLesionPlace place;
  char *name, *organ; /* or NULL, to go by its structure */
  OzLesionDecision decision;
  gboolean is_node;   /* a lymph node, although its structure's name does not say so */
  gboolean is_target; /* of RECIST */
} OzLesionNote;

/* The reader's word that a lesion of one scan is that of another, or has no partner there. */
typedef struct {
  OzLesionPlace lesion;
  OzLesionPlace partner; /* without one, only its `scan` counts */
  gboolean has_partner;
} OzLesionMatch;

typedef struct {
  char *name; /* or NULL */
  int frame;
  OzPlaneAxes axes;
  OzVec3 centre;
  double side_mm; /* of the square that it shows */
  OzContrast contrast;
  OzViewSlab slab;
  gboolean shows_masks, shows_fusion;
} OzKeyImage;

/* All text is plain UTF-8, and NULL rather than empty. */
typedef struct {
  GArray *measurements;         /* OzMeasurement, oldest first */
  GArray *lesion_notes;         /* OzLesionNote */
  GArray *matches;              /* OzLesionMatch */
  GArray *key_images;           /* OzKeyImage, in the report's order */
  GPtrArray *lesion_structures; /* plain names of those that the reader lists as lesions */
  int diastole, systole;        /* frames chosen by hand, or -1 */
  double height_cm, weight_kg;  /* or 0 */
  char *comment, *reader;
} OzFindings;

#define OZ_TALLEST_CM 280
#define OZ_HEAVIEST_KG 650

OzFindings *oz_findings_new(void);
OzFindings *oz_findings_copy(const OzFindings *self);
OzFindings *oz_findings_ref(const OzFindings *self);
void oz_findings_unref(OzFindings *self);

gboolean oz_findings_is_empty(const OzFindings *self);

/* Its place in the list, or -1. */
int oz_findings_find_measurement(const OzFindings *self, int number);
int oz_findings_suggest_number(const OzFindings *self);

/* Replaces a name or a comment with what was typed, without the space around it. */
void oz_findings_set_text(char **text, const char *typed);

/* Goes by the image's grid, and is never OZ_OWN_SCAN. */
guint32 oz_findings_identify_scan(const OzImage *image);

int oz_measurement_count_points(OzMeasurementKind kind);

/* The one stored form, which docs/development/stored-formats.md describes. Its version is that of
 * the journal or other file that holds it. `n_frames` is that of the case's scan. */
JsonObject *oz_findings_to_json(const OzFindings *self);
OzFindings *oz_findings_from_json(JsonObject *object, int n_frames, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzFindings, oz_findings_unref)
