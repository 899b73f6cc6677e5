#include "engine/cohort/oz-worklist.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/os/oz-path.h"

#define CASE_PREFIX "Case "
#define DEFAULT_RESULTS "organza-results"

const char *const oz_review_decision_keys[OZ_N_REVIEW_DECISIONS] = {"", "accepted", "corrected",
                                                                    "flagged"};

static const char *const answer_keys[OZ_N_FILE_KINDS] = {"mask-answers", "truth-answers",
                                                         "scan-answers"};
static const char *const stamp_keys[OZ_N_FILE_KINDS] = {"mask-stamp", "truth-stamp", "scan-stamp"};
static const char *const content_keys[OZ_N_FILE_KINDS] = {"mask-content", "truth-content",
                                                          "scan-content"};

/* Reviews */

OzReviewDecision oz_review_get_decision(const OzReview *self, OzDigest mask) {
  const gboolean has_lapsed =
      self->decision == OZ_CASE_ACCEPTED && self->mask != 0 && self->mask != mask;
  return has_lapsed ? OZ_CASE_UNREVIEWED : self->decision;
}

gboolean oz_review_yields_to_correction(const OzReview *self) {
  return self->decision == OZ_CASE_UNREVIEWED ||
         (self->decision == OZ_CASE_ACCEPTED && self->mask != 0);
}

static void review_free(gpointer data) {
  g_free(((OzReview *)data)->comment);
  g_free(data);
}

static void entry_free(gpointer data) {
  OzEntry *entry = data;
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    g_free(entry->answers[kind]);
  g_ptr_array_unref(entry->choices);
  g_hash_table_unref(entry->reviews);
  g_free(entry);
}

static char *key_for(const char *word, OzDigest scan_id) {
  return g_strdup_printf("%s-" OZ_DIGEST_FORMAT, word, scan_id);
}

static OzReview *read_review(GKeyFile *keys, const char *group, OzDigest scan_id) {
  OzReview *review = g_new0(OzReview, 1);
  g_autofree char *decision_key = key_for("verdict", scan_id), *mask_key = key_for("mask", scan_id);
  g_autofree char *comment_key = key_for("comment", scan_id);
  g_autofree char *decision = oz_state_file_get_text(keys, group, decision_key);
  g_autofree char *comment = oz_state_file_get_text(keys, group, comment_key);
  for (OzReviewDecision each = 0; each < OZ_N_REVIEW_DECISIONS; each++)
    if (g_strcmp0(decision, oz_review_decision_keys[each]) == 0)
      review->decision = each;
  review->mask = g_key_file_get_uint64(keys, group, mask_key, NULL);
  review->comment = comment != NULL ? g_utf8_make_valid(comment, -1) : NULL;
  return review;
}

static OzEntry *read_entry(GKeyFile *keys, const char *group) {
  OzEntry *entry = g_new(OzEntry, 1);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    entry->answers[kind] = oz_state_file_get_text(keys, group, answer_keys[kind]);
    entry->answered[kind] =
        (OzFileChecksum){g_key_file_get_uint64(keys, group, stamp_keys[kind], NULL),
                         g_key_file_get_uint64(keys, group, content_keys[kind], NULL)};
  }
  entry->choices = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  oz_state_file_get_texts(keys, group, "choices", entry->choices);
  entry->reviews = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, review_free);
  g_auto(GStrv) names = g_key_file_get_keys(keys, group, NULL, NULL);
  for (char **name = names; *name != NULL; name++) {
    const char *dash = strchr(*name, '-');
    OzDigest scan_id;
    if (dash != NULL && g_ascii_string_to_unsigned(dash + 1, 16, 1, G_MAXUINT64, &scan_id, NULL))
      g_hash_table_insert(entry->reviews, g_memdup2(&scan_id, sizeof scan_id),
                          read_review(keys, group, scan_id));
  }
  return entry;
}

static void write_entry(GKeyFile *keys, const OzWorklistChange *change) {
  g_autofree char *escaped = g_uri_escape_string(change->id, " ", TRUE);
  g_autofree char *group = g_strconcat(CASE_PREFIX, escaped, NULL);
  g_autofree char *decision_key = key_for("verdict", change->scan_id);
  g_autofree char *mask_key = key_for("mask", change->scan_id);
  g_autofree char *comment_key = key_for("comment", change->scan_id);
  if (change->sets_decision) {
    oz_state_file_set_text(keys, group, decision_key, oz_review_decision_keys[change->decision]);
    g_key_file_set_uint64(keys, group, mask_key, change->mask);
  }
  if (change->comment != NULL)
    oz_state_file_set_text(keys, group, comment_key, change->comment);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    if (change->answers[kind] == NULL)
      continue;
    oz_state_file_set_text(keys, group, answer_keys[kind], change->answers[kind]);
    g_key_file_set_uint64(keys, group, stamp_keys[kind], change->answered.stamp);
    g_key_file_set_uint64(keys, group, content_keys[kind], change->answered.content);
  }
  if (change->choice != NULL) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(choices, g_strdup(change->choice));
    oz_state_file_get_texts(keys, group, "choices", choices);
    oz_state_file_set_texts(keys, group, "choices", choices);
  }
}

const OzEntry *oz_worklist_get_entry(const OzWorklist *self, const char *id) {
  return g_hash_table_lookup(self->entries, id);
}

const OzReview *oz_worklist_get_review(const OzWorklist *self, const char *id, OzDigest scan_id) {
  static const OzReview none = {0};
  const OzEntry *entry = oz_worklist_get_entry(self, id);
  const OzReview *review = entry != NULL ? g_hash_table_lookup(entry->reviews, &scan_id) : NULL;
  return review != NULL ? review : &none;
}

/* The worklist */

static OzWorklist *worklist_new(GKeyFile *keys, const char *folder, GError **error) {
  g_autoptr(OzWorklist) self = g_atomic_rc_box_new0(OzWorklist);
  self->folder = g_strdup(folder);
  self->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
  g_auto(GStrv) groups = g_key_file_get_groups(keys, NULL);
  for (char **group = groups; *group != NULL; group++) {
    char *id = g_str_has_prefix(*group, CASE_PREFIX)
                   ? g_uri_unescape_string(*group + strlen(CASE_PREFIX), NULL)
                   : NULL;
    if (id != NULL)
      g_hash_table_insert(self->entries, id, read_entry(keys, *group));
  }
  return oz_cohort_settings_read(&self->settings, keys, folder, error) ? g_steal_pointer(&self)
                                                                       : NULL;
}

OzWorklist *oz_worklist_load(const char *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder, OZ_WORKLIST_FILE, NULL);
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, error);
  return keys != NULL ? worklist_new(keys, folder, error) : NULL;
}

OzWorklist *oz_worklist_prepare(const char *folder, const OzCohortSettings *settings,
                                GError **error) {
  g_autoptr(GKeyFile) empty = oz_state_file_new();
  OzWorklist *self =
      folder != NULL ? oz_worklist_load(folder, error) : worklist_new(empty, NULL, error);
  if (self != NULL) {
    oz_cohort_settings_clear(&self->settings);
    self->settings = oz_cohort_settings_copy(settings);
  }
  return self;
}

char *oz_worklist_resolve_path(const char *path) {
  g_autofree char *real = oz_path_resolve(path);
  return real != NULL ? g_strdup(real) : g_canonicalize_filename(path, NULL);
}

static gboolean has_worklist(const char *folder) {
  g_autofree char *path = g_build_filename(folder, OZ_WORKLIST_FILE, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean oz_folder_holds_results(const char *folder) {
  g_autofree char *records = g_build_filename(folder, OZ_RESULTS_RECORDS, NULL);
  return has_worklist(folder) || g_file_test(records, G_FILE_TEST_IS_DIR);
}

static char *locate_results(const char *cases) {
  g_autofree char *real = oz_worklist_resolve_path(cases), *base = g_path_get_basename(real);
  g_autofree char *name =
      g_strdup_printf("%.200s-" OZ_DIGEST_FORMAT, base, oz_digest_add_text(0, real));
  g_autofree char *own = g_build_filename(g_get_user_data_dir(), "organza", "cohorts", name, NULL);
  g_autofree char *within = g_build_filename(cases, DEFAULT_RESULTS, NULL);
  const gboolean exists = g_file_test(within, G_FILE_TEST_EXISTS);
  const gboolean stays_within =
      !g_file_test(own, G_FILE_TEST_EXISTS) && oz_path_is_writable(exists ? within : cases);
  return stays_within ? g_steal_pointer(&within) : g_steal_pointer(&own);
}

OzWorklist *oz_worklist_open(const char *folder, GError **error) {
  if (has_worklist(folder))
    return oz_worklist_load(folder, error);
  g_autofree char *results = locate_results(folder);
  OzWorklist *self = oz_worklist_load(results, error);
  if (self != NULL && self->settings.source.folders[OZ_FILE_SCAN] == NULL)
    self->settings.source.folders[OZ_FILE_SCAN] = g_strdup(folder);
  return self;
}

const char *oz_worklist_get_folder_to_open(const OzWorklist *self) {
  const char *scans = self->settings.source.folders[OZ_FILE_SCAN];
  return scans == NULL || has_worklist(self->folder) ? self->folder : scans;
}

OzWorklist *oz_worklist_reload(OzWorklist *self, GError **error) {
  return has_worklist(self->folder) ? oz_worklist_load(self->folder, error) : oz_worklist_ref(self);
}

OzWorklist *oz_worklist_ref(OzWorklist *self) {
  return g_atomic_rc_box_acquire(self);
}

static void worklist_clear(gpointer data) {
  OzWorklist *self = data;
  oz_cohort_settings_clear(&self->settings);
  g_hash_table_unref(self->entries);
  g_free(self->folder);
}

void oz_worklist_unref(OzWorklist *self) {
  g_atomic_rc_box_release_full(self, worklist_clear);
}

OzCohort *oz_worklist_find_cohort(const OzWorklist *self, GCancellable *cancellable,
                                  GError **error) {
  g_autoptr(GHashTable) choices = g_hash_table_new(g_str_hash, g_str_equal);
  GHashTableIter iter;
  gpointer id, entry;
  g_hash_table_iter_init(&iter, self->entries);
  while (g_hash_table_iter_next(&iter, &id, &entry))
    g_hash_table_insert(choices, id, ((OzEntry *)entry)->choices->pdata);
  char *const *folders = self->settings.source.folders;
  if (folders[OZ_FILE_SCAN] == NULL && folders[OZ_FILE_TRUTH] == NULL) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("Its worklist does not say where the cases are"));
    oz_error_name_file(error, self->folder);
    return NULL;
  }
  OzCohort *cohort =
      oz_cohort_find(&self->settings.source, self->folder, choices, cancellable, error);
  if (cohort != NULL)
    oz_cohort_start_numbering(cohort, &self->settings);
  return cohort;
}

OzWorklist *oz_worklist_change(const OzWorklist *self, const OzWorklistChange *change,
                               GError **error) {
  g_autofree char *path = g_build_filename(self->folder, OZ_WORKLIST_FILE, NULL);
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(self->folder, error);
  g_autoptr(GKeyFile) keys = lock != NULL ? oz_state_file_load(path, error) : NULL;
  if (keys == NULL)
    return NULL;
  if (change->settings != NULL || !oz_cohort_settings_are_stored(keys))
    oz_cohort_settings_write(change->settings != NULL ? change->settings : &self->settings, keys,
                             self->folder);
  if (change->id != NULL)
    write_entry(keys, change);
  return oz_state_file_save(keys, path, error) ? worklist_new(keys, self->folder, error) : NULL;
}
