/* Naming and colouring a mask's or truth's labels from a label table. */
#include "files/oz-files.h"

#include <glib/gi18n.h>

#include "edit/oz-edit.h"
#include "io/oz-label-table.h"
#include "oz-window-private.h"

/* A table up to this size is a project's own, whose other structures are still to be drawn. A
 * larger one is a dictionary. */
#define LARGEST_PROJECT_TABLE 64

typedef struct {
  OzFileTask task;
  OzLayer *layer;
  char *path;
  GPtrArray *table;
} Importing;

static void importing_free(gpointer data) {
  Importing *importing = data;
  oz_layer_unref(importing->layer);
  g_free(importing->path);
  g_clear_pointer(&importing->table, g_ptr_array_unref);
  g_free(importing);
}

static void import_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Importing *importing = data;
  importing->table = oz_label_table_load(importing->path, error);
}

static gboolean apply(OzWindow *window, OzLayer *layer, GPtrArray *table, GError **error) {
  const gboolean takes_all = layer->role == OZ_ROLE_MASK && table->len <= LARGEST_PROJECT_TABLE;
  g_autoptr(GPtrArray) structures =
      takes_all ? g_ptr_array_ref(table) : oz_label_table_select(table, layer->mask);
  if (structures->len == 0)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("The label table names none of its labels."));
  if (!oz_editor_set_structures(oz_window_get_editor(window), layer, structures, error))
    return FALSE;
  g_autofree char *text = g_strdup_printf(
      ngettext("Named %u structure", "Named %u structures", structures->len), structures->len);
  oz_window_show_toast(window, text);
  return TRUE;
}

static void imported_cb(gpointer window, gpointer data, const GError *error) {
  Importing *importing = data;
  g_autoptr(GError) failure = NULL;
  if (error == NULL &&
      g_ptr_array_find(oz_window_get_case(window)->layers, importing->layer, NULL) &&
      !apply(window, importing->layer, importing->table, &failure))
    error = failure;
  if (error != NULL)
    oz_window_show_error(window, _("Could Not Import the Label Table"), error->message);
  oz_window_update(window);
}

void oz_window_import_table(OzWindow *window, OzRole role, const char *path) {
  static const OzJobKind kind = {import_worker, imported_cb, importing_free};
  Importing *importing = g_new(Importing, 1);
  *importing = (Importing){
      {_("Importing…"), 0}, oz_layer_ref(oz_window_get_layer(window, role)), g_strdup(path), NULL};
  oz_job_start(&window->loading[role], &kind, window, importing);
  oz_file_progress_follow(window);
}

static gboolean can_import(OzWindow *window, OzRole role) {
  return oz_window_get_layer(window, role) != NULL && window->loading[role] == NULL;
}

static gboolean can_import_for_mask_cb(gpointer window) {
  return can_import(window, OZ_ROLE_MASK);
}

static gboolean can_import_for_truth_cb(gpointer window) {
  return can_import(window, OZ_ROLE_TRUTH);
}

static void chosen_for_mask_cb(gpointer window, const char *path, GtkFileChooser *chooser) {
  if (path != NULL && can_import(window, OZ_ROLE_MASK))
    oz_window_import_table(window, OZ_ROLE_MASK, path);
}

static void chosen_for_truth_cb(gpointer window, const char *path, GtkFileChooser *chooser) {
  if (path != NULL && can_import(window, OZ_ROLE_TRUTH))
    oz_window_import_table(window, OZ_ROLE_TRUTH, path);
}

static void choose_table(OzWindow *window, OzChosenFunc chosen) {
  GtkFileChooser *chooser = oz_window_new_chooser(
      window, _("Import a Label Table"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, chosen, window);
  oz_chooser_add_filter(chooser, _("Label Tables"), "label txt ctbl csv tsv json");
  oz_chooser_add_filter(chooser, _("All Files"), NULL);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void import_for_mask_cb(gpointer window) {
  choose_table(window, chosen_for_mask_cb);
}

static void import_for_truth_cb(gpointer window) {
  choose_table(window, chosen_for_truth_cb);
}

void oz_table_import_attach(OzWindow *window) {
  static const OzCommand commands[] = {
      {"import-mask-table", N_("_Import a Label Table…"), NULL, OZ_MENU_MASK,
       .run = import_for_mask_cb, can_import_for_mask_cb},
      {"import-truth-table", N_("_Import a Label Table…"), NULL, OZ_MENU_TRUTH,
       .run = import_for_truth_cb, can_import_for_truth_cb},
  };
  oz_window_add_commands(window, _("Files"), commands, G_N_ELEMENTS(commands), window);
}
