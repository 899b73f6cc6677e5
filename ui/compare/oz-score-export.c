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

static void written_cb(gpointer host, gpointer data, const GError *error) {
  if (error != NULL)
    oz_feature_host_show_error(host, _("Could Not Export the Metrics"), error->message);
  else
    oz_feature_host_show_toast(host, _("Metrics exported"));
}

static void slot_free(gpointer slot) {
  oz_job_cancel(slot);
  g_free(slot);
}

static void write_cb(gpointer host, const char *path) {
  static const OzJobKind kind = {write_worker, written_cb, export_free};
  OzState *state = oz_feature_host_get_state(host);
  if (oz_state_get_comparison(state) == NULL)
    return;
  Export *export = g_new(Export, 1);
  *export = (Export){g_strdup(path), oz_metric_table_to_csv(oz_state_get_comparison(state))};
  OzJob **slot = g_new0(OzJob *, 1);
  g_object_set_data_full(host, "exporting-metrics", slot, slot_free);
  oz_job_start(slot, &kind, host, export);
}

static void chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    oz_feature_host_complete_target(host, path, ".csv", write_cb, host);
}

void oz_score_export(OzFeatureHost *host) {
  OzFileChooser *chooser = oz_feature_host_new_chooser(host, _("Export Metrics"), OZ_CHOOSE_TARGET,
                                                       _("metrics.csv"), chosen_cb, host);
  oz_file_chooser_add_filter(chooser, _("CSV tables"), "csv");
  oz_file_chooser_present(chooser);
}
