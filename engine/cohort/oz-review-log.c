#include "engine/cohort/oz-review-log.h"

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-state-file.h"

#define SUFFIX ".ini"
#define CHANGE_PREFIX "Change "
#define CASE_PREFIX "Case "
#define MOST_CHANGES 200 /* in one file, which each of them writes anew */

static const char *const answer_keys[OZ_N_FILE_KINDS] = {"mask-answers", "truth-answers",
                                                         "scan-answers"};

static OzReviewLog *log_new(void) {
  OzReviewLog *self = g_atomic_rc_box_new0(OzReviewLog);
  self->changes = g_array_new(FALSE, FALSE, sizeof(OzWorklistChange));
  self->texts = g_string_chunk_new(1024);
  return self;
}

static void log_clear(gpointer data) {
  OzReviewLog *self = data;
  g_array_unref(self->changes);
  g_string_chunk_free(self->texts);
}

void oz_review_log_unref(OzReviewLog *self) {
  g_atomic_rc_box_release_full(self, log_clear);
}

/* Reading */

typedef struct {
  OzReviewLog *log;
  GKeyFile *keys;
  const char *group;
} Reader;

static const char *read_bytes(const Reader *reader, const char *key) {
  g_autofree char *text = oz_state_file_get_text(reader->keys, reader->group, key);
  return text != NULL ? g_string_chunk_insert(reader->log->texts, text) : NULL;
}

static const char *read_text(const Reader *reader, const char *key) {
  g_autofree char *text = oz_state_file_get_text(reader->keys, reader->group, key);
  g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
  return valid != NULL ? g_string_chunk_insert(reader->log->texts, valid) : NULL;
}

static guint64 read_number(const Reader *reader, const char *key) {
  return g_key_file_get_uint64(reader->keys, reader->group, key, NULL);
}

static void read_decision(const Reader *reader, const char *key, OzWorklistChange *change) {
  g_autofree char *word = oz_state_file_get_text(reader->keys, reader->group, key);
  change->sets_decision = word != NULL;
  for (OzReviewDecision each = 0; each < OZ_N_REVIEW_DECISIONS; each++)
    if (g_strcmp0(word, oz_review_decision_keys[each]) == 0)
      change->decision = each;
}

static gint64 read_time(const Reader *reader) {
  g_autofree char *text = g_key_file_get_string(reader->keys, reader->group, "time", NULL);
  g_autoptr(GDateTime) time = text != NULL ? g_date_time_new_from_iso8601(text, NULL) : NULL;
  return time != NULL
             ? g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time)
             : 0;
}

static void read_change(const Reader *reader) {
  const char *author = read_text(reader, "author");
  OzWorklistChange change = {
      .id = read_bytes(reader, "case"),
      .mask = read_number(reader, "mask"),
      .comment = read_text(reader, "comment"),
      .choice = read_bytes(reader, "choice"),
      .answered = {read_number(reader, "answered-stamp"), read_number(reader, "answered-content")},
      .scan_id = read_number(reader, "scan"),
      .place = read_text(reader, "place"),
      .correction = read_number(reader, "correction"),
      .base = read_number(reader, "base"),
      .slices = read_text(reader, "slices"),
      .protocol = read_text(reader, "protocol"),
      .author = author != NULL ? author : "",
      .time = read_time(reader),
  };
  read_decision(reader, "verdict", &change);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    change.answers[kind] = read_bytes(reader, answer_keys[kind]);
  g_array_append_val(reader->log->changes, change);
}

static OzReviewLog *load(const char *path, OzFileStamp stamp, GError **error) {
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, error);
  if (keys == NULL)
    return NULL;
  OzReviewLog *self = log_new();
  self->stamp = stamp;
  g_auto(GStrv) groups = g_key_file_get_groups(keys, NULL);
  for (char **group = groups; *group != NULL; group++)
    if (g_str_has_prefix(*group, CHANGE_PREFIX))
      read_change(&(Reader){self, keys, *group});
  return self;
}

GHashTable *oz_review_logs_load(const char *folder, GHashTable *known, GError **error) {
  g_autoptr(GHashTable) logs =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)oz_review_log_unref);
  g_autofree char *reviews =
      folder != NULL ? g_build_filename(folder, OZ_RESULTS_REVIEWS, NULL) : NULL;
  if (reviews == NULL || !g_file_test(reviews, G_FILE_TEST_IS_DIR))
    return g_steal_pointer(&logs);
  g_autoptr(GDir) listing = g_dir_open(reviews, 0, error);
  if (listing == NULL)
    return NULL;
  for (const char *name; (name = g_dir_read_name(listing)) != NULL;) {
    if (name[0] == '.' || !g_str_has_suffix(name, SUFFIX))
      continue;
    g_autofree char *path = g_build_filename(reviews, name, NULL);
    /* A log only grows, so its stamp changes however coarse the file system's clock is. */
    const OzFileStamp stamp = oz_file_stamp_take(path);
    OzReviewLog *log = known != NULL ? g_hash_table_lookup(known, name) : NULL;
    log = log != NULL && oz_file_stamp_equal(log->stamp, stamp) ? g_atomic_rc_box_acquire(log)
                                                                : load(path, stamp, error);
    if (log == NULL)
      return NULL;
    g_hash_table_insert(logs, g_strdup(name), log);
  }
  return g_steal_pointer(&logs);
}

/* Version 1 */

static void read_old_answers(const Reader *reader, const char *id) {
  static const char *const stamps[OZ_N_FILE_KINDS] = {"mask-stamp", "truth-stamp", "scan-stamp"};
  static const char *const contents[OZ_N_FILE_KINDS] = {"mask-content", "truth-content",
                                                        "scan-content"};
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    OzWorklistChange change = {.id = id, .author = ""};
    if ((change.answers[kind] = read_bytes(reader, answer_keys[kind])) == NULL)
      continue;
    change.answered =
        (OzFileChecksum){read_number(reader, stamps[kind]), read_number(reader, contents[kind])};
    g_array_append_val(reader->log->changes, change);
  }
  g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
  oz_state_file_get_texts(reader->keys, reader->group, "choices", choices);
  for (guint i = choices->len; i-- > 0;) {
    const OzWorklistChange change = {
        .id = id,
        .choice = g_string_chunk_insert(reader->log->texts, choices->pdata[i]),
        .author = ""};
    g_array_append_val(reader->log->changes, change);
  }
}

static void read_old_reviews(const Reader *reader, const char *id) {
  g_auto(GStrv) names = g_key_file_get_keys(reader->keys, reader->group, NULL, NULL);
  for (char **name = names; *name != NULL; name++) {
    const char *dash = strchr(*name, '-');
    OzWorklistChange change = {.id = id, .author = ""};
    if (dash == NULL ||
        !g_ascii_string_to_unsigned(dash + 1, 16, 1, G_MAXUINT64, &change.scan_id, NULL))
      continue;
    if (g_str_has_prefix(*name, "verdict-")) {
      g_autofree char *mask_key = g_strconcat("mask", dash, NULL);
      read_decision(reader, *name, &change);
      change.mask = read_number(reader, mask_key);
    } else if (g_str_has_prefix(*name, "comment-")) {
      change.comment = read_text(reader, *name);
    } else {
      continue;
    }
    g_array_append_val(reader->log->changes, change);
  }
}

OzReviewLog *oz_review_log_new_from_worklist(GKeyFile *keys) {
  OzReviewLog *self = log_new();
  g_auto(GStrv) groups = g_key_file_get_groups(keys, NULL);
  for (char **group = groups; *group != NULL; group++) {
    g_autofree char *unescaped = g_str_has_prefix(*group, CASE_PREFIX)
                                     ? g_uri_unescape_string(*group + strlen(CASE_PREFIX), NULL)
                                     : NULL;
    if (unescaped == NULL)
      continue;
    const char *id = g_string_chunk_insert(self->texts, unescaped);
    read_old_answers(&(Reader){self, keys, *group}, id);
    read_old_reviews(&(Reader){self, keys, *group}, id);
  }
  return self;
}

/* Writing */

static void write_number(GKeyFile *keys, const char *group, const char *key, guint64 number) {
  if (number != 0)
    g_key_file_set_uint64(keys, group, key, number);
}

static void write_change(GKeyFile *keys, const char *group, const OzWorklistChange *change) {
  g_autofree char *time = oz_review_format_time(change->time);
  oz_state_file_set_text(keys, group, "time", time);
  oz_state_file_set_text(keys, group, "author", change->author);
  oz_state_file_set_text(keys, group, "case", change->id);
  write_number(keys, group, "scan", change->scan_id);
  if (change->sets_decision)
    oz_state_file_set_text(keys, group, "verdict", oz_review_decision_keys[change->decision]);
  write_number(keys, group, "mask", change->mask);
  oz_state_file_set_text(keys, group, "place", change->place);
  write_number(keys, group, "correction", change->correction);
  write_number(keys, group, "base", change->base);
  oz_state_file_set_text(keys, group, "comment", change->comment);
  oz_state_file_set_text(keys, group, "slices", change->slices);
  oz_state_file_set_text(keys, group, "choice", change->choice);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    oz_state_file_set_text(keys, group, answer_keys[kind], change->answers[kind]);
  write_number(keys, group, "answered-stamp", change->answered.stamp);
  write_number(keys, group, "answered-content", change->answered.content);
  oz_state_file_set_text(keys, group, "protocol", change->protocol);
}

gboolean oz_review_log_append(const char *folder, const OzWorklistChange *change, GError **error) {
  static GMutex writing;
  static char name[64];
  static guint n_changes;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writing);
  if (n_changes % MOST_CHANGES == 0) {
    g_autofree char *random = g_uuid_string_random();
    g_snprintf(name, sizeof name, "%s" SUFFIX, random);
  }
  g_autofree char *group = g_strdup_printf(CHANGE_PREFIX "%u", ++n_changes);
  g_autofree char *path = g_build_filename(folder, OZ_RESULTS_REVIEWS, name, NULL);
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, error);
  if (keys == NULL)
    return FALSE;
  g_key_file_set_integer(keys, OZ_STATE_FILE_GROUP, "version", OZ_STATE_FILE_TEAM_VERSION);
  write_change(keys, group, change);
  return oz_state_file_save(keys, path, error);
}
