#include "ui/compare/oz-score-export.h"

#include <glib/gi18n.h>

#include "engine/base/oz-error.h"
#include "engine/metrics/oz-metric-table.h"
#include "engine/os/oz-atomic-file.h"
#include "ui/core/oz-feature-host.h"
#include "ui/core/oz-job.h"

typedef struct {
  char *path, *text;
} Export;

static void export_free(gpointer data) {
  Export *export = data;
  g_free(export->path);
  g_free(export->text);
  g_free(export);
}

static void write_worker(gpointer data, GCancellable *cancellable, GError **error) {
  const Export *export = data;
  /* Not cancellable: closing the window must not undo what the user has just saved. */
  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(export->path, NULL, error);
  if (file == NULL || !oz_atomic_file_write(file, export->text, strlen(export->text), error) ||
      !oz_atomic_file_commit(file, error))
    oz_error_name_file(error, export->path);
}

static void written_cb(gpointer window, gpointer data, const GError *error) {
  if (error != NULL)
    oz_window_show_error(window, _("Could Not Export the Metrics"), error->message);
  else
    oz_window_show_toast(window, _("Metrics exported"));
}

static void slot_free(gpointer slot) {
  oz_job_cancel(slot);
  g_free(slot);
}

static void write_cb(gpointer window, const char *path) {
  static const OzJobKind kind = {write_worker, written_cb, export_free};
  OzState *state = oz_window_get_state(window);
  if (oz_state_get_comparison(state) == NULL)
    return;
  Export *export = g_new(Export, 1);
  *export = (Export){g_strdup(path), oz_metric_table_to_csv(oz_state_get_comparison(state))};
  OzJob **slot = g_new0(OzJob *, 1);
  g_object_set_data_full(window, "exporting-metrics", slot, slot_free);
  oz_job_start(slot, &kind, window, export);
}

static void chosen_cb(gpointer window, const char *path, GtkFileChooser *chooser) {
  if (path != NULL)
    oz_window_complete_target(window, path, ".csv", write_cb, window);
}

void oz_score_export(OzWindow *window) {
  GtkFileChooser *chooser =
      oz_window_new_chooser(window, _("Export Metrics"), GTK_FILE_CHOOSER_ACTION_SAVE,
                            _("metrics.csv"), chosen_cb, window);
  oz_chooser_add_filter(chooser, _("CSV tables"), "csv");
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}
