/* One case's masks in a folder of results. A file counts as a model's only while its bytes are
 * those that were written here. Any other is someone's work, and is never replaced. */
#pragma once

#include "engine/cohort/oz-file-checksum.h"

#define OZ_CASE_OUTPUTS_SUFFIX ".nii.gz"

/* How a mask was made. */
typedef struct {
  OzDigest model, scan;
  gboolean was_forced, was_unoriented; /* it needed these of the OzSegmentOptions */
  GPtrArray *warnings;
} OzProvenance;

typedef struct {
  char *path;      /* where the model's mask is, or would go; NULL when there is no place for it */
  OzDigest digest; /* of that file; 0 while it is not there */
  OzProvenance provenance;
  char *changed;    /* the file in that mask's first place, if it is someone's work; else NULL */
  char *correction; /* where the window saves corrections, whether or not there is one */
  gboolean has_set_aside; /* another scan's correction; only oz_cohort_case_find_outputs() tells */
} OzCaseOutputs;

gboolean oz_case_outputs_load(OzCaseOutputs *self, const char *folder, const char *id,
                              GError **error);
void oz_case_outputs_clear(OzCaseOutputs *self);

/* Fails, with the reason, when there is no place. */
gboolean oz_case_outputs_check_place(const OzCaseOutputs *self, GError **error);

/* The file with a correction, the window's before any other; or NULL. */
const char *oz_case_outputs_find_correction(const OzCaseOutputs *self);

/* Where the window saves a case's corrections. */
char *oz_case_outputs_locate_correction(const char *folder, const char *id);

/* Whether a mask of this case was ever written here. */
gboolean oz_case_outputs_is_used(const char *folder, const char *id);

/* A name to write a new mask under, for oz_case_outputs_put(). */
char *oz_case_outputs_new_temporary_path(const char *folder, GError **error);

/* Moves the mask at `temporary` to the place that is free by now, and sets the paths and digest.
 * Anyhow the temporary file is gone. After a kill the old mask or the new is there, and known. */
gboolean oz_case_outputs_put(OzCaseOutputs *self, const char *folder, const char *id,
                             const char *temporary, const OzProvenance *provenance, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCaseOutputs, oz_case_outputs_clear)
