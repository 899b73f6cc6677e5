/* One open case: an image and the masks laid on it. It belongs to one thread at a time; workers
 * take references to its image and layers instead. */
#pragma once

#include "engine/case/oz-findings.h"
#include "engine/case/oz-fusion.h"
#include "engine/case/oz-mask-layer.h"
#include "engine/io/oz-io.h"
#include "engine/metrics/oz-compare.h"

typedef struct _OzCaseCorrections OzCaseCorrections;

typedef struct {
  OzImage *image;
  char *path;        /* NULL for the synthetic demo */
  char *answers;     /* with which the image was opened, or NULL */
  GPtrArray *layers; /* OzMaskLayer, oldest first */
  OzMaskLayer *current[OZ_N_ROLES];
  OzComparison *comparison;       /* of the current mask and truth, or NULL */
  OzCaseCorrections *corrections; /* NULL outside a cohort */
  OzFindings *findings;           /* replaced, never changed */
  OzFindings *saved_findings;     /* those that a file holds, or NULL */
  OzFusion *fusion;               /* or NULL */
} OzCase;

/* Takes a reference to the image. */
OzCase *oz_case_new(OzImage *image, const char *path);

/* Both block. The demo comes with its truth. */
OzCase *oz_case_open(const char *path, const OzIoOptions *options, GCancellable *cancellable,
                     GError **error);
OzCase *oz_case_open_demo(GCancellable *cancellable, GError **error);
void oz_case_free(OzCase *self);

/* The current layer in a role, or NULL when there is none in it. */
OzMaskLayer *oz_case_get_layer(const OzCase *self, OzRole role);

/* The layers other than truths, oldest first and without references. None for a NULL case. */
GPtrArray *oz_case_list_masks(const OzCase *self);

/* Those of them that are on view besides the current one. */
GPtrArray *oz_case_list_further_masks(const OzCase *self);

/* Adding takes a reference, and makes the layer current. When a current one is removed, the newest
 * in its role follows. All three drop the comparison when they change a current layer. */
void oz_case_add_layer(OzCase *self, OzMaskLayer *layer);
void oz_case_select_layer(OzCase *self, OzMaskLayer *layer);
void oz_case_remove_layer(OzCase *self, OzMaskLayer *layer);

/* Takes `comparison`, which can be NULL. */
void oz_case_set_comparison(OzCase *self, OzComparison *comparison);

/* Whether closing a layer, or the case, would lose work. In the demo only edits are work, since its
 * results can be had again. */
gboolean oz_case_holds_work(const OzCase *self, const OzMaskLayer *layer);
gboolean oz_case_is_unsaved(const OzCase *self);

/* The two above are about the masks alone. Marking takes a reference to what a file now holds. */
gboolean oz_case_has_unsaved_findings(const OzCase *self);
void oz_case_mark_findings_saved(OzCase *self, const OzFindings *findings);

/* The warnings of the images, the current layers and the comparison, each saying which it is about.
 */
GStrv oz_case_list_warnings(const OzCase *self);

/* A name beside the image that no file has yet; for the demo, in the home folder. */
char *oz_case_suggest_mask_path(const OzCase *self);

/* `typed`, ending in ".nii.gz" when it has no suffix or just ".gz". */
char *oz_case_complete_mask_path(const char *typed);

/* Corrections, in oz-case-corrections.c. Outside a cohort the getters return NULL or FALSE. */

/* From now on a mask that has no file, or one of `kept_paths`, is saved at `path`. The cohort opens
 * again from `cohort_folder`. */
void oz_case_direct_corrections(OzCase *self, const char *cohort_folder, const char *path,
                                GStrv kept_paths);
void oz_case_corrections_free(OzCaseCorrections *corrections);

const char *oz_case_get_cohort_folder(const OzCase *self);
/* The correction's path if saving this mask should go there, else NULL. Without a `layer`, it is
 * where a new mask would go. */
const char *oz_case_get_correction_path(const OzCase *self, const OzMaskLayer *layer);
/* Whether this mask's file is the correction. */
gboolean oz_case_is_correction(const OzCase *self, const OzMaskLayer *layer);
/* Whether saving leaves this file as it is. */
gboolean oz_case_keeps_file(const OzCase *self, const char *path);

/* OzStructure, with which an empty mask starts. The setter takes them, and needs a cohort. */
const GPtrArray *oz_case_get_cohort_structures(const OzCase *self);
void oz_case_set_cohort_structures(OzCase *self, GPtrArray *structures);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCase, oz_case_free)
