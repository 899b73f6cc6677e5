#include "engine/cohort/oz-worklist.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-annotator.h"
#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-cohort-private.h"
#include "engine/cohort/oz-review-log.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/os/oz-path.h"

#define DEFAULT_RESULTS "organza-results"

/* Entries */

static void review_free(gpointer data) {
  OzReview *review = data;
  g_free(review->comment);
  g_ptr_array_unref(review->changes);
  g_free(review);
}

static void entry_free(gpointer data) {
  OzEntry *entry = data;
  g_ptr_array_unref(entry->choices);
  g_ptr_array_unref(entry->reviews);
  g_free(entry);
}

static OzReview *find_review(const OzEntry *entry, OzDigest scan_id) {
  for (guint i = 0; entry != NULL && i < entry->reviews->len; i++) {
    OzReview *review = entry->reviews->pdata[i];
    if (((const OzWorklistChange *)review->changes->pdata[0])->scan_id == scan_id)
      return review;
  }
  return NULL;
}

/* Adds any review that it starts to `reviews`. */
static void add_to_entry(OzWorklist *self, const OzWorklistChange *change, GPtrArray *reviews) {
  OzEntry *entry = g_hash_table_lookup(self->entries, change->id);
  if (entry == NULL) {
    entry = g_new0(OzEntry, 1);
    entry->choices = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    entry->reviews = g_ptr_array_new_with_free_func(review_free);
    g_hash_table_insert(self->entries, (gpointer)change->id, entry);
  }
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    if (change->answers[kind] != NULL) {
      entry->answers[kind] = change->answers[kind];
      entry->answered[kind] = change->answered;
    }
  }
  entry->n_changes++;
  if (change->choice != NULL)
    g_ptr_array_insert(entry->choices, 0, (gpointer)change->choice);
  if (change->scan_id == 0)
    return;
  OzReview *review = find_review(entry, change->scan_id);
  if (review == NULL) {
    review = g_new0(OzReview, 1);
    review->changes = g_ptr_array_new();
    g_ptr_array_add(entry->reviews, review);
    g_ptr_array_add(reviews, review);
  }
  g_ptr_array_add(review->changes, (gpointer)change);
}

static int compare_changes(gconstpointer first, gconstpointer second) {
  const OzWorklistChange *a = *(OzWorklistChange *const *)first;
  const OzWorklistChange *b = *(OzWorklistChange *const *)second;
  return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                            : strcmp(a->author, b->author);
}

static gboolean replay_logs(OzWorklist *self, GError **error) {
  g_autoptr(GPtrArray) changes = g_ptr_array_new(), reviews = g_ptr_array_new();
  GHashTableIter iter;
  gpointer log;
  g_hash_table_iter_init(&iter, self->logs);
  while (g_hash_table_iter_next(&iter, NULL, &log)) {
    GArray *own = ((OzReviewLog *)log)->changes;
    for (guint i = 0; i < own->len; i++)
      g_ptr_array_add(changes, &g_array_index(own, OzWorklistChange, i));
  }
  g_ptr_array_sort(changes, compare_changes);
  const char *protocol = NULL;
  for (guint i = 0; i < changes->len; i++) {
    const OzWorklistChange *change = changes->pdata[i];
    self->latest_time = change->time;
    if (change->protocol != NULL)
      protocol = change->protocol;
    if (change->id != NULL)
      add_to_entry(self, change, reviews);
  }
  for (guint i = 0; i < reviews->len; i++)
    oz_review_conclude(reviews->pdata[i]);
  self->n_changes = changes->len;
  if (protocol == NULL || (self->protocol = oz_protocol_parse(protocol, error)) != NULL)
    return TRUE;
  oz_error_name_file(error, self->folder);
  return FALSE;
}

const char *oz_worklist_get_author(const OzWorklist *self) {
  return *oz_annotator_get_name() != '\0' ? oz_annotator_get_name() : self->unnamed_author;
}

const OzEntry *oz_worklist_get_entry(const OzWorklist *self, const char *id) {
  return g_hash_table_lookup(self->entries, id);
}

const OzReview *oz_worklist_get_review(const OzWorklist *self, const char *id, OzDigest scan_id) {
  static const OzReview none = {0};
  const OzReview *review = find_review(oz_worklist_get_entry(self, id), scan_id);
  return review != NULL ? review : &none;
}

/* The worklist */

/* `former`, which can be NULL, saves reading the logs that have not changed. */
static OzWorklist *worklist_new(GKeyFile *keys, const char *folder, const OzWorklist *former,
                                GError **error) {
  g_autoptr(OzWorklist) self = g_atomic_rc_box_new0(OzWorklist);
  self->folder = g_strdup(folder);
  self->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
  self->logs = oz_review_logs_load(folder, former != NULL ? former->logs : NULL, error);
  if (self->logs == NULL)
    return NULL;
  self->unnamed_author =
      folder != NULL ? oz_annotator_find_unnamed_author(folder) : g_intern_static_string("");
  g_hash_table_insert(self->logs, g_strdup(""), oz_review_log_new_from_worklist(keys));
  return replay_logs(self, error) && oz_cohort_settings_read(&self->settings, keys, folder, error)
             ? g_steal_pointer(&self)
             : NULL;
}

static OzWorklist *load(const char *folder, const OzWorklist *former, GError **error) {
  g_autofree char *path = g_build_filename(folder, OZ_WORKLIST_FILE, NULL);
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, error);
  return keys != NULL ? worklist_new(keys, folder, former, error) : NULL;
}

OzWorklist *oz_worklist_load(const char *folder, GError **error) {
  return load(folder, NULL, error);
}

OzWorklist *oz_worklist_prepare(const char *folder, const OzCohortSettings *settings,
                                GError **error) {
  g_autoptr(GKeyFile) empty = oz_state_file_new();
  OzWorklist *self =
      folder != NULL ? oz_worklist_load(folder, error) : worklist_new(empty, NULL, NULL, error);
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
  return has_worklist(self->folder) ? load(self->folder, self, error) : oz_worklist_ref(self);
}

OzWorklist *oz_worklist_ref(OzWorklist *self) {
  return g_atomic_rc_box_acquire(self);
}

static void worklist_clear(gpointer data) {
  OzWorklist *self = data;
  oz_cohort_settings_clear(&self->settings);
  g_hash_table_unref(self->entries);
  g_clear_pointer(&self->logs, g_hash_table_unref);
  g_clear_pointer(&self->protocol, oz_protocol_free);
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

static gboolean is_logged(const OzWorklistChange *change) {
  return change->id != NULL || change->protocol != NULL;
}

/* Whether each author has one of their own. */
static gboolean is_personal(const OzWorklistChange *change) {
  return change->sets_decision || change->comment != NULL ||
         (change->correction != 0 && g_strcmp0(change->place, OZ_RESULTS_CONSENSUS) != 0);
}

static gboolean needs_storing(GKeyFile *keys, const OzWorklistChange *change) {
  return change->settings != NULL || !oz_cohort_settings_are_stored(keys) ||
         (is_logged(change) && g_key_file_get_integer(keys, OZ_STATE_FILE_GROUP, "version", NULL) <
                                   OZ_STATE_FILE_TEAM_VERSION);
}

/* Returns the worklist's file as it then is. A review seldom changes it, and so takes no lock. */
static GKeyFile *store_settings(const OzWorklist *self, const OzWorklistChange *change,
                                GError **error) {
  g_autofree char *path = g_build_filename(self->folder, OZ_WORKLIST_FILE, NULL);
  g_autoptr(GKeyFile) unlocked = oz_state_file_load(path, error);
  if (unlocked == NULL || !needs_storing(unlocked, change))
    return g_steal_pointer(&unlocked);
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(self->folder, error);
  g_autoptr(GKeyFile) keys = lock != NULL ? oz_state_file_load(path, error) : NULL;
  if (keys == NULL)
    return NULL;
  if (change->settings != NULL || !oz_cohort_settings_are_stored(keys))
    oz_cohort_settings_write(change->settings != NULL ? change->settings : &self->settings, keys,
                             self->folder);
  /* A reader of version 1 would pass over the logs. */
  if (is_logged(change))
    g_key_file_set_integer(keys, OZ_STATE_FILE_GROUP, "version", OZ_STATE_FILE_TEAM_VERSION);
  return oz_state_file_save(keys, path, error) ? g_steal_pointer(&keys) : NULL;
}

OzWorklist *oz_worklist_change(const OzWorklist *self, const OzWorklistChange *change,
                               GError **error) {
  g_autoptr(GKeyFile) keys = store_settings(self, change, error);
  OzWorklistChange signed_change = *change;
  signed_change.author = keys != NULL && is_personal(change)
                             ? oz_annotator_claim_author(self->folder)
                             : oz_worklist_get_author(self);
  /* It follows all that its author can have seen, even where their clock is behind. */
  signed_change.time = MAX(g_get_real_time(), self->latest_time + 1);
  if (keys == NULL ||
      (is_logged(change) && !oz_review_log_append(self->folder, &signed_change, error)))
    return NULL;
  return worklist_new(keys, self->folder, self, error);
}
