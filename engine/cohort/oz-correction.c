#include "engine/cohort/oz-correction.h"

#include "engine/cohort/oz-case-outputs.h"
#include "engine/cohort/oz-result.h"
#include "engine/cohort/oz-results-csv.h"
#include "engine/os/oz-path.h"

char *oz_correction_find_results(const char *path, char **id) {
  if (path == NULL)
    return NULL;
  g_autofree char *real = oz_worklist_resolve_path(path);
  g_autofree char *name = g_path_get_basename(real), *above = g_path_get_dirname(real);
  g_autofree char *place = g_path_get_basename(above);
  const gboolean is_below =
      !oz_folder_holds_results(above) &&
      (g_str_equal(place, OZ_RESULTS_CORRECTED) || g_str_equal(place, OZ_RESULTS_UNCORRECTED));
  g_autofree char *folder = is_below ? g_path_get_dirname(above) : g_strdup(above);
  if (!g_str_has_suffix(name, OZ_CASE_OUTPUTS_SUFFIX) || !oz_folder_holds_results(folder))
    return NULL;
  if (id != NULL)
    *id = g_strndup(name, strlen(name) - strlen(OZ_CASE_OUTPUTS_SUFFIX));
  return g_steal_pointer(&folder);
}

char *oz_correction_choose_path(const OzCase *open_case, const OzMaskLayer *layer) {
  const char *in_cohort = oz_case_get_correction_path(open_case, NULL);
  if (oz_case_get_correction_path(open_case, layer) != NULL)
    return g_strdup(in_cohort);
  g_autofree char *id = NULL, *folder = oz_correction_find_results(layer->path, &id);
  g_auto(OzCaseOutputs) outputs = {0};
  if (folder == NULL || !oz_case_outputs_load(&outputs, folder, id, NULL) || outputs.digest == 0 ||
      !oz_path_is_same_file(outputs.path, layer->path))
    return NULL;
  return g_strdup(in_cohort != NULL ? in_cohort : outputs.correction);
}

gboolean oz_correction_note_saved(const OzMaskLayer *layer, GError **error) {
  g_autofree char *id = NULL, *folder = oz_correction_find_results(layer->path, &id);
  g_autofree char *correction =
      folder != NULL ? oz_case_outputs_locate_correction(folder, id) : NULL;
  if (correction == NULL || !oz_path_is_same_file(correction, layer->path))
    return TRUE;
  g_autoptr(OzResult) result = oz_result_load(folder, id);
  if (result->scan_id == 0)
    return TRUE;
  g_autoptr(OzWorklist) worklist = oz_worklist_load(folder, error);
  if (worklist == NULL)
    return FALSE;
  if (layer->mask->origin == OZ_ORIGIN_CORRECTED &&
      oz_review_yields_to_correction(oz_worklist_get_review(worklist, id, result->scan_id))) {
    const OzWorklistChange change = {
        .id = id, .sets_decision = TRUE, .decision = OZ_CASE_CORRECTED, .scan_id = result->scan_id};
    g_autoptr(OzWorklist) changed = oz_worklist_change(worklist, &change, error);
    if (changed == NULL)
      return FALSE;
  }
  const OzReviewedCase reviewed = {id, result->scan_id, result->files[OZ_FILE_MASK].content, TRUE};
  return oz_results_csv_update_reviews(folder, &reviewed, 1, error);
}
