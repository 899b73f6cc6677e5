/* Writing the scan or its masks for other programs. Unlike saving, it leaves the case as it is. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#include "engine/io/oz-export.h"
#include "ui/core/oz-state-report.h"

typedef struct {
  OzExportRequest what;
  char *path;
  int frame;
  OzImage *image;
  GPtrArray *snapshots; /* the current mask's first */
  GPtrArray *sources;   /* the paths that the case has open */
  GPtrArray *warnings;
  OzReport *report; /* or NULL */
  char *seg_path;   /* of the SEG that was written beside a structured report */
} Exporting;

static void exporting_free(gpointer data) {
  Exporting *exporting = data;
  g_free(exporting->path);
  oz_image_unref(exporting->image);
  g_ptr_array_unref(exporting->snapshots);
  g_ptr_array_unref(exporting->sources);
  g_ptr_array_unref(exporting->warnings);
  g_clear_pointer(&exporting->report, oz_report_free);
  g_free(exporting->seg_path);
  g_free(exporting);
}

static gboolean export_masks(const Exporting *exporting, const OzExport *export, GError **error) {
  g_autofree OzMask **masks = g_new(OzMask *, exporting->snapshots->len);
  for (guint i = 0; i < exporting->snapshots->len; i++) {
    masks[i] = oz_snapshot_get_on_image(exporting->snapshots->pdata[i], error);
    if (masks[i] == NULL)
      return FALSE;
  }
  g_autofree char *answers = oz_answers_add_number(NULL, "frame", exporting->frame);
  OzExport of_masks = *export;
  of_masks.image = exporting->image;
  of_masks.is_on_image = TRUE;
  of_masks.label = exporting->what.structure;
  of_masks.answers = answers;
  return oz_export_masks(&of_masks, masks, exporting->snapshots->len, error);
}

static gboolean export_report(Exporting *exporting, const OzExport *export, GError **error) {
  if (!oz_export_check(export, error))
    return FALSE;
  if (exporting->what.object == OZ_RESULT_PDF)
    return oz_report_dicom_save_pdf(exporting->report, export->path, export->warnings,
                                    export->cancellable, error);
  return oz_report_dicom_save_sr_and_seg(exporting->report, export->path, &exporting->seg_path,
                                         export->warnings, export->cancellable, error);
}

static void export_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Exporting *exporting = data;
  const OzExport export = {
      .path = exporting->path,
      .format = exporting->what.object == OZ_RESULT_RTSTRUCT ? &oz_export_rtstruct : NULL,
      .inputs = (const char *const *)exporting->sources->pdata,
      .n_inputs = exporting->sources->len,
      .input_message =
          _("This file is open as the scan, a mask or the ground truth. Choose another name."),
      .warnings = exporting->warnings,
      .cancellable = cancellable,
  };
  if (exporting->what.is_scan)
    oz_export_image(&export, exporting->image, error);
  else if (exporting->report != NULL)
    export_report(exporting, &export, error);
  else
    export_masks(exporting, &export, error);
}

static void exported_cb(gpointer host, gpointer data, const GError *error) {
  Exporting *exporting = data;
  g_autofree char *name = g_filename_display_basename(exporting->path);
  g_autofree char *seg =
      exporting->seg_path != NULL ? g_filename_display_basename(exporting->seg_path) : NULL;
  g_autofree char *done = seg != NULL ? g_strdup_printf(_("Exported “%s” and “%s”"), name, seg)
                                      : g_strdup_printf(_("Exported “%s”"), name);
  /* A window that was waiting to close stays, so that the user can read why. */
  if (error != NULL || exporting->warnings->len > 0)
    oz_unsaved_drop_pending(host);
  if (error != NULL) {
    oz_feature_host_show_error(host, _("Could Not Export"), error->message);
  } else if (exporting->warnings->len > 0) {
    g_ptr_array_add(exporting->warnings, NULL);
    g_autofree char *text = g_strjoinv("\n", (char **)exporting->warnings->pdata);
    oz_feature_host_show_error(host, _("Exported With Limits"), text);
  } else {
    oz_feature_host_show_toast(host, done);
  }
  oz_feature_host_update(host);
  oz_unsaved_resume_pending(host);
}

void oz_export_start(OzFeatureHost *host, const OzExportRequest *what, const char *path) {
  static const OzJobKind kind = {export_worker, exported_cb, exporting_free};
  const OzCase *open_case = oz_feature_host_get_case(host);
  Exporting *exporting = g_new(Exporting, 1);
  *exporting = (Exporting){
      .what = *what,
      .path = g_strdup(path),
      .frame = oz_state_get_frame(oz_feature_host_get_state(host)),
      .image = oz_image_ref(open_case->image),
      .snapshots = g_ptr_array_new_with_free_func(g_object_unref),
      .sources = g_ptr_array_new_with_free_func(g_free),
      .warnings = g_ptr_array_new_with_free_func(g_free),
  };
  if (what->object == OZ_RESULT_SR || what->object == OZ_RESULT_PDF)
    exporting->report = oz_state_make_report(oz_feature_host_get_state(host), TRUE);
  if (open_case->path != NULL)
    g_ptr_array_add(exporting->sources, g_strdup(open_case->path));
  const OzFormat *format = oz_format_for_name(path, OZ_SUFFIX_WRITTEN);
  const gboolean takes_all = what->all_masks && format != NULL && format->holds_layers;
  for (guint i = 0; i < open_case->layers->len; i++) {
    OzMaskLayer *layer = open_case->layers->pdata[i];
    const gboolean is_current = layer == oz_feature_host_get_layer(host, OZ_ROLE_MASK);
    if (layer->path != NULL)
      g_ptr_array_add(exporting->sources, g_strdup(layer->path));
    if (!what->is_scan && (is_current || (takes_all && layer->role == OZ_ROLE_MASK)))
      g_ptr_array_insert(exporting->snapshots, is_current ? 0 : -1, oz_mask_layer_snapshot(layer));
  }
  oz_feature_host_start_file_job(host, &oz_feature_host_get_jobs(host)->exporting, _("Exporting…"),
                                 &kind, host, exporting);
}
