/* A cohort's case, opened to be looked at and corrected. */
#pragma once

#include "case/oz-case.h"
#include "cohort/oz-worklist.h"

typedef struct {
  OzCase *open_case; /* with its truth and masks; a correction is the one on view */
  OzDigest mask;     /* of the mask that is scored, or 0 */
  OzDigest subject;  /* as oz_member_identify_subject() gives it */
  gboolean has_correction;
  GError *problems[OZ_N_ROLES]; /* why a mask or the truth is not there; can be a question */

  /* Private. */
  GHashTable *stamps;
  GStrv kept_paths;
  char *correction_path, *cohort_folder;
} OzVisit;

/* Blocks. Fails only for the scan. */
OzVisit *oz_visit_new(const OzMember *member, const OzWorklist *worklist, GCancellable *cancellable,
                      GError **error);
/* For a case that is open already. Blocks, but opens nothing. */
OzVisit *oz_visit_new_without_case(const OzMember *member, const OzWorklist *worklist,
                                   GCancellable *cancellable, GError **error);
void oz_visit_free(OzVisit *self);

/* Makes that case save its masks as the correction. */
void oz_visit_direct_corrections(const OzVisit *self, OzCase *open_case);

/* Whether one of its files has since been written, or has come or gone. Quick. */
gboolean oz_visit_is_stale(const OzVisit *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzVisit, oz_visit_free)
