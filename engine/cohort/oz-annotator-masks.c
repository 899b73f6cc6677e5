#include "engine/cohort/oz-annotator-masks.h"

#include "engine/cohort/oz-annotator.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-correction-history.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-file-stamp.h"
#include "engine/volume/oz-resample.h"

char *oz_annotator_masks_get_place(const char *author) {
  g_autofree char *escaped = oz_annotator_escape_name(author);
  return *escaped != '\0' ? g_build_filename(OZ_RESULTS_ANNOTATORS, escaped, NULL)
                          : g_strdup(OZ_RESULTS_CORRECTED);
}

char *oz_annotator_masks_locate(const char *folder, const char *place, const char *id) {
  g_autofree char *name = g_strconcat(id, OZ_CASE_OUTPUTS_SUFFIX, NULL);
  return g_build_filename(folder, place, name, NULL);
}

/* Listing */

typedef struct {
  const OzCohortCase *cohort_case;
  const OzWorklist *worklist;
  OzDigest scan_id;
  GPtrArray *masks;
} Listing;

static void mask_free(gpointer data) {
  OzAnnotatorMask *self = data;
  g_free(self->place);
  g_free(self->annotator);
  g_free(self->path);
  g_free(self);
}

static const OzWorklistChange *find_last_save(const OzReview *review, const char *place) {
  for (guint i = oz_review_count_changes(review); i-- > 0;) {
    const OzWorklistChange *change = review->changes->pdata[i];
    if (change->correction != 0 && g_strcmp0(change->place, place) == 0)
      return change;
  }
  return NULL;
}

static const OzReview *get_review(const Listing *listing) {
  return oz_worklist_get_review(listing->worklist, listing->cohort_case->id, listing->scan_id);
}

static OzAnnotatorMask *add(const Listing *listing, const char *place, const char *annotator,
                            const char *path) {
  const OzWorklistChange *save = find_last_save(get_review(listing), place);
  OzAnnotatorMask *self = g_new(OzAnnotatorMask, 1);
  *self = (OzAnnotatorMask){
      .place = g_strdup(place),
      .annotator = g_utf8_make_valid(save != NULL ? save->author : annotator, -1),
      .path = g_strdup(path),
      .time = save != NULL ? save->time : oz_file_stamp_take(path).modified / 1000,
      .is_consensus = g_str_equal(place, OZ_RESULTS_CONSENSUS)};
  g_ptr_array_add(listing->masks, self);
  return self;
}

static gboolean holds_other_scan(const Listing *listing, const char *place) {
  const OzEntry *entry = oz_worklist_get_entry(listing->worklist, listing->cohort_case->id);
  const OzWorklistChange *last = NULL;
  for (guint i = 0; entry != NULL && i < entry->reviews->len; i++) {
    const OzWorklistChange *save = find_last_save(entry->reviews->pdata[i], place);
    if (save != NULL && (last == NULL || save->time > last->time))
      last = save;
  }
  return listing->scan_id != 0 && last != NULL && last->scan_id != listing->scan_id;
}

/* Where another scan of the same name has taken the place, the history has this one's mask. */
static void add_saved(const Listing *listing, const char *place, const char *annotator) {
  const char *folder = listing->worklist->folder, *id = listing->cohort_case->id;
  g_autofree char *path = oz_annotator_masks_locate(folder, place, id);
  if (holds_other_scan(listing, place)) {
    const OzWorklistChange *save = find_last_save(get_review(listing), place);
    g_free(path);
    path = save != NULL ? oz_correction_history_find(folder, id, save->correction) : NULL;
  }
  if (path != NULL && g_file_test(path, G_FILE_TEST_EXISTS))
    add(listing, place, annotator, path);
}

static int compare_masks(gconstpointer first, gconstpointer second) {
  const OzAnnotatorMask *a = *(OzAnnotatorMask *const *)first;
  const OzAnnotatorMask *b = *(OzAnnotatorMask *const *)second;
  /* Those that were found come first, in their order, since copying changes their times. */
  if (a->found != NULL || b->found != NULL)
    return (a->found == NULL) - (b->found == NULL);
  return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                            : strcmp(a->place, b->place);
}

static void find_revised(const Listing *listing) {
  const OzReview *review = get_review(listing);
  for (guint i = 0; listing->masks->len > 1 && i < listing->masks->len; i++) {
    OzAnnotatorMask *self = listing->masks->pdata[i];
    OzDigest digest = 0;
    for (guint n = 0; n < oz_review_count_changes(review); n++) {
      const OzWorklistChange *save = review->changes->pdata[n];
      if (save->base == 0 || g_strcmp0(save->place, self->place) == 0 ||
          (self->found == NULL && save->time < self->time) ||
          oz_annotator_masks_find(listing->masks, save->place) == NULL)
        continue;
      digest = digest != 0 ? digest : oz_annotator_mask_digest(self);
      self->is_revised |= save->base == digest;
    }
  }
}

GPtrArray *oz_annotator_masks_list(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                   const OzCaseOutputs *outputs, OzDigest scan_id) {
  const Listing listing = {cohort_case, worklist, scan_id,
                           g_ptr_array_new_with_free_func(mask_free)};
  for (guint i = 0; i < cohort_case->annotators->len; i++) {
    const OzCohortCase *found = cohort_case->annotators->pdata[i];
    g_autofree char *place = g_strconcat(OZ_PLACE_OF_FOUND, found->annotator, NULL);
    add(&listing, place, found->annotator, oz_cohort_case_get_path(found, OZ_FILE_TRUTH))->found =
        found;
  }
  if (oz_case_outputs_find_correction(outputs) != NULL)
    add(&listing, OZ_RESULTS_CORRECTED, "", oz_case_outputs_find_correction(outputs));
  g_autofree char *team = g_build_filename(worklist->folder, OZ_RESULTS_ANNOTATORS, NULL);
  g_autoptr(GDir) names = g_dir_open(team, 0, NULL);
  for (const char *name; names != NULL && (name = g_dir_read_name(names)) != NULL;) {
    g_autofree char *place = g_build_filename(OZ_RESULTS_ANNOTATORS, name, NULL);
    g_autofree char *annotator = g_uri_unescape_string(name, NULL);
    if (name[0] != '.')
      add_saved(&listing, place, annotator != NULL ? annotator : name);
  }
  add_saved(&listing, OZ_RESULTS_CONSENSUS, "");
  g_ptr_array_sort(listing.masks, compare_masks);
  find_revised(&listing);
  return listing.masks;
}

const OzAnnotatorMask *oz_annotator_masks_find(const GPtrArray *masks, const char *place) {
  for (guint i = 0; i < masks->len; i++)
    if (g_strcmp0(((const OzAnnotatorMask *)masks->pdata[i])->place, place) == 0)
      return masks->pdata[i];
  return NULL;
}

guint oz_annotator_masks_count(const GPtrArray *masks) {
  return masks->len - (oz_annotator_masks_find(masks, OZ_RESULTS_CONSENSUS) != NULL);
}

gboolean oz_annotator_masks_have_correction(const GPtrArray *masks) {
  return masks->len > 0 && ((const OzAnnotatorMask *)masks->pdata[masks->len - 1])->found == NULL;
}

const OzAnnotatorMask *oz_annotator_masks_find_sole(const GPtrArray *masks) {
  const OzAnnotatorMask *sole = NULL;
  for (guint i = 0; i < masks->len; i++) {
    const OzAnnotatorMask *each = masks->pdata[i];
    if (each->is_revised)
      continue;
    if (sole != NULL || each->is_consensus)
      return NULL;
    sole = each;
  }
  return sole;
}

/* Opening */

OzDigest oz_annotator_mask_digest(const OzAnnotatorMask *self) {
  OzFileChecksum checksum = {0};
  if (self->found == NULL)
    return oz_digest_file(self->path, NULL);
  oz_cohort_case_update_checksum(self->found, OZ_FILE_TRUTH, &checksum, NULL, NULL);
  return checksum.content;
}

OzMask *oz_annotator_mask_open(const OzAnnotatorMask *self, const OzCohortCase *cohort_case,
                               const OzWorklist *worklist, const OzImage *image,
                               GCancellable *cancellable, GError **error) {
  if (self->found != NULL)
    return oz_cohort_case_open_mask(self->found, worklist, OZ_ROLE_TRUTH, image, cancellable,
                                    error);
  g_autofree char *answers = oz_cohort_case_get_answers(cohort_case, worklist, OZ_FILE_MASK);
  return oz_io_open_mask(self->path, image, &(OzIoOptions){.answers = answers}, cancellable, error);
}

OzRatings *oz_ratings_open(const GPtrArray *masks, const OzCohortCase *cohort_case,
                           const OzWorklist *worklist, const OzImage *image,
                           GCancellable *cancellable, GError **error) {
  g_autoptr(OzRatings) self = g_new(OzRatings, 1);
  *self = (OzRatings){g_ptr_array_new_with_free_func(g_free),
                      g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref)};
  g_autoptr(OzProtocol) all = oz_cohort_get_protocol(cohort_case, worklist);
  all->first_spare = OZ_PROTOCOL_FAR_SPARE;
  for (guint i = 0; i < masks->len; i++) {
    const OzAnnotatorMask *each = masks->pdata[i];
    if (each->is_consensus)
      continue;
    g_autoptr(OzMask) own =
        oz_annotator_mask_open(each, cohort_case, worklist, image, cancellable, error);
    OzMask *mask = own != NULL ? oz_resample_mask(own, &image->grid, error) : NULL;
    if (mask == NULL)
      return NULL;
    oz_cohort_name_bare_labels(cohort_case, each->found != NULL ? OZ_ROLE_TRUTH : OZ_ROLE_MASK,
                               mask);
    oz_protocol_absorb(all, mask);
    g_ptr_array_add(self->names, g_strdup(each->annotator));
    g_ptr_array_add(self->masks, mask);
  }
  for (guint i = 0; i < self->masks->len; i++)
    oz_protocol_give_structures(all, self->masks->pdata[i]);
  return g_steal_pointer(&self);
}

void oz_ratings_free(OzRatings *self) {
  g_ptr_array_unref(self->names);
  g_ptr_array_unref(self->masks);
  g_free(self);
}
