/* One case of a cohort, and its files. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-cohort-private.h"

static void file_free(gpointer data) {
  OzCohortCaseFile *file = data;
  g_free(file->path);
  g_free(file->name);
  g_clear_pointer(&file->slices, g_ptr_array_unref);
  g_free(file);
}

OzCohortCase *oz_cohort_case_new(const OzCohort *cohort, const char *id) {
  OzCohortCase *self = g_new0(OzCohortCase, 1);
  self->id = g_strdup(id);
  self->patients = g_ptr_array_new();
  self->annotators = g_ptr_array_new_with_free_func((GDestroyNotify)oz_cohort_case_free);
  self->numbering_starts = cohort->numbering_starts;
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    self->files[kind] = g_ptr_array_new_with_free_func(file_free);
  return self;
}

void oz_cohort_case_free(OzCohortCase *self) {
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    g_ptr_array_unref(self->files[kind]);
  g_free(self->id);
  g_free(self->original_id);
  g_ptr_array_unref(self->patients);
  g_ptr_array_unref(self->annotators);
  g_free(self->annotator);
  g_free(self);
}

OzCohortCase *oz_cohort_case_ensure_annotator(OzCohortCase *self, const OzCohort *cohort,
                                              const char *annotator) {
  for (guint i = 0; i < self->annotators->len; i++)
    if (g_str_equal(((OzCohortCase *)self->annotators->pdata[i])->annotator, annotator))
      return self->annotators->pdata[i];
  OzCohortCase *own = oz_cohort_case_new(cohort, self->id);
  own->annotator = g_strdup(annotator);
  g_ptr_array_unref(own->patients);
  own->patients = g_ptr_array_ref(self->patients);
  g_ptr_array_add(self->annotators, own);
  return own;
}

static const OzCohortCaseFile *file_at(const OzCohortCase *self, OzFileKind kind, guint i) {
  return self->files[kind]->pdata[i];
}

void oz_cohort_case_add_file(OzCohortCase *self, OzFileKind kind, OzCohortCaseFile file) {
  for (guint i = 0; i < self->files[kind]->len; i++)
    if (g_str_equal(file_at(self, kind, i)->path, file.path))
      return;
  file.path = g_strdup(file.path);
  file.name = g_strdup(file.name);
  if (file.slices != NULL)
    g_ptr_array_ref(file.slices);
  g_ptr_array_add(self->files[kind], g_memdup2(&file, sizeof file));
}

static gboolean are_rivals(const OzCohortCaseFile *a, const OzCohortCaseFile *b) {
  return a != b &&
         (a->frame == b->frame || a->frame == OZ_EVERY_FRAME || b->frame == OZ_EVERY_FRAME);
}

char *oz_cohort_case_name_choice(const OzCohortCase *self, const OzCohortCaseFile *file) {
  const OzPatient *patient = oz_patients_find_named(self->patients, file->name);
  if (patient == NULL)
    return g_strdup(file->name);
  g_autofree char *both = g_strconcat(patient->key, file->name, NULL);
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
}

void oz_cohort_case_choose_file(OzCohortCase *self, OzFileKind kind, const char *name) {
  GPtrArray *files = self->files[kind];
  for (guint i = 0; i < files->len; i++) {
    OzCohortCaseFile *chosen = files->pdata[i];
    g_autofree char *stored = oz_cohort_case_name_choice(self, chosen);
    if (!g_str_equal(chosen->name, name) && !g_str_equal(stored, name))
      continue;
    chosen->is_doubtful = FALSE;
    for (guint other = files->len; other-- > 0;)
      if (are_rivals(chosen, files->pdata[other]))
        g_ptr_array_remove_index(files, other);
    return;
  }
}

const char *oz_cohort_case_get_path(const OzCohortCase *self, OzFileKind kind) {
  return self->files[kind]->len > 0 ? file_at(self, kind, 0)->path : NULL;
}

char *oz_cohort_case_describe(const OzCohortCase *self, OzFileKind kind, int first_frame) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < self->files[kind]->len; i++) {
    const OzCohortCaseFile *file = file_at(self, kind, i);
    g_string_append(text, i > 0 ? ", " : "");
    if (file->frame == OZ_EVERY_FRAME)
      g_string_append(text, file->name);
    else
      /* Translators: a file, and the frame of a cine that it belongs to. */
      g_string_append_printf(text, _("%s (frame %d)"), file->name, file->frame + first_frame);
  }
  return g_string_free(text, FALSE);
}

gboolean oz_cohort_case_check(const OzCohortCase *self, OzFileKind kind, GError **error) {
  for (guint i = 0; i < self->files[kind]->len; i++) {
    const OzCohortCaseFile *file = file_at(self, kind, i);
    for (guint other = 0; other < self->files[kind]->len; other++) {
      if (!are_rivals(file, file_at(self, kind, other)))
        continue;
      g_autofree char *names = oz_cohort_case_describe(self, kind, 1);
      return oz_fail(error, OZ_ERROR_AMBIGUOUS,
                     kind == OZ_FILE_SCAN    ? _("Several files could be its scan: %s")
                     : kind == OZ_FILE_TRUTH ? _("Several files could be its truth: %s")
                                             : _("Several files could be its mask: %s"),
                     names);
    }
    if (file->is_doubtful)
      return oz_fail(error, OZ_ERROR_AMBIGUOUS, _("“%s” could as well belong to another scan"),
                     file->name);
  }
  return TRUE;
}
