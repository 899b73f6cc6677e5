/* Naming and colouring a mask's or truth's labels from a label table. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#include "engine/io/oz-format.h"
#include "engine/io/oz-label-table.h"

/* A table up to this size is a project's own, whose other structures are still to be drawn. A
 * larger one is a dictionary. */
#define LARGEST_PROJECT_TABLE 64

typedef struct {
  OzFeatureHost *host;
  OzMaskLayer *layer;
  char *path;
  GPtrArray *table;
  OzSnapshot *snapshot; /* these two are for matching by name */
  OzMaskLayer *copy;
} Importing;

static void importing_clear(gpointer data) {
  Importing *importing = data;
  oz_mask_layer_unref(importing->layer);
  g_free(importing->path);
  g_clear_pointer(&importing->table, g_ptr_array_unref);
  g_clear_object(&importing->snapshot);
  g_clear_pointer(&importing->copy, oz_mask_layer_unref);
}

static void importing_unref(gpointer importing) {
  g_rc_box_release_full(importing, importing_clear);
}

static void start_job(Importing *importing, const OzJobKind *kind) {
  OzFeatureHost *host = importing->host;
  oz_feature_host_start_file_job(host,
                                 &oz_feature_host_get_jobs(host)->loading[importing->layer->role],
                                 _("Importing…"), kind, host, importing);
}

static void report(OzFeatureHost *host, const GError *error) {
  oz_feature_host_show_error(host, _("Could Not Import the Label Table"), error->message);
}

static gboolean is_open(const Importing *importing) {
  return g_ptr_array_find(oz_feature_host_get_case(importing->host)->layers, importing->layer,
                          NULL);
}

/* By number */

static gboolean apply(OzFeatureHost *host, OzMaskLayer *layer, GPtrArray *table, GError **error) {
  const gboolean takes_all = layer->role == OZ_ROLE_MASK && table->len <= LARGEST_PROJECT_TABLE;
  g_autoptr(GPtrArray) structures =
      takes_all ? g_ptr_array_ref(table) : oz_label_table_select(table, layer->mask);
  if (structures->len == 0)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("The label table names none of its labels."));
  if (!oz_editor_set_structures(oz_feature_host_get_editor(host), layer, structures, error))
    return FALSE;
  g_autofree char *text = g_strdup_printf(
      ngettext("Named %u structure", "Named %u structures", structures->len), structures->len);
  oz_feature_host_show_toast(host, text);
  return TRUE;
}

static void name_by_number(Importing *importing) {
  g_autoptr(GError) error = NULL;
  if (is_open(importing) && !apply(importing->host, importing->layer, importing->table, &error))
    report(importing->host, error);
}

/* By name */

static void renumber_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Importing *importing = data;
  const OzMask *mask = oz_snapshot_get_mask(importing->snapshot, error);
  if (mask == NULL)
    return;
  g_autoptr(OzRleMask) packed = oz_rle_mask_new(mask);
  g_autoptr(OzMask) copy = oz_rle_mask_expand(packed, mask, error);
  if (copy == NULL)
    return;
  oz_label_table_renumber(importing->table, copy);
  importing->copy = oz_mask_layer_new(importing->layer->image, copy, OZ_ROLE_MASK, error);
}

static void renumbered_cb(gpointer host, gpointer data, const GError *error) {
  OzMaskLayer *copy = ((Importing *)data)->copy;
  if (error != NULL) {
    report(host, error);
  } else {
    oz_mask_layer_mark_edited(copy); /* no longer a model's untouched result */
    oz_feature_host_set_layer(host, OZ_ROLE_MASK, copy);
  }
  oz_feature_host_update(host);
}

static void match_by_name(Importing *importing) {
  static const OzJobKind kind = {renumber_worker, renumbered_cb, importing_unref};
  importing->snapshot = oz_mask_layer_snapshot(importing->layer);
  start_job(g_rc_box_acquire(importing), &kind);
}

/* Choosing between them */

static gboolean are_namesakes(const OzStructure *a, const OzStructure *b) {
  return g_strcmp0(a->name, b->name) == 0 ||
         (oz_structure_term(a) != NULL && oz_structure_term(a) == oz_structure_term(b));
}

/* An example of a name that the table would replace by another, or NULL. */
static char *describe_renaming(const GPtrArray *table, const OzMask *mask) {
  for (guint i = 0; i < table->len; i++) {
    const OzStructure *entry = table->pdata[i];
    const OzStructure *present = oz_mask_find_structure(mask, entry->number);
    if (present == NULL || present->name == NULL || are_namesakes(present, entry))
      continue;
    g_autofree char *before = oz_structure_display_name(present);
    g_autofree char *after = oz_structure_display_name(entry);
    return g_strdup_printf(_("Going by number, “%s” would become “%s”."), before, after);
  }
  return NULL;
}

static void ask(Importing *importing, const char *renaming, gboolean can_match) {
  g_autofree char *body = g_strjoin(
      " ", renaming != NULL ? renaming : _("The table numbers the structures differently."),
      can_match ? _("Matching by name makes a copy of the mask with the table’s numbers.") : NULL,
      NULL);
  OzAlert *question =
      oz_feature_host_new_question(importing->host, _("The Structures Already Have Names"), body);
  oz_alert_add_response(question, "number", _("Go by N_umber"));
  oz_alert_mark_destructive(question, "number");
  if (can_match) {
    oz_alert_add_response(question, "name", _("_Match by Name"));
    oz_alert_mark_suggested(question, "name");
  }
  oz_alert_set_default_response(question, can_match ? "name" : "cancel");
  g_object_set_data_full(G_OBJECT(question), "importing", g_rc_box_acquire(importing),
                         importing_unref);
  g_signal_connect_swapped(question, "response::number", G_CALLBACK(name_by_number), importing);
  g_signal_connect_swapped(question, "response::name", G_CALLBACK(match_by_name), importing);
  oz_alert_present(question);
}

static void import_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Importing *importing = data;
  importing->table = oz_label_table_load(importing->path, error);
}

/* A truth is read-only, and meets a mask by its names whatever its numbers. */
static void imported_cb(gpointer host, gpointer data, const GError *error) {
  Importing *importing = data;
  oz_feature_host_update(host);
  if (error != NULL) {
    report(host, error);
    return;
  }
  const OzMaskLayer *layer = importing->layer;
  g_autofree char *renaming = describe_renaming(importing->table, layer->mask);
  const gboolean differs = oz_label_table_numbers_otherwise(importing->table, layer->mask);
  if (renaming == NULL && !differs)
    name_by_number(importing);
  else if (is_open(importing))
    ask(importing, renaming, differs && layer->role == OZ_ROLE_MASK);
}

void oz_table_import_start(OzFeatureHost *host, OzRole role, const char *path) {
  static const OzJobKind kind = {import_worker, imported_cb, importing_unref};
  Importing *importing = g_rc_box_new(Importing);
  *importing = (Importing){.host = host,
                           .layer = oz_mask_layer_ref(oz_feature_host_get_layer(host, role)),
                           .path = g_strdup(path)};
  start_job(importing, &kind);
}

static gboolean can_import(OzFeatureHost *host, OzRole role) {
  return oz_feature_host_get_layer(host, role) != NULL &&
         oz_feature_host_get_jobs(host)->loading[role] == NULL;
}

static gboolean can_import_for_mask_cb(gpointer host) {
  return can_import(host, OZ_ROLE_MASK);
}

static gboolean can_import_for_truth_cb(gpointer host) {
  return can_import(host, OZ_ROLE_TRUTH);
}

static void chosen_for_mask_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL && can_import(host, OZ_ROLE_MASK))
    oz_table_import_start(host, OZ_ROLE_MASK, path);
}

static void chosen_for_truth_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL && can_import(host, OZ_ROLE_TRUTH))
    oz_table_import_start(host, OZ_ROLE_TRUTH, path);
}

static void choose_table(OzFeatureHost *host, OzChosenFunc chosen) {
  OzFileChooser *chooser = oz_feature_host_new_chooser(host, _("Import a Label Table"),
                                                       OZ_CHOOSE_FILE, NULL, chosen, host);
  g_autofree char *suffixes = oz_formats_list_suffixes(OZ_FORMAT_LABEL_TABLE, OZ_SUFFIX_READ);
  oz_file_chooser_add_filter(chooser, _("Label Tables"), suffixes);
  oz_file_chooser_add_filter(chooser, _("All Files"), NULL);
  oz_file_chooser_present(chooser);
}

static void import_for_mask_cb(gpointer host) {
  choose_table(host, chosen_for_mask_cb);
}

static void import_for_truth_cb(gpointer host) {
  choose_table(host, chosen_for_truth_cb);
}

void oz_table_import_attach(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"import-mask-table", N_("_Import a Label Table…"), NULL, OZ_MENU_MASK,
       .run = import_for_mask_cb, can_import_for_mask_cb},
      {"import-truth-table", N_("_Import a Label Table…"), NULL, OZ_MENU_TRUTH,
       .run = import_for_truth_cb, can_import_for_truth_cb},
  };
  oz_feature_host_add_commands(host, _("Files"), commands, G_N_ELEMENTS(commands), host);
}
