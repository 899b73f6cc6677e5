#include "oz-structure-list.h"

#include <glib/gi18n.h>

#include "oz-structure-row.h"
#include "render/oz-render.h"

#define OPAQUE 0xff000000U

struct _OzStructureList {
  GtkBox parent_instance;

  GtkCheckButton *all_check;
  GtkStringList *names; /* the list view's model: one for each of `rows` */
  GtkWidget *means;
  GtkLabel *volume_heading, *misses, *mean_dice, *mean_hd95;

  GArray *rows;      /* OzTableRow */
  GHashTable *bound; /* the GtkListItem that show a row now */
  GtkBitset *hidden; /* by row_key() */
  GBytes *palettes[OZ_N_ROLES];
};

enum { PALETTES_CHANGED, ROW_ACTIVATED, N_SIGNALS };
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE(OzStructureList, oz_structure_list, GTK_TYPE_BOX)

static const OzTableRow *row_at(OzStructureList *self, guint position) {
  return &g_array_index(self->rows, OzTableRow, position);
}

/* Stays the same from frame to frame, and when a comparison arrives. */
static guint row_key(const OzTableRow *row) {
  return row->label[OZ_ROLE_MASK] != 0 ? row->label[OZ_ROLE_MASK]
                                       : OZ_PALETTE_SIZE + row->label[OZ_ROLE_TRUTH];
}

static gboolean is_shown(OzStructureList *self, const OzTableRow *row) {
  return !gtk_bitset_contains(self->hidden, row_key(row));
}

static void fill_item(OzStructureList *self, GtkListItem *item) {
  const OzTableRow *row = row_at(self, gtk_list_item_get_position(item));
  oz_structure_row_set(OZ_STRUCTURE_ROW(gtk_list_item_get_child(item)), row, is_shown(self, row),
                       gtk_widget_get_visible(self->means));
}

static void replace_palette(OzStructureList *self, OzRole role, guint32 *colors) {
  g_bytes_unref(self->palettes[role]);
  self->palettes[role] = g_bytes_new_take(colors, OZ_PALETTE_SIZE * sizeof *colors);
}

/* A label without a row, as the truth's are until the comparison ends, keeps its own colour. */
static void reset_palette(OzStructureList *self, OzRole role, const OzLayer *layer) {
  guint32 *colors = g_new0(guint32, OZ_PALETTE_SIZE);
  for (guint i = 0; layer != NULL && i < layer->mask->structures->len; i++) {
    const OzStructure *structure = layer->mask->structures->pdata[i];
    colors[structure->number] = OPAQUE | structure->color;
  }
  replace_palette(self, role, colors);
}

static void apply_rows_to_palette(OzStructureList *self, OzRole role) {
  guint32 *colors = g_memdup2(g_bytes_get_data(self->palettes[role], NULL),
                              g_bytes_get_size(self->palettes[role]));
  for (guint i = 0; i < self->rows->len; i++) {
    const OzTableRow *row = row_at(self, i);
    if (row->label[role] != 0)
      colors[row->label[role]] = is_shown(self, row) ? OPAQUE | row->color : 0;
  }
  replace_palette(self, role, colors);
}

static void all_toggled_cb(OzStructureList *self);

static void show_rows(OzStructureList *self) {
  GHashTableIter items;
  gpointer item;
  g_hash_table_iter_init(&items, self->bound);
  while (g_hash_table_iter_next(&items, &item, NULL))
    fill_item(self, item);

  guint n_shown = 0;
  for (guint i = 0; i < self->rows->len; i++)
    n_shown += is_shown(self, row_at(self, i));
  g_signal_handlers_block_by_func(self->all_check, all_toggled_cb, self);
  gtk_check_button_set_active(self->all_check, n_shown == self->rows->len);
  gtk_check_button_set_inconsistent(self->all_check, n_shown > 0 && n_shown < self->rows->len);
  g_signal_handlers_unblock_by_func(self->all_check, all_toggled_cb, self);

  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    apply_rows_to_palette(self, role);
  g_signal_emit(self, signals[PALETTES_CHANGED], 0);
}

static void all_toggled_cb(OzStructureList *self) {
  if (gtk_check_button_get_active(self->all_check))
    gtk_bitset_remove_all(self->hidden);
  else
    gtk_bitset_add_range(self->hidden, 0, OZ_N_ROLES * OZ_PALETTE_SIZE);
  show_rows(self);
}

static void shown_toggled_cb(GtkWidget *row, GtkListItem *item) {
  OzStructureList *self = OZ_STRUCTURE_LIST(gtk_widget_get_ancestor(row, OZ_TYPE_STRUCTURE_LIST));
  guint key = row_key(row_at(self, gtk_list_item_get_position(item)));
  if (!gtk_bitset_remove(self->hidden, key))
    gtk_bitset_add(self->hidden, key);
  show_rows(self);
}

static void setup_cb(OzStructureList *self, GtkListItem *item) {
  GtkWidget *row = g_object_new(OZ_TYPE_STRUCTURE_ROW, NULL);
  g_signal_connect(row, "shown-toggled", G_CALLBACK(shown_toggled_cb), item);
  gtk_list_item_set_child(item, row);
}

static void bind_cb(OzStructureList *self, GtkListItem *item) {
  g_hash_table_add(self->bound, item);
  fill_item(self, item);
}

static void unbind_cb(OzStructureList *self, GtkListItem *item) {
  g_hash_table_remove(self->bound, item);
}

static void activate_cb(OzStructureList *self, guint position) {
  g_signal_emit(self, signals[ROW_ACTIVATED], 0, row_at(self, position));
}

static void oz_structure_list_finalize(GObject *object) {
  OzStructureList *self = OZ_STRUCTURE_LIST(object);
  g_clear_pointer(&self->rows, g_array_unref);
  g_hash_table_unref(self->bound);
  gtk_bitset_unref(self->hidden);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_bytes_unref(self->palettes[role]);
  G_OBJECT_CLASS(oz_structure_list_parent_class)->finalize(object);
}

static void oz_structure_list_class_init(OzStructureListClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = oz_structure_list_finalize;
  gtk_widget_class_set_css_name(widget_class, "structurelist");
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/oz-structure-list.ui");
  gtk_widget_class_bind_template_child(widget_class, OzStructureList, all_check);
  gtk_widget_class_bind_template_child(widget_class, OzStructureList, names);
  gtk_widget_class_bind_template_child(widget_class, OzStructureList, means);
  gtk_widget_class_bind_template_child(widget_class, OzStructureList, volume_heading);
  gtk_widget_class_bind_template_child(widget_class, OzStructureList, misses);
  gtk_widget_class_bind_template_child(widget_class, OzStructureList, mean_dice);
  gtk_widget_class_bind_template_child(widget_class, OzStructureList, mean_hd95);
  gtk_widget_class_bind_template_callback(widget_class, all_toggled_cb);
  gtk_widget_class_bind_template_callback(widget_class, setup_cb);
  gtk_widget_class_bind_template_callback(widget_class, bind_cb);
  gtk_widget_class_bind_template_callback(widget_class, unbind_cb);
  gtk_widget_class_bind_template_callback(widget_class, activate_cb);
  signals[PALETTES_CHANGED] = g_signal_new("palettes-changed", OZ_TYPE_STRUCTURE_LIST,
                                           G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[ROW_ACTIVATED] = g_signal_new("row-activated", OZ_TYPE_STRUCTURE_LIST, G_SIGNAL_RUN_LAST,
                                        0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void oz_structure_list_init(OzStructureList *self) {
  self->bound = g_hash_table_new(NULL, NULL);
  self->hidden = gtk_bitset_new_empty();
  gtk_widget_init_template(GTK_WIDGET(self));
}

static void show_means(OzStructureList *self, const OzComparison *comparison) {
  gtk_widget_set_visible(self->means, comparison != NULL);
  if (comparison == NULL)
    return;
  g_autofree char *misses = g_strdup_printf(
      ngettext("with %d miss", "with %d misses", comparison->misses), comparison->misses);
  gtk_label_set_label(self->misses, comparison->misses > 0 ? misses : "");
  oz_label_set_number(self->mean_dice, comparison->mean_dice, 3);
  oz_label_set_number(self->mean_hd95, comparison->mean_hd95_mm, 1);
}

/* Replaces only the names from the first that differs, so that the list keeps its place. */
static void sync_names(OzStructureList *self) {
  guint same = 0, n_names = g_list_model_get_n_items(G_LIST_MODEL(self->names));
  while (same < MIN(n_names, self->rows->len) &&
         g_str_equal(gtk_string_list_get_string(self->names, same), row_at(self, same)->name))
    same++;
  g_autofree const char **added = g_new0(const char *, self->rows->len - same + 1);
  for (guint i = same; i < self->rows->len; i++)
    added[i - same] = row_at(self, i)->name;
  gtk_string_list_splice(self->names, same, n_names - same, added);
}

void oz_structure_list_refresh(OzStructureList *self, const OzCase *open_case, int frame) {
  g_clear_pointer(&self->rows, g_array_unref);
  self->rows = oz_table_new(open_case, frame);
  gtk_label_set_label(self->volume_heading,
                      oz_case_get_layer(open_case, OZ_ROLE_MASK) != NULL ? _("ml") : _("Truth ml"));
  show_means(self, open_case->comparison);
  sync_names(self);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    reset_palette(self, role, oz_case_get_layer(open_case, role));
  gtk_widget_set_visible(GTK_WIDGET(self), self->rows->len > 0);
  show_rows(self);
}

void oz_structure_list_forget_hidden(OzStructureList *self) {
  gtk_bitset_remove_all(self->hidden);
}

GBytes *oz_structure_list_get_palette(OzStructureList *self, OzRole role) {
  return self->palettes[role];
}
