/* Planes that make one image, put in order of place and time. */
#pragma once

#include "engine/dicom/oz-dicom-plane.h"

typedef struct {
  GPtrArray *planes; /* all of them, with duplicates */
  const OzDicomPlane *first;
  char *variant; /* what tells it from the other stacks of its series, or NULL */

  /* Set by oz_stack_sort(). */
  GPtrArray *places; /* along the normal; each an array of its distinct planes, in order of time */
  int n_frames;      /* the number of planes that most places have */
  int n_duplicates;
} OzStack;

OzStack *oz_stack_new(const OzDicomPlane *first);
void oz_stack_free(OzStack *stack);

/* Call once all planes are added. */
void oz_stack_sort(OzStack *stack);

/* The first plane at a place, and its distance along the normal in millimetres. */
const OzDicomPlane *oz_stack_plane(const OzStack *stack, guint place);
double oz_stack_depth(const OzStack *stack, guint place);

/* The number of distinct planes at a place. */
guint oz_stack_count_at(const OzStack *stack, guint place);

/* The plane of each frame and place, at frame * places->len + place; NULL where it is missing. A
 * plane can serve several frames in a row. Adds a warning on whatever is left out or lacking. */
const OzDicomPlane **oz_stack_tabulate(const OzStack *stack, GPtrArray *warnings, GError **error);

/* In milliseconds, or NULL when the files do not say. */
double *oz_stack_frame_times(const OzStack *stack);

/* Sorts an array of OzDicomPlane, which must outlive the result, into OzStack. */
GPtrArray *oz_stacks_gather(GArray *planes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzStack, oz_stack_free)
