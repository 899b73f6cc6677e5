#include "engine/cohort/oz-parent-cohort.h"

#include <glib/gi18n-lib.h>

#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-correction.h"
#include "engine/dicom/oz-dicom.h"
#include "engine/os/oz-path.h"

/* A study can be opened by any of its files, or by the folder of one series. */
static gboolean is_opened_by(const OzCohortCaseFile *file, const char *scan) {
  for (guint i = 0; file->slices != NULL && i < file->slices->len; i++)
    if (oz_path_is_same_file(file->slices->pdata[i], scan))
      return TRUE;
  g_autofree char *real = oz_worklist_resolve_path(file->path);
  g_autofree char *within = g_strconcat(real, G_DIR_SEPARATOR_S, NULL);
  return oz_path_is_same_file(file->path, scan) ||
         (file->slices == NULL && g_str_has_prefix(scan, within) && oz_dicom_recognise(scan));
}

/* The innermost, as one case's folder can hold another's. */
static const OzCohortCase *find_case(const OzCohort *cohort, const char *scan) {
  g_autofree char *real = oz_worklist_resolve_path(scan);
  const OzCohortCase *found = NULL;
  size_t longest = 0;
  for (guint i = 0; i < cohort->cases->len; i++) {
    const OzCohortCase *cohort_case = cohort->cases->pdata[i];
    const OzCohortCaseFile *file =
        cohort_case->files[oz_cohort_case_get_image_kind(cohort_case)]->pdata[0];
    if (strlen(file->path) > longest && is_opened_by(file, real)) {
      found = cohort_case;
      longest = strlen(file->path);
    }
  }
  return found;
}

OzParentCohort *oz_parent_cohort_find(const char *folder, const char *scan,
                                      GCancellable *cancellable) {
  g_autoptr(OzParentCohort) self = g_new0(OzParentCohort, 1);
  if ((self->worklist = oz_worklist_open(folder, NULL)) == NULL ||
      (self->cohort = oz_worklist_find_cohort(self->worklist, cancellable, NULL)) == NULL ||
      (self->cohort_case = find_case(self->cohort, scan)) == NULL)
    return NULL;
  self->review_case =
      oz_review_case_new_without_case(self->cohort_case, self->worklist, cancellable, NULL);
  return self->review_case != NULL ? g_steal_pointer(&self) : NULL;
}

static OzParentCohort *find_by_masks(const OzCase *open_case, GCancellable *cancellable) {
  OzParentCohort *self = NULL;
  for (guint i = 0; self == NULL && i < open_case->layers->len; i++) {
    const OzMaskLayer *layer = open_case->layers->pdata[i];
    g_autofree char *folder =
        layer->role == OZ_ROLE_MASK ? oz_correction_find_results(layer->path, NULL) : NULL;
    if (folder != NULL)
      self = oz_parent_cohort_find(folder, open_case->path, cancellable);
  }
  return self;
}

/* The nearest folder above the scan that has been worked on as a cohort. */
static OzParentCohort *find_by_scan(const char *scan, GCancellable *cancellable) {
  OzParentCohort *self = NULL;
  g_autoptr(GFile) above = g_file_new_for_path(scan);
  while (self == NULL && above != NULL) {
    g_autoptr(GFile) folder = above;
    g_autoptr(OzWorklist) worklist = oz_worklist_open(g_file_peek_path(folder), NULL);
    if (worklist != NULL && oz_folder_holds_results(worklist->folder))
      self = oz_parent_cohort_find(g_file_peek_path(folder), scan, cancellable);
    above = g_file_get_parent(folder);
  }
  return self;
}

/* Nothing tells any longer which of them the cohort would have kept. */
static void forget_files(OzCase *open_case) {
  for (guint i = 0; i < open_case->layers->len; i++) {
    OzMaskLayer *layer = open_case->layers->pdata[i];
    g_autofree char *results = oz_correction_find_results(layer->path, NULL);
    if (layer->role == OZ_ROLE_MASK && layer->unsaved && results == NULL) {
      oz_mask_layer_mark_saved(layer, NULL);
      oz_mask_layer_mark_unsaved(layer);
    }
  }
}

OzParentCohort *oz_parent_cohort_recover(const char *folder, OzCase *open_case, GPtrArray *notes,
                                         GCancellable *cancellable) {
  if (open_case->path == NULL)
    return NULL;
  const gboolean is_named = folder != NULL && *folder != '\0';
  OzParentCohort *self = is_named ? oz_parent_cohort_find(folder, open_case->path, cancellable)
                                  : find_by_masks(open_case, cancellable);
  if (self == NULL && (folder == NULL || is_named))
    self = find_by_scan(open_case->path, cancellable);
  if (self != NULL) {
    oz_parent_cohort_apply(self, open_case);
  } else if (is_named) {
    forget_files(open_case);
    g_ptr_array_add(notes, g_strdup(_("The case was not found in its cohort again. Saving leaves "
                                      "the mask that you started from as it is.")));
  }
  return self;
}

void oz_parent_cohort_apply(const OzParentCohort *self, OzCase *open_case) {
  oz_review_case_direct_corrections(self->review_case, self->worklist, open_case);
}

void oz_parent_cohort_free(OzParentCohort *self) {
  g_clear_pointer(&self->review_case, oz_review_case_free);
  g_clear_pointer(&self->cohort, oz_cohort_unref);
  g_clear_pointer(&self->worklist, oz_worklist_unref);
  g_free(self);
}
