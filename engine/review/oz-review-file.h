/* A saved review: the files that are open, and all that the reader has made of them besides the
 * masks. It holds no voxels, and nothing from a scan's header. docs/development/stored-formats.md
 * has its format.
 *
 *   OzReviewFile *review = oz_review_file_read(path, error);
 *   oz_review_file_load(review, progress, cancellable, error);       // on a worker
 *   OzReviewPart *part = oz_review_file_find_problem(review);        // settle it, and load again
 *   OzDocument *document = oz_review_file_make_document(review, FALSE, journal_file);
 *
 * It belongs to one thread at a time. */
#pragma once

#include "engine/cohort/oz-parent-cohort.h"
#include "engine/edit/oz-document.h"
#include "engine/review/oz-review-format.h"

typedef enum {
  OZ_REVIEW_PART_SCAN,
  OZ_REVIEW_PART_FUSED,
  OZ_REVIEW_PART_MASK,
  OZ_REVIEW_PART_TRUTH,
} OzReviewPartKind;

/* One of the files. A scan comes before what lies on it, and the current scan first of all. */
typedef struct {
  OzReviewPartKind kind;
  gboolean is_prior; /* it is the prior, or lies on that */
  char *path;        /* NULL for the demo's scan */
  gboolean is_folder;
  JsonObject *entry; /* as stored */

  GError *problem;     /* why it is not in the review as it was saved, or NULL */
  gboolean is_changed; /* the problem is only that, so that it can be accepted */
  gboolean is_left_out;

  /* Private: what has been loaded, or is to be saved. */
  gboolean is_loaded;
  OzImage *image;
  OzContrast contrast;
  OzFindings *findings;
  OzFusion *fusion;
  OzMaskLayer *layer; /* for the demo's scan, its truth */
  OzPairing *pairing;
  OzSaving *saving;
  OzFileStamp stamp;
} OzReviewPart;

typedef struct {
  char *path;
  OzFileStamp stamp; /* of that file, when it was read or written */
  GPtrArray *parts;  /* OzReviewPart */
  JsonObject *view;  /* the window's place and settings, or NULL */
  char *cohort_folder;
  OzParentCohort *cohort; /* once loaded, that of the current scan, or NULL */
} OzReviewFile;

void oz_review_file_free(OzReviewFile *self);

/* The current scan or the prior. NULL for a prior that is not there, or is left out. */
OzReviewPart *oz_review_file_get_scan(const OzReviewFile *self, gboolean is_prior);

/* A name beside `neighbour`, a mask or a scan, which costs no other review its work. */
char *oz_review_file_suggest_path(const OzCase *open_case, const char *neighbour);

/* Saving, in oz-review-file-save.c */

/* Quick. `prior` can be NULL, and `view` is taken. With `saves_masks`, the unsaved masks that are
 * on view are written too: beside the review, to new files or to those that it made earlier.
 * Other masks are in the review as their files hold them, if they have any. */
OzReviewFile *oz_review_file_new(const char *path, OzDocument *current, OzDocument *prior,
                                 const OzAlignment *alignment, JsonObject *view,
                                 gboolean saves_masks);
/* Blocks. */
gboolean oz_review_file_write(OzReviewFile *self, GError **error);
/* After a successful write, for each of the documents. Returns whether it has saved a mask. */
gboolean oz_review_file_finish_saving(OzReviewFile *self, OzDocument *document);

/* Opening, in oz-review-file-open.c */

/* Reads none of the parts. */
OzReviewFile *oz_review_file_read(const char *path, GError **error);

/* Blocks. Reads each part that is still to be read, and notes the problems. It fails only when it
 * is cancelled. */
gboolean oz_review_file_load(OzReviewFile *self, OzProgress progress, GCancellable *cancellable,
                             GError **error);

/* The first part that has one, or NULL. */
OzReviewPart *oz_review_file_find_problem(const OzReviewFile *self);

/* Each settles a part's problem; load again afterwards. Other missing files are looked for where a
 * move would have taken them too. The current scan cannot be left out. */
void oz_review_file_accept(OzReviewFile *self, OzReviewPart *part);
void oz_review_file_relocate(OzReviewFile *self, OzReviewPart *part, const char *path);
void oz_review_file_leave_out(OzReviewFile *self, OzReviewPart *part);

/* Whether the file holds more than was loaded. */
gboolean oz_review_file_is_partial(const OzReviewFile *self);

/* Quick, and once for each scan of a review without problems. `file` is as for oz_document_new().
 */
OzDocument *oz_review_file_make_document(OzReviewFile *self, gboolean is_prior,
                                         OzJournalFile *file);
/* The prior's. */
OzAlignment oz_review_file_get_alignment(const OzReviewFile *self);
/* The frame and the window in which a scan was left. */
void oz_review_file_get_view(const OzReviewFile *self, gboolean is_prior, int *frame,
                             OzContrast *contrast);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzReviewFile, oz_review_file_free)
