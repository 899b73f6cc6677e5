/* Volumes over an image's frames, and what they say of a heart. */
#pragma once

#include "engine/case/oz-case.h"

/* Of the myocardium, in grams per millilitre. */
#define OZ_MYOCARDIAL_DENSITY 1.05

typedef struct {
  guint16 label;
  char *name;    /* plain text */
  guint32 color; /* 0xRRGGBB */
  const OzTerm *term;
  double *volumes_ml;   /* for each frame; NaN where it is not labelled */
  gboolean *is_cut_off; /* for each frame */
} OzCurve;

typedef enum {
  OZ_HEART_DIASTOLIC, /* these three are in millilitres */
  OZ_HEART_SYSTOLIC,
  OZ_HEART_STROKE,
  OZ_HEART_EJECTION, /* in per cent */
  OZ_HEART_MASS,     /* in grams; of the left ventricle alone */
  OZ_N_HEART_FIGURES,
} OzHeartFigure;

/* What cannot be known is NaN, or frame -1. */
typedef struct {
  int n_frames;          /* those that had a say in which is end-diastole and end-systole */
  int diastole, systole; /* frames */
  int mass_frame;
  gboolean is_by_hand[2]; /* whether the reader chose end-diastole, and end-systole */
  double left[OZ_N_HEART_FIGURES], right[OZ_N_HEART_FIGURES];
} OzHeart;

typedef struct {
  int n_frames;
  double *times_ms; /* of each frame, or NULL */
  GArray *curves;   /* OzCurve for each structure that some frame has */
  gboolean is_heart;
  OzHeart heart;
  gboolean has_truth;
  OzHeart truth; /* beside the mask's */
  double height_cm, weight_kg;
  double surface_m2; /* of the body, by Mosteller's formula; NaN without both of those */
} OzCine;

/* Reads no voxels. `structures` has an OzStructure for each of the layer's labels. */
OzCine *oz_cine_new(const OzMaskLayer *layer, const GPtrArray *structures);
/* For the layer that a case measures, with the reader's phases, height and weight, and the truth's
 * figures where it has a heart too. */
OzCine *oz_cine_new_for_case(const OzCase *open_case, const GPtrArray *structures);
void oz_cine_free(OzCine *cine);

/* A table of the heart has each ventricle, with the truth's beside it where there is one. */
#define OZ_MOST_HEART_COLUMNS 4
typedef struct {
  const char *heading;   /* translated */
  const double *figures; /* by OzHeartFigure */
} OzHeartColumn;

guint oz_cine_list_columns(const OzCine *cine, OzHeartColumn columns[OZ_MOST_HEART_COLUMNS]);
/* Whether any of those has it. */
gboolean oz_cine_has_figure(const OzCine *cine, OzHeartFigure figure);

/* How the heart's figures were reached, or why some are missing, in a few sentences. */
char *oz_cine_describe_heart(const OzCine *cine);

/* A warning when those figures rest on only some of the frames, or on a structure that is cut off,
 * or when the stroke volumes differ; or NULL. */
char *oz_cine_describe_gaps(const OzCine *cine);

/* For the user. The value comes with its unit, or is a dash for NaN. */
const char *oz_heart_figure_name(OzHeartFigure figure);
char *oz_heart_figure_format(OzHeartFigure figure, double value);
/* The same for each square metre of body surface. An ejection fraction has no such index. */
char *oz_heart_figure_format_index(OzHeartFigure figure, double value, double surface_m2);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCine, oz_cine_free)
