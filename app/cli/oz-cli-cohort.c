#include "app/cli/oz-cli-cohort.h"

#include "app/cli/oz-cli-output.h"

gboolean oz_cli_cohort_open(OzCliCohort *self, const char *folder, GCancellable *cancellable,
                            GError **error) {
  self->worklist = oz_worklist_open(folder, error);
  if (self->worklist != NULL)
    self->cohort = oz_worklist_find_cohort(self->worklist, cancellable, error);
  if (self->cohort == NULL)
    return FALSE;
  g_autoptr(GPtrArray) strays =
      g_ptr_array_copy(self->cohort->strays, (GCopyFunc)(GCallback)g_strdup, NULL);
  oz_patients_hide_in_messages(self->cohort->patients, strays);
  oz_cli_warn(NULL, strays);
  return TRUE;
}

void oz_cli_cohort_clear(OzCliCohort *self) {
  g_clear_pointer(&self->cohort, oz_cohort_unref);
  g_clear_pointer(&self->worklist, oz_worklist_unref);
}

void oz_cli_cohort_progress_cb(double fraction, gpointer task) {
  oz_cli_progress(task, fraction);
}
