/* Choosing what to export, and then under which name. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#include "engine/cohort/oz-correction.h"
#include "engine/dicom/oz-object.h"
#include "engine/io/oz-export.h"

/* One entry of the list of formats. */
typedef struct {
  const OzFormat *format;
  const OzExportEntry *text;
  gboolean is_scan;
  OzDicomResults object;
} Kind;

/* How a report is named as DICOM. It is no format for masks, and so has no row in their table. */
static const OzFormat report_format = {.kind = OZ_FORMAT_DICOM,
                                       .suffixes = {{".dcm", OZ_SUFFIX_FOR_MASK, NULL}},
                                       .check_image = oz_object_check_source};
static const OzExportEntry sr_entry = {
    N_("Report as DICOM SR"),
    N_("A structured report of volumes and measurements. The SEG that it refers to is written "
       "beside it, and both name the patient.")};
static const OzExportEntry pdf_entry = {
    N_("Report as DICOM PDF"), N_("The report as a document for a PACS. It names the patient.")};

/* These follow the SEG. */
static const Kind dicom_kinds[] = {
    {&oz_export_rtstruct, &oz_export_rtstruct.mask_export, .object = OZ_RESULT_RTSTRUCT},
    {&report_format, &sr_entry, .object = OZ_RESULT_SR},
    {&report_format, &pdf_entry, .object = OZ_RESULT_PDF},
};

/* What can be made of a mask, and then what can be made of the scan. */
static GArray *list_kinds(void) {
  GArray *kinds = g_array_new(FALSE, FALSE, sizeof(Kind));
  size_t n_formats;
  const OzFormat *formats = oz_formats_get(&n_formats);
  for (gboolean is_scan = FALSE; is_scan <= TRUE; is_scan++) {
    for (const OzFormat *format = formats; format < formats + n_formats; format++) {
      const Kind kind = {format, is_scan ? &format->image_export : &format->mask_export, is_scan,
                         0};
      if (kind.text->title != NULL)
        g_array_append_val(kinds, kind);
      if (!is_scan && format->kind == OZ_FORMAT_DICOM)
        g_array_append_vals(kinds, dicom_kinds, G_N_ELEMENTS(dicom_kinds));
    }
  }
  return kinds;
}

static OzSuffixUse get_use(const Kind *kind) {
  return kind->is_scan ? OZ_SUFFIX_FOR_IMAGE : OZ_SUFFIX_FOR_MASK;
}

/* What follows the case's name in the name that is suggested. */
static const char *get_name_ending(const Kind *kind) {
  if (kind->is_scan)
    return "_scan";
  if (kind->object == OZ_RESULT_RTSTRUCT)
    return "_rtstruct";
  if (kind->format == &report_format)
    return kind->object == OZ_RESULT_SR ? "_measurements" : "_report";
  if (kind->format->kind == OZ_FORMAT_SURFACE)
    return "_surfaces";
  return kind->format->kind == OZ_FORMAT_LABEL_TABLE ? "_labels" : "_mask";
}

/* Kept by the window, so that the dialog opens as it was left. The widgets last while it is open.
 */
typedef struct {
  OzFeatureHost *host;
  GArray *kinds;
  const Kind *kind;
  OzExportRequest what;
  char *completed_path; /* while the user is asked about replacing it */

  OzAlert *dialog;
  AdwComboRow *format_row;
  GtkWidget *all_row, *only_row;
  GtkSwitch *all_switch, *only_switch;
  GtkLabel *description;
} Choosing;

static void choosing_free(gpointer data) {
  g_array_unref(((Choosing *)data)->kinds);
  g_free(((Choosing *)data)->completed_path);
  g_free(data);
}

/* The name */

static void replace_cb(Choosing *choosing) {
  if (choosing->what.is_scan || choosing->kind->format == &report_format ||
      oz_feature_host_get_layer(choosing->host, OZ_ROLE_MASK) != NULL)
    oz_export_start(choosing->host, &choosing->what, choosing->completed_path);
}

/* The file chooser has asked only about the name as it was typed. */
static void chosen_cb(gpointer data, const char *typed, OzFileChooser *chooser) {
  Choosing *choosing = data;
  if (typed == NULL)
    return;
  const OzFormat *format = choosing->kind->format;
  const char *suffix = oz_format_get_suffix(format, get_use(choosing->kind));
  /* The suffix of another label table chooses that one. */
  const gboolean is_whole =
      oz_format_for_name(typed, OZ_SUFFIX_WRITTEN) == format ||
      (format->kind != OZ_FORMAT_VOLUME && oz_format_kind_for_output(typed) == format->kind);
  /* Typing over the name that GTK's chooser selects leaves only ".gz" behind. */
  const int kept = (int)(strlen(typed) - (g_str_has_suffix(typed, ".gz") ? strlen(".gz") : 0));
  g_free(choosing->completed_path);
  choosing->completed_path =
      is_whole ? g_strdup(typed) : g_strdup_printf("%.*s%s", kept, typed, suffix);
  if (is_whole || !g_file_test(choosing->completed_path, G_FILE_TEST_EXISTS)) {
    replace_cb(choosing);
    return;
  }
  g_autofree char *name = g_filename_display_name(choosing->completed_path);
  g_autofree char *body = g_strdup_printf(_("“%s” already exists."), name);
  OzAlert *question = oz_feature_host_new_question(choosing->host, _("Replace the File?"), body);
  oz_alert_add_response(question, "replace", _("_Replace"));
  oz_alert_mark_destructive(question, "replace");
  g_signal_connect_swapped(question, "response::replace", G_CALLBACK(replace_cb), choosing);
  oz_alert_present(question);
}

static char *suggest_path(const OzCase *open_case, const Kind *kind) {
  g_autofree char *for_mask = kind->is_scan ? oz_case_suggest_mask_path(open_case)
                                            : oz_correction_suggest_mask_path(open_case);
  return g_strdup_printf("%.*s%s%s", (int)(g_strrstr(for_mask, "_mask") - for_mask), for_mask,
                         get_name_ending(kind), oz_format_get_suffix(kind->format, get_use(kind)));
}

static void export_cb(Choosing *choosing) {
  OzFeatureHost *host = choosing->host;
  const gboolean only =
      gtk_widget_get_visible(choosing->only_row) && gtk_switch_get_active(choosing->only_switch);
  choosing->what = (OzExportRequest){
      .is_scan = choosing->kind->is_scan,
      .object = choosing->kind->object,
      .all_masks = gtk_switch_get_active(choosing->all_switch),
      .structure = only ? oz_state_get_selected(oz_feature_host_get_state(host), OZ_ROLE_MASK) : 0,
  };
  g_autofree char *suggestion = suggest_path(oz_feature_host_get_case(host), choosing->kind);
  OzFileChooser *chooser = oz_feature_host_new_chooser(host, _("Export"), OZ_CHOOSE_TARGET,
                                                       suggestion, chosen_cb, choosing);
  g_autofree char *suffixes =
      oz_format_list_suffixes(choosing->kind->format, get_use(choosing->kind));
  oz_file_chooser_add_filter(chooser, _(choosing->kind->text->title), suffixes);
  oz_file_chooser_present(chooser);
}

/* The format */

static guint count_masks(const OzCase *open_case) {
  guint count = 0;
  for (guint i = 0; i < open_case->layers->len; i++)
    count += ((const OzMaskLayer *)open_case->layers->pdata[i])->role == OZ_ROLE_MASK;
  return count;
}

/* What the user should know, or why this kind is not possible now. */
static char *describe(const Choosing *choosing, const OzFormat *format, gboolean *is_possible) {
  const OzCase *open_case = oz_feature_host_get_case(choosing->host);
  g_autoptr(GError) error = NULL;
  *is_possible = FALSE;
  const gboolean needs_mask = format == &report_format ? open_case->findings->measurements->len == 0
                                                       : !choosing->kind->is_scan;
  if (needs_mask && count_masks(open_case) == 0)
    return g_strdup(_("There is no mask yet."));
  if (format->check_image != NULL && !format->check_image(open_case->image, &error))
    return g_strdup(error->message);
  *is_possible = TRUE;
  GString *text = g_string_new(_(choosing->kind->text->description));
  if (!choosing->kind->is_scan && count_masks(open_case) > 1 && !format->holds_layers)
    g_string_append_printf(text, "\n%s", _("It holds only the mask on view."));
  if (open_case->image->n_frames > 1 && !choosing->kind->is_scan && format->holds_one_frame)
    g_string_append_printf(g_string_append_c(text, '\n'),
                           _("It holds only frame %d, which is on view."),
                           oz_state_get_frame(oz_feature_host_get_state(choosing->host)) + 1);
  return g_string_free(text, FALSE);
}

static void format_changed_cb(Choosing *choosing) {
  OzFeatureHost *host = choosing->host;
  choosing->kind =
      &g_array_index(choosing->kinds, Kind, adw_combo_row_get_selected(choosing->format_row));
  const OzFormat *format = choosing->kind->format;
  gboolean is_possible;
  g_autofree char *description = describe(choosing, format, &is_possible);
  gtk_label_set_label(choosing->description, description);
  oz_alert_set_response_enabled(choosing->dialog, "export", is_possible);
  gtk_widget_set_visible(choosing->all_row, is_possible && format->holds_layers &&
                                                count_masks(oz_feature_host_get_case(host)) > 1);
  gtk_widget_set_visible(choosing->only_row,
                         format->kind == OZ_FORMAT_SURFACE &&
                             oz_state_get_selected(oz_feature_host_get_state(host), OZ_ROLE_MASK) !=
                                 0);
}

static GtkWidget *build_content(Choosing *choosing, GtkBuilder *builder) {
  choosing->format_row = ADW_COMBO_ROW(gtk_builder_get_object(builder, "format_row"));
  choosing->all_row = GTK_WIDGET(gtk_builder_get_object(builder, "all_row"));
  choosing->only_row = GTK_WIDGET(gtk_builder_get_object(builder, "only_row"));
  choosing->all_switch = GTK_SWITCH(gtk_builder_get_object(builder, "all_switch"));
  choosing->only_switch = GTK_SWITCH(gtk_builder_get_object(builder, "only_switch"));
  choosing->description = GTK_LABEL(gtk_builder_get_object(builder, "description"));
  GtkStringList *titles = GTK_STRING_LIST(gtk_builder_get_object(builder, "titles"));
  for (guint i = 0; i < choosing->kinds->len; i++)
    gtk_string_list_append(titles, _(g_array_index(choosing->kinds, Kind, i).text->title));
  return GTK_WIDGET(gtk_builder_get_object(builder, "content"));
}

static void present_cb(gpointer data) {
  Choosing *choosing = data;
  const OzMaskLayer *mask = oz_feature_host_get_layer(choosing->host, OZ_ROLE_MASK);
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/organza/Organza/files/oz-export-dialog.ui");
  OzAlert *dialog = choosing->dialog =
      oz_feature_host_new_question(choosing->host, _("Export"), NULL);
  oz_alert_set_extra_child(dialog, build_content(choosing, builder));
  oz_alert_add_response(dialog, "export", _("_Export…"));
  oz_alert_mark_suggested(dialog, "export");
  oz_alert_set_default_response(dialog, "export");
  /* Overlapping structures that came as several masks leave together. */
  gtk_switch_set_active(choosing->all_switch, mask != NULL && mask->place_in_file > 0);
  adw_combo_row_set_selected(
      choosing->format_row, mask != NULL
                                ? (guint)(choosing->kind - &g_array_index(choosing->kinds, Kind, 0))
                                : choosing->kinds->len - 1);
  format_changed_cb(choosing);
  g_signal_connect_swapped(choosing->format_row, "notify::selected-item",
                           G_CALLBACK(format_changed_cb), choosing);
  g_signal_connect_swapped(dialog, "response::export", G_CALLBACK(export_cb), choosing);
  oz_alert_present(dialog);
}

static gboolean is_idle_cb(gpointer choosing) {
  return oz_feature_host_get_jobs(((Choosing *)choosing)->host)->exporting == NULL;
}

static void destroy_cb(OzFeatureHost *host) {
  oz_job_cancel(&oz_feature_host_get_jobs(host)->exporting);
}

void oz_export_dialog_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"export", N_("_Export as…"), "<Control><Shift>e", OZ_MENU_SAVE, .run = present_cb,
       is_idle_cb, .needs_finished_edits = TRUE},
  };
  Choosing *choosing = g_new0(Choosing, 1);
  *choosing = (Choosing){.host = host, .kinds = list_kinds()};
  choosing->kind = &g_array_index(choosing->kinds, Kind, 0);
  g_object_set_data_full(G_OBJECT(host), "export", choosing, choosing_free);
  oz_feature_host_add_commands(host, _("Files"), commands, G_N_ELEMENTS(commands), choosing);
  g_signal_connect(host, "destroy", G_CALLBACK(destroy_cb), NULL);
}
