/* Keeping a case's scores in the folder of results. */
#include "engine/cohort/oz-result.h"

#include <glib/gi18n-lib.h>

#include "engine/cohort/oz-state-file.h"
#include "engine/cohort/oz-worklist.h"

#define CASE "Case"

static const char *const file_groups[OZ_N_FILE_KINDS] = {"Mask", "Truth", "Scan"};
static const char *const cut_off_keys[OZ_N_ROLES] = {"cut-off", "truth-cut-off"};

static char *path_for(const char *folder, const char *id) {
  g_autofree char *name = g_strconcat(id, ".scores", NULL);
  return g_build_filename(folder, OZ_RESULTS_RECORDS, name, NULL);
}

gboolean oz_result_is_stored(const char *folder, const char *id) {
  g_autofree char *path = path_for(folder, id);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void write_estimate(GKeyFile *keys, const char *group, double expected_dice, OzFlag flags) {
  g_autofree char *words = oz_flags_join_keys(flags);
  if (!isnan(expected_dice))
    g_key_file_set_double(keys, group, "expected-dice", expected_dice);
  if (flags != 0)
    g_key_file_set_string(keys, group, "flags", words);
}

static void read_estimate(GKeyFile *keys, const char *group, double *expected_dice, OzFlag *flags) {
  g_autofree char *words = g_key_file_get_string(keys, group, "flags", NULL);
  *expected_dice = g_key_file_has_key(keys, group, "expected-dice", NULL)
                       ? g_key_file_get_double(keys, group, "expected-dice", NULL)
                       : NAN;
  *flags = oz_flags_parse_keys(words);
}

static void write_row(GKeyFile *keys, const char *group, const OzResultRow *row) {
  g_key_file_set_string(keys, group, "kind", oz_row_kind_keys[row->kind]);
  oz_state_file_set_text(keys, group, "key", row->key);
  oz_state_file_set_text(keys, group, "name", row->name);
  g_key_file_set_integer(keys, group, "color", (int)row->color);
  g_key_file_set_integer(keys, group, "label", row->label);
  g_key_file_set_integer(keys, group, "mask-label", row->mask_label);
  g_key_file_set_integer(keys, group, "frame", row->frame);
  g_key_file_set_double_list(keys, group, "figures", (double *)row->figures, OZ_N_FIGURES);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_key_file_set_boolean(keys, group, cut_off_keys[role], row->is_cut_off[role]);
  write_estimate(keys, group, row->expected_dice, row->flags);
  if (row->flags != 0)
    g_key_file_set_string(keys, group, "flag-reason", oz_flag_reason_get_key(row->reason));
}

gboolean oz_result_save(const OzResult *self, const char *folder, GError **error) {
  g_autoptr(GKeyFile) keys = oz_state_file_new();
  g_key_file_set_string(keys, CASE, "status", oz_status_keys[self->status]);
  oz_state_file_set_text(keys, CASE, "problem", self->problem);
  oz_state_file_set_texts(keys, CASE, "warnings", self->warnings);
  g_key_file_set_double_list(keys, CASE, "figures", (double *)self->figures, OZ_N_FIGURES);
  g_key_file_set_integer(keys, CASE, "misses", self->misses);
  write_estimate(keys, CASE, self->expected_dice, self->flags);
  g_key_file_set_boolean(keys, CASE, "has-correction", self->has_correction);
  if (!isnan(self->corrected_dice))
    g_key_file_set_double(keys, CASE, "corrected-dice", self->corrected_dice);
  if (!isnan(self->agreement))
    g_key_file_set_double(keys, CASE, "agreement", self->agreement);
  g_key_file_set_uint64(keys, CASE, "subject", self->scan_id);
  g_key_file_set_uint64(keys, CASE, "settings", self->settings);
  g_key_file_set_uint64(keys, CASE, "inputs", self->inputs);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    g_key_file_set_uint64(keys, file_groups[kind], "stamp", self->files[kind].stamp);
    g_key_file_set_uint64(keys, file_groups[kind], "content", self->files[kind].content);
  }
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_autofree char *caveats = oz_caveats_join_keys(self->caveats[role]);
    g_key_file_set_string(keys, file_groups[role], "caveats", caveats);
  }
  g_key_file_set_integer(keys, CASE, "rows", (int)self->rows->len);
  for (guint i = 0; i < self->rows->len; i++) {
    g_autofree char *group = g_strdup_printf("Row %u", i);
    write_row(keys, group, &g_array_index(self->rows, OzResultRow, i));
  }
  g_autofree char *path = path_for(folder, self->id);
  return oz_state_file_save(keys, path, error);
}

/* Its place among `words`, or -1. */
static int read_word(GKeyFile *keys, const char *group, const char *key, const char *const *words,
                     int n_words) {
  g_autofree char *word = g_key_file_get_string(keys, group, key, NULL);
  while (--n_words >= 0 && g_strcmp0(word, words[n_words]) != 0)
    continue;
  return n_words;
}

static gboolean read_figures(GKeyFile *keys, const char *group, double *figures) {
  gsize count = 0;
  g_autofree double *stored = g_key_file_get_double_list(keys, group, "figures", &count, NULL);
  if (count == OZ_N_FIGURES)
    memcpy(figures, stored, count * sizeof *figures);
  return count == OZ_N_FIGURES;
}

static gboolean read_row(GKeyFile *keys, int index, GArray *rows) {
  g_autofree char *group = g_strdup_printf("Row %d", index);
  const int kind = read_word(keys, group, "kind", oz_row_kind_keys, OZ_N_ROW_KINDS);
  OzResultRow row = {.kind = MAX(kind, 0),
                     .key = oz_state_file_get_text(keys, group, "key"),
                     .name = oz_state_file_get_text(keys, group, "name"),
                     .color = g_key_file_get_integer(keys, group, "color", NULL),
                     .label = g_key_file_get_integer(keys, group, "label", NULL),
                     .mask_label = g_key_file_get_integer(keys, group, "mask-label", NULL),
                     .frame = g_key_file_get_integer(keys, group, "frame", NULL)};
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    row.is_cut_off[role] = g_key_file_get_boolean(keys, group, cut_off_keys[role], NULL);
  read_estimate(keys, group, &row.expected_dice, &row.flags);
  g_autofree char *reason = g_key_file_get_string(keys, group, "flag-reason", NULL);
  row.reason = oz_flag_reason_parse_key(reason);
  const gboolean is_whole = read_figures(keys, group, row.figures) && kind >= 0 &&
                            row.key != NULL && row.name != NULL &&
                            g_utf8_validate(row.name, -1, NULL);
  g_array_append_val(rows, row);
  return is_whole;
}

static void read_caveats(GKeyFile *keys, OzResult *self) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_autofree char *text = g_key_file_get_string(keys, file_groups[role], "caveats", NULL);
    /* Scores that do not say what is cut off are kept until the next run, which renews them. */
    if (text == NULL)
      self->inputs = 0;
    else
      self->caveats[role] = oz_caveats_parse_keys(text);
  }
}

static gboolean read_result(GKeyFile *keys, OzResult *self) {
  const int status = read_word(keys, CASE, "status", oz_status_keys, OZ_N_STATUSES);
  self->status = MAX(status, 0);
  self->problem = oz_state_file_get_text(keys, CASE, "problem");
  oz_state_file_get_texts(keys, CASE, "warnings", self->warnings);
  self->misses = g_key_file_get_integer(keys, CASE, "misses", NULL);
  self->has_correction = g_key_file_get_boolean(keys, CASE, "has-correction", NULL);
  self->scan_id = g_key_file_get_uint64(keys, CASE, "subject", NULL);
  self->settings = g_key_file_get_uint64(keys, CASE, "settings", NULL);
  self->inputs = g_key_file_get_uint64(keys, CASE, "inputs", NULL);
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    self->files[kind] =
        (OzFileChecksum){g_key_file_get_uint64(keys, file_groups[kind], "stamp", NULL),
                         g_key_file_get_uint64(keys, file_groups[kind], "content", NULL)};
  read_caveats(keys, self);
  if (g_key_file_has_key(keys, CASE, "corrected-dice", NULL))
    self->corrected_dice = g_key_file_get_double(keys, CASE, "corrected-dice", NULL);
  if (g_key_file_has_key(keys, CASE, "agreement", NULL))
    self->agreement = g_key_file_get_double(keys, CASE, "agreement", NULL);
  read_estimate(keys, CASE, &self->expected_dice, &self->flags);
  for (int i = 0, count = g_key_file_get_integer(keys, CASE, "rows", NULL); i < count; i++)
    if (!read_row(keys, i, self->rows))
      return FALSE;
  return status >= 0 && (status != OZ_STATUS_FAILED || self->problem != NULL) &&
         read_figures(keys, CASE, self->figures);
}

OzResult *oz_result_load(const char *folder, const char *id) {
  g_autofree char *path = path_for(folder, id);
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, NULL);
  OzResult *self = oz_result_new(id);
  if (keys == NULL || !read_result(keys, self))
    oz_result_set_problem(self, _("Its scores are missing or damaged; evaluate it again"));
  return self;
}
