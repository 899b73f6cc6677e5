#include "ui/compare/oz-score-table.h"

#include <glib/gi18n.h>

#include "engine/labels/oz-cut-off.h"
#include "ui/compare/oz-score-item.h"
#include "ui/core/oz-color-swatch.h"
#include "ui/core/oz-widget.h"

#define MAX_HEIGHT 250 /* pixels, beyond which it scrolls */

/* GTK makes the cells of up to 200 rows at once, which would stall the window. So rows come on show
 * a few at a time, up to that many. */
#define ROWS_AT_ONCE 6
#define ROWS_WITH_CELLS 200

struct _OzScoreTable {
  AdwBin parent_instance;
  OzState *state;
  GtkColumnView *view;
  GtkColumnViewColumn *frame_column, *metric_columns[OZ_N_METRICS];
  GListStore *items; /* the mean, then in the order of oz_metric_table_rows() */
  GtkSliceListModel *shown;
  GtkSingleSelection *selection;
  guint growing;
  gboolean following; /* it is not the user who changes the selection */
};

G_DEFINE_FINAL_TYPE(OzScoreTable, oz_score_table, ADW_TYPE_BIN)

/* Cells */

static void fill_cell(GtkWidget *cell, OzScoreItem *item) {
  const int column = GPOINTER_TO_INT(g_object_get_data(G_OBJECT(cell), "column"));
  g_autofree char *text = oz_score_item_format(item, column);
  if (column != OZ_COLUMN_NAME)
    gtk_inscription_set_text(GTK_INSCRIPTION(cell), text);
  else if (item->is_mean)
    gtk_label_set_text(GTK_LABEL(cell), text);
  else
    oz_label_set_with_dot(GTK_LABEL(cell), item->color, text);
  const gboolean lags = column < OZ_N_METRICS && oz_metrics[column].of_surfaces;
  oz_widget_set_css_class(cell, "dim-label", item->score.left_out || (item->score.stale && lags));
  const gboolean is_cut_off =
      column < OZ_N_METRICS && oz_metric_is_cut_off(&oz_metrics[column], &item->score);
  if (is_cut_off != gtk_widget_has_css_class(cell, "warning"))
    gtk_widget_set_tooltip_text(cell, is_cut_off ? oz_cut_off_explain() : NULL);
  oz_widget_set_css_class(cell, "warning", is_cut_off);
  oz_widget_set_css_class(cell, "mean", item->is_mean);
  oz_widget_set_css_class(cell, "union", item->is_union);
}

/* A volume needs room for "≥1234.56". */
static int count_chars(int column) {
  if (column < OZ_N_METRICS && g_str_has_suffix(oz_metrics[column].key, "_ml"))
    return 9;
  if (column < OZ_N_METRICS && g_str_has_suffix(oz_metrics[column].key, "_mm"))
    return 7;
  return column == OZ_COLUMN_FRAME ? 3 : 6;
}

/* Unlike a label, an inscription takes new text without a new layout of the table. */
static void setup_cell_cb(GtkListItemFactory *factory, GtkListItem *list_item, gpointer column) {
  const int n_chars = count_chars(GPOINTER_TO_INT(column));
  GtkWidget *cell =
      GPOINTER_TO_INT(column) == OZ_COLUMN_NAME
          ? g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                         "width-chars", 14, "max-width-chars", 30, "single-line-mode", TRUE, NULL)
          : g_object_new(GTK_TYPE_INSCRIPTION, "xalign", 1.0, "min-chars", n_chars, "nat-chars",
                         n_chars, "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
  g_object_set_data(G_OBJECT(cell), "column", column);
  gtk_list_item_set_child(list_item, cell);
}

static void bind_cell_cb(GtkListItemFactory *factory, GtkListItem *list_item) {
  GtkWidget *cell = gtk_list_item_get_child(list_item);
  OzScoreItem *item = gtk_list_item_get_item(list_item);
  fill_cell(cell, item);
  g_signal_connect_object(item, "changed", G_CALLBACK(fill_cell), cell, G_CONNECT_SWAPPED);
}

static void unbind_cell_cb(GtkListItemFactory *factory, GtkListItem *list_item) {
  g_signal_handlers_disconnect_by_data(gtk_list_item_get_item(list_item),
                                       gtk_list_item_get_child(list_item));
}

/* Columns */

static int compare_items(gconstpointer a, gconstpointer b, gpointer column) {
  return gtk_ordering_from_cmpfunc(oz_score_item_compare(a, b, GPOINTER_TO_INT(column)));
}

static int compare_mean_first(gconstpointer a, gconstpointer b, gpointer unused) {
  return ((const OzScoreItem *)b)->is_mean - ((const OzScoreItem *)a)->is_mean;
}

static GtkColumnViewColumn *add_column(OzScoreTable *self, const char *title, int column) {
  gpointer id = GINT_TO_POINTER(column);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_signal_connect(factory, "setup", G_CALLBACK(setup_cell_cb), id);
  g_signal_connect(factory, "bind", G_CALLBACK(bind_cell_cb), NULL);
  g_signal_connect(factory, "unbind", G_CALLBACK(unbind_cell_cb), NULL);
  g_autoptr(GtkColumnViewColumn) added = gtk_column_view_column_new(title, factory);
  g_autoptr(GtkSorter) sorter = GTK_SORTER(gtk_custom_sorter_new(compare_items, id, NULL));
  gtk_column_view_column_set_sorter(added, sorter);
  gtk_column_view_column_set_expand(added, column == OZ_COLUMN_NAME);
  gtk_column_view_append_column(self->view, added);
  return added;
}

/* Figures end at the right, and GTK offers no other way to have their headings do so. */
static void align_headings(OzScoreTable *self) {
  GtkWidget *header = gtk_widget_get_first_child(GTK_WIDGET(self->view));
  GtkWidget *heading = gtk_widget_get_first_child(header);
  while ((heading = gtk_widget_get_next_sibling(heading)) != NULL)
    gtk_widget_set_halign(gtk_widget_get_first_child(heading), GTK_ALIGN_END);
}

/* Selection */

static gboolean stands_for(const OzScoreItem *item, const OzStructureTableRow *row) {
  for (OzRole role = 0; row->is_union == item->is_union && role < OZ_N_ROLES; role++)
    if (row->parts[role]->len > 0 &&
        g_array_index(row->parts[role], guint16, 0) == item->first[role])
      return TRUE;
  return FALSE;
}

static const OzStructureTableRow *find_row(OzScoreTable *self, const OzScoreItem *item) {
  const GArray *rows = oz_state_get_table(self->state);
  for (guint i = 0; i < rows->len; i++)
    if (stands_for(item, &g_array_index(rows, OzStructureTableRow, i)))
      return &g_array_index(rows, OzStructureTableRow, i);
  return NULL;
}

static void go_to_selected(OzScoreTable *self) {
  const OzScoreItem *item = gtk_single_selection_get_selected_item(self->selection);
  if (self->following || item == NULL || item->is_mean)
    return;
  self->following = TRUE;
  oz_state_set_frame(self->state, item->score.frame);
  const OzStructureTableRow *row = find_row(self, item);
  if (row != NULL)
    oz_state_go_to_row(self->state, row);
  self->following = FALSE;
}

static void follow_selection(OzScoreTable *self) {
  const OzStructureTableRow *row = oz_state_get_selected_row(self->state);
  GListModel *model = G_LIST_MODEL(self->selection);
  guint position = GTK_INVALID_LIST_POSITION;
  for (guint i = 0; row != NULL && i < g_list_model_get_n_items(model); i++) {
    g_autoptr(OzScoreItem) item = g_list_model_get_item(model, i);
    if (item->score.frame == oz_state_get_frame(self->state) && stands_for(item, row) &&
        find_row(self, item) == row)
      position = i;
  }
  self->following = TRUE;
  gtk_single_selection_set_selected(self->selection, position);
  self->following = FALSE;
}

/* Rows */

static gboolean grow_cb(gpointer data) {
  OzScoreTable *self = data;
  const guint size = gtk_slice_list_model_get_size(self->shown) + ROWS_AT_ONCE;
  const guint n_items = g_list_model_get_n_items(G_LIST_MODEL(self->items));
  const gboolean done = size >= MIN(n_items, ROWS_WITH_CELLS);
  gtk_slice_list_model_set_size(self->shown, done ? n_items : size);
  if (done) {
    self->growing = 0;
    follow_selection(self);
  }
  return !done;
}

static gboolean update_items(OzScoreTable *self, const GPtrArray *scores) {
  GListModel *items = G_LIST_MODEL(self->items);
  gboolean same_rows = g_list_model_get_n_items(items) == scores->len;
  for (guint i = 0; same_rows && i < scores->len; i++) {
    g_autoptr(OzScoreItem) item = g_list_model_get_item(items, i);
    same_rows = oz_score_item_update(item, scores->pdata[i]);
  }
  return same_rows;
}

static void replace_items(OzScoreTable *self, const GPtrArray *scores) {
  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_object_unref);
  for (guint i = 0; i < scores->len; i++)
    g_ptr_array_add(items, oz_score_item_new(scores->pdata[i]));
  gtk_slice_list_model_set_size(self->shown, 0);
  g_list_store_splice(self->items, 0, g_list_model_get_n_items(G_LIST_MODEL(self->items)),
                      items->pdata, items->len);
  if (self->growing == 0)
    self->growing = g_idle_add(grow_cb, self);
}

/* Rows keep their places during a stroke, and sort again when the distances have caught up. */
static void refresh(OzScoreTable *self, gboolean sort) {
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  const OzComparison *comparison = oz_state_get_comparison(self->state);
  g_autoptr(GPtrArray) scores =
      comparison != NULL ? oz_metric_table_rows(comparison) : g_ptr_array_new();
  if (comparison != NULL) {
    g_ptr_array_insert(scores, 0, (gpointer)&comparison->mean);
    gtk_column_view_column_set_visible(self->frame_column, oz_metric_table_has_frames(comparison));
  }
  self->following = TRUE;
  if (!update_items(self, scores))
    replace_items(self, scores);
  else if (sort)
    gtk_sorter_changed(gtk_column_view_get_sorter(self->view), GTK_SORTER_CHANGE_DIFFERENT);
  self->following = FALSE;
}

static void labels_changed_cb(OzScoreTable *self) {
  refresh(self, FALSE);
}

static void comparison_changed_cb(OzScoreTable *self) {
  refresh(self, TRUE);
}

static void selection_changed_cb(OzScoreTable *self) {
  if (gtk_widget_get_mapped(GTK_WIDGET(self)) && !self->following)
    follow_selection(self);
}

static void oz_score_table_map(GtkWidget *widget) {
  GTK_WIDGET_CLASS(oz_score_table_parent_class)->map(widget);
  comparison_changed_cb(OZ_SCORE_TABLE(widget));
  selection_changed_cb(OZ_SCORE_TABLE(widget));
}

static void oz_score_table_dispose(GObject *object) {
  OzScoreTable *self = OZ_SCORE_TABLE(object);
  g_clear_handle_id(&self->growing, g_source_remove);
  /* Removing the sorted column changes the selection, when the case has already gone. */
  self->following = TRUE;
  G_OBJECT_CLASS(oz_score_table_parent_class)->dispose(object);
  g_clear_object(&self->state);
}

static void oz_score_table_class_init(OzScoreTableClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = oz_score_table_dispose;
  GTK_WIDGET_CLASS(klass)->map = oz_score_table_map;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "scoretable");
}

/* Each model belongs to the next, and the last to the view. */
static void create_models(OzScoreTable *self) {
  GtkMultiSorter *sorter = gtk_multi_sorter_new();
  gtk_multi_sorter_append(sorter,
                          GTK_SORTER(gtk_custom_sorter_new(compare_mean_first, NULL, NULL)));
  gtk_multi_sorter_append(sorter, g_object_ref(gtk_column_view_get_sorter(self->view)));
  self->items = g_list_store_new(OZ_TYPE_SCORE_ITEM);
  GtkSortListModel *sorted = gtk_sort_list_model_new(G_LIST_MODEL(self->items), GTK_SORTER(sorter));
  self->shown = gtk_slice_list_model_new(G_LIST_MODEL(sorted), 0, 0);
  g_autoptr(GtkSingleSelection) selection = gtk_single_selection_new(G_LIST_MODEL(self->shown));
  g_object_set(selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  g_signal_connect_object(selection, "notify::selected-item", G_CALLBACK(go_to_selected), self,
                          G_CONNECT_SWAPPED);
  gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(selection));
  self->selection = selection;
}

static void oz_score_table_init(OzScoreTable *self) {
  self->view = g_object_new(GTK_TYPE_COLUMN_VIEW, "reorderable", FALSE, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(self->view), "data-table");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Metrics of each structure"), -1);
  g_signal_connect_swapped(self->view, "activate", G_CALLBACK(go_to_selected), self);
  add_column(self, _("Structure"), OZ_COLUMN_NAME);
  add_column(self, _("Label"), OZ_COLUMN_LABELS);
  self->frame_column = add_column(self, _("Frame"), OZ_COLUMN_FRAME);
  for (int i = 0; i < OZ_N_METRICS; i++)
    self->metric_columns[i] = add_column(self, _(oz_metrics[i].heading), i);
  align_headings(self);
  create_models(self);
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                "propagate-natural-height", TRUE,
                                                "max-content-height", MAX_HEIGHT, NULL));
}

void oz_score_table_set_state(OzScoreTable *self, OzState *state) {
  self->state = g_object_ref(state);
  oz_state_connect_object(state, "labels-changed", G_CALLBACK(labels_changed_cb), self);
  oz_state_connect_object(state, "notify::comparison", G_CALLBACK(comparison_changed_cb), self);
  oz_state_connect_object(state, "notify::selection notify::frame",
                          G_CALLBACK(selection_changed_cb), self);
}

void oz_score_table_sort(OzScoreTable *self, int metric, gboolean descending) {
  gtk_column_view_sort_by_column(self->view, self->metric_columns[metric],
                                 descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}
