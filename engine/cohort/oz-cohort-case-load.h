/* Reading a case's files, in the same way for scoring and for the window. These block. A case in
 * doubt is an OZ_ERROR_AMBIGUOUS, and an error can be a question. */
#pragma once

#include "engine/cohort/oz-case-outputs.h"
#include "engine/cohort/oz-worklist.h"

/* The cohort's answers for files of this kind, and the case's own. Can be NULL. */
char *oz_cohort_case_get_answers(const OzCohortCase *self, const OzWorklist *worklist,
                                 OzFileKind kind);

/* As oz_file_checksum_update(), for its files of one kind. */
gboolean oz_cohort_case_update_checksum(const OzCohortCase *self, OzFileKind kind,
                                        OzFileChecksum *checksum, GCancellable *cancellable,
                                        GError **error);

/* What a model's mask rests on beside the model, from the checksum of the scan. */
OzDigest oz_cohort_case_digest_model_input(const OzCohortCase *self, const OzWorklist *worklist,
                                           OzFileChecksum scan);

/* Without a scan, the masks are shown on the truth. */
static inline OzFileKind oz_cohort_case_get_image_kind(const OzCohortCase *self) {
  return self->files[OZ_FILE_SCAN]->len > 0 ? OZ_FILE_SCAN : OZ_FILE_TRUTH;
}

/* What corrections, marks and comments belong to, from the checksum of its image: its bytes and
 * series, wherever it lies and whichever version of Organza reads it. */
OzDigest oz_cohort_case_get_scan_id(const OzCohortCase *self, const OzWorklist *worklist,
                                    OzFileChecksum image);

/* Leaves only the corrections of `scan_id` there, unless that is 0. Another program's mask is no
 * correction just because the results go to its folder. */
gboolean oz_cohort_case_find_outputs(const OzCohortCase *self, const OzWorklist *worklist,
                                     OzDigest scan_id, OzCaseOutputs *outputs, GError **error);

/* The case's id in the folder where its mask was found, which can be one of earlier results. */
const char *oz_cohort_case_get_id_beside_mask(const OzCohortCase *self);

/* Fails if the mask that was found is a correction of another scan. */
gboolean oz_cohort_case_check_mask_owner(const OzCohortCase *self, OzDigest scan_id,
                                         GError **error);

OzImage *oz_cohort_case_open_scan(const OzCohortCase *self, const OzWorklist *worklist,
                                  GCancellable *cancellable, GError **error);

/* Its scan, or else its truth as an image. */
OzImage *oz_cohort_case_open_image(const OzCohortCase *self, const OzWorklist *worklist,
                                   GCancellable *cancellable, GError **error);

/* The mask or truth that it has, with the cohort's label table. The files of several frames become
 * one mask. */
OzMask *oz_cohort_case_open_mask(const OzCohortCase *self, const OzWorklist *worklist, OzRole role,
                                 const OzImage *image, GCancellable *cancellable, GError **error);

/* Both, for a case without a scan. The caller frees them even after a failure. */
gboolean oz_cohort_case_open_pair(const OzCohortCase *self, const OzWorklist *worklist,
                                  OzMask *masks[OZ_N_ROLES], GCancellable *cancellable,
                                  GError **error);
