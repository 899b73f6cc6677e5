/* The lesions of one frame of a scan, with what the reader has said of each. It holds all that it
 * needs, and never changes. */
#pragma once

#include "engine/case/oz-findings.h"
#include "engine/measure/oz-measure.h"

typedef struct {
  const OzStructureFigures *structure;
  const OzLesion *lesion;
  guint number;             /* among its structure's, from 1 */
  const OzLesionNote *note; /* never NULL, but it can be empty */
} OzListedLesion;

typedef struct {
  OzImage *image;
  int frame;
  GPtrArray *structures; /* all of the mask's, also those without a voxel */
  OzCaveat caveats;      /* of the mask */
  GArray *figures;       /* OzStructureFigures */
  OzFindings *findings;
  GArray *lesions; /* OzListedLesion, by structure and then largest first */
} OzLesionList;

/* `figures` are what oz_measure() gave for that frame. */
OzLesionList *oz_lesion_list_new(OzImage *image, int frame, GPtrArray *structures, OzCaveat caveats,
                                 GArray *figures, const OzFindings *findings);
void oz_lesion_list_free(OzLesionList *self);

static inline const OzListedLesion *oz_lesion_list_get(const OzLesionList *self, guint index) {
  return &g_array_index(self->lesions, OzListedLesion, index);
}

/* The place in the list of the lesion that holds a point, or -1. The second function also takes one
 * that an edit has only just moved off the point. */
int oz_lesion_list_find_at(const OzLesionList *self, OzVec3 point);
int oz_lesion_list_find(const OzLesionList *self, const OzLesionPlace *place);

/* `scan` is OZ_OWN_SCAN for the list's own findings, or else identifies the list's image. */
OzLesionPlace oz_lesion_list_get_place(const OzLesionList *self, guint index, guint32 scan);

/* The note on a lesion in findings that are being changed, which is added if there is none. */
OzLesionNote *oz_lesion_list_edit_note(const OzLesionList *self, guint index, guint32 scan,
                                       OzFindings *findings);

/* The first that is undecided after `index`, going round; or -1. */
int oz_lesion_list_find_undecided(const OzLesionList *self, int index);

/* Adds the guint16 labels of those structures that the findings ask to list as lesions. */
void oz_lesion_list_add_labels(GArray *labels, const OzFindings *findings,
                               const GPtrArray *structures);

/* The reader's name for it, or else such as "Liver tumor · 2". */
char *oz_listed_lesion_get_name(const OzListedLesion *self);
gboolean oz_listed_lesion_is_node(const OzListedLesion *self);

/* Translated, and empty while it is undecided. */
const char *oz_lesion_decision_describe(OzLesionDecision decision);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzLesionList, oz_lesion_list_free)
