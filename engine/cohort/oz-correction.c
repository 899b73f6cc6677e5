#include "engine/cohort/oz-correction.h"

#include "engine/cohort/oz-annotator-masks.h"
#include "engine/cohort/oz-annotator.h"
#include "engine/cohort/oz-cohort-private.h"
#include "engine/cohort/oz-correction-history.h"
#include "engine/cohort/oz-result.h"
#include "engine/cohort/oz-results-csv.h"
#include "engine/cohort/oz-scan-folder.h"
#include "engine/cohort/oz-shared-folder.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-path.h"

/* Where a file lies in a folder of results. */
typedef struct {
  char *folder, *id;
  char *below; /* such as "corrected"; "" for the folder itself */
} Location;

static void location_clear(Location *self) {
  g_free(self->folder);
  g_free(self->id);
  g_free(self->below);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Location, location_clear)

static gboolean is_place(const char *below) {
  return g_str_equal(below, OZ_RESULTS_CORRECTED) || g_str_equal(below, OZ_RESULTS_CONSENSUS) ||
         g_str_has_prefix(below, OZ_RESULTS_ANNOTATORS G_DIR_SEPARATOR_S);
}

static gboolean locate(const char *path, Location *self) {
  if (path == NULL)
    return FALSE;
  g_autofree char *real = oz_worklist_resolve_path(path), *name = g_path_get_basename(real);
  g_autofree char *above = g_path_get_dirname(real), *folder = g_strdup(above);
  if (!g_str_has_suffix(name, OZ_CASE_OUTPUTS_SUFFIX))
    return FALSE;
  for (int depth = 0; !oz_folder_holds_results(folder); depth++) {
    if (depth == 2)
      return FALSE;
    g_autofree char *inner = folder;
    folder = g_path_get_dirname(inner);
  }
  const char *below = above + strlen(folder);
  below += *below == G_DIR_SEPARATOR;
  if (*below != '\0' && !is_place(below) && !g_str_equal(below, OZ_RESULTS_UNCORRECTED))
    return FALSE;
  *self =
      (Location){g_steal_pointer(&folder),
                 g_strndup(name, strlen(name) - strlen(OZ_CASE_OUTPUTS_SUFFIX)), g_strdup(below)};
  return TRUE;
}

char *oz_correction_find_results(const char *path, char **id) {
  g_auto(Location) at = {0};
  if (locate(path, &at) && id != NULL)
    *id = g_steal_pointer(&at.id);
  return g_steal_pointer(&at.folder);
}

char *oz_correction_find_place(const char *path) {
  g_auto(Location) at = {0};
  return locate(path, &at) && is_place(at.below) ? g_steal_pointer(&at.below) : NULL;
}

static char *claim_own_place(const char *folder) {
  return oz_annotator_masks_get_place(oz_annotator_claim_author(folder));
}

static gboolean is_kept(const Location *at, const char *path) {
  if (g_str_equal(at->below, OZ_RESULTS_CONSENSUS))
    return FALSE;
  if (is_place(at->below)) {
    g_autofree char *own_place = claim_own_place(at->folder);
    return !g_str_equal(at->below, own_place);
  }
  g_auto(OzCaseOutputs) outputs = {0};
  return oz_case_outputs_load(&outputs, at->folder, at->id, NULL) && outputs.digest != 0 &&
         oz_path_is_same_file(outputs.path, path);
}

/* Of a case in a cohort, whose folder of results need not exist yet. */
static gboolean locate_correction(const OzCase *open_case, Location *self) {
  const char *path = oz_case_get_correction_path(open_case, NULL);
  if (path == NULL)
    return FALSE;
  g_autofree char *name = g_path_get_basename(path), *place = g_path_get_dirname(path);
  g_autofree char *above = g_path_get_dirname(place);
  const gboolean is_named = g_str_has_suffix(above, G_DIR_SEPARATOR_S OZ_RESULTS_ANNOTATORS) &&
                            !oz_folder_holds_results(above);
  self->folder = is_named ? g_path_get_dirname(above) : g_steal_pointer(&above);
  self->id = g_strndup(name, strlen(name) - strlen(OZ_CASE_OUTPUTS_SUFFIX));
  return TRUE;
}

/* With its records, a folder is known as one of results. Saving tells of a folder that could not be
 * made. */
static void make_folder_in_results(const char *results, const char *below) {
  g_autofree char *records = g_build_filename(results, OZ_RESULTS_RECORDS, NULL);
  g_autofree char *folder = g_build_filename(results, below, NULL);
  oz_shared_folder_make(records, NULL);
  oz_shared_folder_make(folder, NULL);
}

char *oz_correction_choose_path(const OzCase *open_case, const OzMaskLayer *layer) {
  g_auto(Location) at = {0}, in_cohort = {0};
  if (oz_case_get_correction_path(open_case, layer) == NULL &&
      (!locate(layer->path, &at) || !is_kept(&at, layer->path)))
    return NULL;
  const Location *target = locate_correction(open_case, &in_cohort) ? &in_cohort : &at;
  /* Someone else without a name can have taken a place since the case was opened. */
  g_autofree char *own_place = claim_own_place(target->folder);
  make_folder_in_results(target->folder, own_place);
  return oz_annotator_masks_locate(target->folder, own_place, target->id);
}

static char *locate_export(const Location *at) {
  make_folder_in_results(at->folder, OZ_RESULTS_EXPORTS);
  return oz_annotator_masks_locate(at->folder, OZ_RESULTS_EXPORTS, at->id);
}

char *oz_correction_suggest_mask_path(const OzCase *open_case) {
  if (open_case->path == NULL)
    return oz_case_suggest_mask_path(open_case);
  g_auto(Location) at = {0};
  g_autofree char *path =
      locate_correction(open_case, &at) ? locate_export(&at) : oz_scan_folder_leave(open_case);
  return oz_case_suggest_mask_path(&(OzCase){.path = path});
}

/* Writing */

static gboolean write_snapshot_cb(gpointer snapshot, const char *path, GError **error) {
  return oz_snapshot_save(snapshot, path, error);
}

gboolean oz_correction_write(OzSaving *saving, GError **error) {
  g_auto(Location) at = {0};
  if (!locate(saving->path, &at) || !is_place(at.below))
    return oz_saving_write(saving, error);
  if (!oz_correction_history_save(at.folder, at.id, saving->path, write_snapshot_cb,
                                  saving->snapshot, error))
    return FALSE;
  saving->stamp = oz_file_stamp_take(saving->path);
  return TRUE;
}

static gboolean write_mask_cb(gpointer mask, const char *path, GError **error) {
  return oz_io_save_mask(mask, path, NULL, error);
}

OzWorklist *oz_correction_store(const OzWorklist *worklist, const char *id, OzDigest scan_id,
                                const char *place, const OzMask *mask, GError **error) {
  g_autofree char *path = oz_annotator_masks_locate(worklist->folder, place, id);
  if (!oz_correction_history_save(worklist->folder, id, path, write_mask_cb, (gpointer)mask, error))
    return NULL;
  /* A new consensus marks nothing, but no earlier acceptance holds for it. */
  const gboolean is_accepted =
      oz_worklist_get_review(worklist, id, scan_id)->decision == OZ_CASE_ACCEPTED;
  OzWorklistChange change = oz_correction_describe_save(worklist, id, scan_id, place,
                                                        !g_str_equal(place, OZ_RESULTS_CONSENSUS));
  change.sets_decision |= is_accepted;
  change.decision = is_accepted ? OZ_CASE_CORRECTED : change.decision;
  return oz_worklist_change(worklist, &change, error);
}

OzWorklistChange oz_correction_describe_save(const OzWorklist *worklist, const char *id,
                                             OzDigest scan_id, const char *place,
                                             gboolean is_edited) {
  g_autofree char *path = oz_annotator_masks_locate(worklist->folder, place, id);
  const gboolean marks =
      is_edited && oz_review_yields_to_correction(oz_worklist_get_review(worklist, id, scan_id),
                                                  place, oz_worklist_get_author(worklist));
  return (OzWorklistChange){.id = id,
                            .sets_decision = marks,
                            .decision = marks ? OZ_CASE_CORRECTED : OZ_CASE_UNREVIEWED,
                            .scan_id = scan_id,
                            .place = place,
                            .correction = oz_digest_file(path, NULL)};
}

gboolean oz_correction_note_saved(const OzMaskLayer *layer, GError **error) {
  g_auto(Location) at = {0};
  if (!locate(layer->path, &at) || !is_place(at.below))
    return TRUE;
  g_autoptr(OzResult) result = oz_result_load(at.folder, at.id);
  if (result->scan_id == 0)
    return TRUE;
  g_autoptr(OzWorklist) worklist = oz_worklist_load(at.folder, error);
  if (worklist == NULL)
    return FALSE;
  const OzWorklistChange change = oz_correction_describe_save(
      worklist, at.id, result->scan_id, at.below, layer->mask->origin == OZ_ORIGIN_CORRECTED);
  g_autoptr(OzWorklist) changed = oz_worklist_change(worklist, &change, error);
  const OzReviewedCase reviewed = {at.id, result->scan_id, result->files[OZ_FILE_MASK].content,
                                   TRUE};
  return changed != NULL && oz_results_csv_update_reviews(at.folder, &reviewed, 1, error);
}
