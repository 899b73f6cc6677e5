/* What saving and opening a review share. */
#pragma once

#include "engine/review/oz-review-file.h"

#define OZ_REVIEW_FORMAT "organza-review"
#define OZ_REVIEW_VERSION 1

/* The stored words for OzReviewPartKind, up to a NULL. */
extern const char *const oz_review_part_kinds[];

OzReviewFile *oz_review_file_new_empty(const char *path);
/* Takes `entry`. */
OzReviewPart *oz_review_file_add_part(OzReviewFile *self, OzReviewPartKind kind, gboolean is_prior,
                                      const char *path, JsonObject *entry);
void oz_review_part_unload(OzReviewPart *part);

/* Blocks. A scan goes by its grid and voxels, because its folder may hold other series that come
 * and go. A mask goes by its file. NULL where that cannot be read. */
char *oz_review_part_take_checksum(const OzReviewPart *part, GCancellable *cancellable);

/* Keeps the retrieved studies among the parts from being evicted. */
gboolean oz_review_file_keep_studies(const OzReviewFile *self, GError **error);

/* `path` without a suffix such as ".nii.gz". */
char *oz_review_file_get_stem(const char *path);
