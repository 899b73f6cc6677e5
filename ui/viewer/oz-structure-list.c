#include "ui/viewer/oz-structure-list.h"

#include <glib/gi18n.h>

#include "ui/core/oz-widget.h"
#include "ui/viewer/oz-structure-lines.h"
#include "ui/viewer/oz-structure-row.h"

/* A list view makes widgets for some 200 rows, which at one go would hold up the window. */
#define ROWS_AT_A_TIME 16
#define ROWS_WITH_WIDGETS 256

struct _OzStructureList {
  GtkBox parent_instance;

  GtkCheckButton *all_check;
  GtkStringList *slots; /* the list view's model: an empty string for each of `lines` */
  GtkWidget *table, *hint, *list_view, *means, *search_entry, *no_match, *expected_heading;
  GtkLabel *volume_heading, *misses, *mean_dice, *mean_hd95;
  GtkMenuButton *menu_button;
  GtkPopoverMenu *context_menu;

  OzState *state;
  GHashTable *bound;    /* the GtkListItem that show a row now */
  GArray *listed;       /* guint: the places in the table of the rows that the search finds */
  GArray *lines;        /* OzStructureLine: the same under the headings of their groups */
  GHashTable *unfolded; /* OzTermGroup */
  guint growing;
  gboolean is_searching; /* in a list that is too short to offer it */
  gboolean owes_scroll;  /* to a selection that has no slot yet */
};

static guint row_activated_signal, search_ended_signal;

G_DEFINE_FINAL_TYPE(OzStructureList, oz_structure_list, GTK_TYPE_BOX)

/* Empty for a slot that is about to go. */
static OzStructureLine line_at(OzStructureList *self, guint position) {
  return position < self->lines->len ? g_array_index(self->lines, OzStructureLine, position)
                                     : (OzStructureLine){G_MAXUINT, NULL};
}

/* NULL for such a slot, and for a heading. */
static const OzStructureTableRow *row_at(OzStructureList *self, guint position) {
  const GArray *table = oz_state_get_table(self->state);
  const guint place = line_at(self, position).place;
  return place < table->len ? &g_array_index(table, OzStructureTableRow, place) : NULL;
}

static guint count_shown(OzStructureList *self, const GArray *places) {
  const GArray *table = oz_state_get_table(self->state);
  guint count = 0;
  for (guint i = 0; i < places->len; i++) {
    const guint place = g_array_index(places, guint, i);
    count +=
        place < table->len &&
        !oz_state_row_is_hidden(self->state, &g_array_index(table, OzStructureTableRow, place));
  }
  return count;
}

/* Searching */

static const char *get_query(OzStructureList *self) {
  return gtk_editable_get_text(GTK_EDITABLE(self->search_entry));
}

/* Without case or accents. */
static char *fold(const char *text) {
  g_autofree char *lower = g_utf8_casefold(text, -1);
  g_autofree char *parts = g_utf8_normalize(lower, -1, G_NORMALIZE_ALL);
  GString *folded = g_string_new(NULL);
  for (const char *c = parts; c != NULL && *c != '\0'; c = g_utf8_next_char(c))
    if (!g_unichar_ismark(g_utf8_get_char(c)))
      g_string_append_unichar(folded, g_utf8_get_char(c));
  return g_string_free(folded, FALSE);
}

/* Every word is part of its name, or else the only one is its label. */
static gboolean matches(const OzStructureTableRow *row, char **words, guint64 number) {
  g_autofree char *name = fold(row->name);
  while (*words != NULL && strstr(name, *words) != NULL)
    words++;
  const guint16 label = row->label[row->label[OZ_ROLE_MASK] != 0 ? OZ_ROLE_MASK : OZ_ROLE_TRUTH];
  return *words == NULL || (number != 0 && number == label);
}

static void find_rows(OzStructureList *self) {
  const GArray *table = oz_state_get_table(self->state);
  g_autofree char *query = g_strstrip(fold(get_query(self)));
  g_auto(GStrv) words = g_strsplit_set(query, " _", 0);
  guint64 number = 0;
  g_ascii_string_to_unsigned(query, 10, 1, G_MAXUINT16, &number, NULL);
  g_array_set_size(self->listed, 0);
  for (guint i = 0; i < table->len; i++)
    if (*query == '\0' || matches(&g_array_index(table, OzStructureTableRow, i), words, number))
      g_array_append_val(self->listed, i);
  oz_structure_lines_fill(self->lines, table, self->listed, *query == '\0' ? self->unfolded : NULL);
  gtk_widget_set_visible(self->no_match, self->listed->len == 0);
  gtk_widget_set_visible(self->search_entry, *get_query(self) != '\0' || self->is_searching ||
                                                 (table->len > OZ_STRUCTURES_AT_A_GLANCE &&
                                                  !oz_state_get_presenting(self->state)));
}

/* Showing the table */

static gboolean shows_estimates(OzStructureList *self) {
  const OzMaskLayer *mask = oz_state_get_layer(self->state, OZ_ROLE_MASK);
  return mask != NULL && mask->mask->assessment != NULL &&
         oz_state_get_layer(self->state, OZ_ROLE_TRUTH) == NULL;
}

static void fill_heading(OzStructureList *self, GtkListItem *item, const OzTermGroup *group) {
  const GArray *table = oz_state_get_table(self->state);
  g_autoptr(GArray) members = oz_structure_lines_list_members(table, group);
  const OzStructureTableRow sum = oz_structure_lines_sum(table, members, group);
  const guint n_shown = count_shown(self, members);
  oz_structure_row_set(OZ_STRUCTURE_ROW(gtk_list_item_get_child(item)), &sum,
                       (OzRowState){.shown = n_shown == members->len,
                                    .compared = oz_state_get_comparison(self->state) != NULL,
                                    .estimated = shows_estimates(self),
                                    .is_heading = TRUE,
                                    .is_folded = !g_hash_table_contains(self->unfolded, group),
                                    .is_partly_shown = n_shown > 0 && n_shown < members->len});
  g_free(sum.name);
}

static void fill_item(OzStructureList *self, GtkListItem *item,
                      const OzStructureTableRow *selected) {
  const OzStructureTableRow *row = row_at(self, gtk_list_item_get_position(item));
  const OzMaskLayer *mask = oz_state_get_layer(self->state, OZ_ROLE_MASK);
  const OzTermGroup *heading = line_at(self, gtk_list_item_get_position(item)).heading;
  if (heading != NULL)
    fill_heading(self, item, heading);
  if (row == NULL)
    return;
  oz_structure_row_set(
      OZ_STRUCTURE_ROW(gtk_list_item_get_child(item)), row,
      (OzRowState){
          .shown = !oz_state_row_is_hidden(self->state, row),
          .selected = row == selected,
          .locked = mask != NULL && oz_mask_layer_is_locked(mask, row->label[OZ_ROLE_MASK]),
          .compared = oz_state_get_comparison(self->state) != NULL,
          .estimated = shows_estimates(self),
      });
}

static void scroll_to(OzStructureList *self, guint position) {
  self->owes_scroll = position >= g_list_model_get_n_items(G_LIST_MODEL(self->slots));
  if (!self->owes_scroll)
    gtk_widget_activate_action(self->list_view, "list.scroll-to-item", "u", position);
}

static void scroll_to_selection(OzStructureList *self) {
  const OzStructureTableRow *selected = oz_state_get_selected_row(self->state);
  self->owes_scroll = FALSE;
  for (guint i = 0; selected != NULL && i < self->lines->len; i++)
    if (row_at(self, i) == selected)
      scroll_to(self, i);
}

static gboolean shows_row_from(OzStructureList *self, guint position) {
  GHashTableIter items;
  gpointer item;
  g_hash_table_iter_init(&items, self->bound);
  while (g_hash_table_iter_next(&items, &item, NULL))
    if (gtk_list_item_get_position(item) >= position &&
        gtk_widget_get_mapped(gtk_list_item_get_child(item)))
      return TRUE;
  return FALSE;
}

static gboolean grow_cb(gpointer data) {
  OzStructureList *self = data;
  guint have = g_list_model_get_n_items(G_LIST_MODEL(self->slots));
  guint want = self->lines->len;
  /* GTK 4.8 goes on showing rows that are removed from the end while it is scrolled to them. */
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->list_view));
  if (want < have && gtk_adjustment_get_value(scroll) > 0 && shows_row_from(self, want)) {
    gtk_string_list_splice(self->slots, 0, have, NULL);
    have = 0;
    self->owes_scroll = TRUE;
  }
  guint count = want < have ? 0 : want - have;
  if (have < ROWS_WITH_WIDGETS)
    count = MIN(count, ROWS_AT_A_TIME);
  g_autofree const char **added = g_new0(const char *, count + 1);
  for (guint i = 0; i < count; i++)
    added[i] = "";
  if (have != want)
    gtk_string_list_splice(self->slots, MIN(have, want), have - MIN(have, want), added);
  self->growing = have + count < want ? g_idle_add(grow_cb, self) : 0;
  if (self->owes_scroll)
    scroll_to_selection(self);
  return G_SOURCE_REMOVE;
}

static void all_toggled_cb(OzStructureList *self) {
  const gboolean hidden = !gtk_check_button_get_active(self->all_check);
  if (self->listed->len == oz_state_get_table(self->state)->len)
    oz_state_set_all_hidden(self->state, hidden);
  else
    oz_state_set_rows_hidden(self->state, self->listed, hidden);
}

static void update_rows(OzStructureList *self) {
  const OzStructureTableRow *selected = oz_state_get_selected_row(self->state);
  GHashTableIter items;
  gpointer item;
  g_hash_table_iter_init(&items, self->bound);
  while (g_hash_table_iter_next(&items, &item, NULL))
    fill_item(self, item, selected);

  const guint n_rows = self->listed->len, n_shown = count_shown(self, self->listed);
  g_signal_handlers_block_by_func(self->all_check, all_toggled_cb, self);
  gtk_check_button_set_active(self->all_check, n_shown == n_rows);
  gtk_check_button_set_inconsistent(self->all_check, n_shown > 0 && n_shown < n_rows);
  g_signal_handlers_unblock_by_func(self->all_check, all_toggled_cb, self);
}

static void update_means(OzStructureList *self) {
  const OzComparison *comparison = oz_state_get_comparison(self->state);
  gtk_widget_set_visible(self->means, comparison != NULL);
  if (comparison == NULL)
    return;
  g_autofree char *misses = g_strdup_printf(
      ngettext("with %d miss", "with %d misses", comparison->misses), comparison->misses);
  gtk_label_set_label(self->misses, comparison->misses > 0 ? misses : "");
  oz_label_set_number(self->mean_dice, comparison->mean.dice, 3);
  oz_label_set_number(self->mean_hd95, comparison->mean.hd95_mm, 1);
}

static void update_table(OzStructureList *self) {
  gboolean any = oz_state_get_table(self->state)->len > 0;
  gboolean has_mask = oz_state_get_layer(self->state, OZ_ROLE_MASK) != NULL;
  find_rows(self);
  g_clear_handle_id(&self->growing, g_source_remove);
  grow_cb(self);
  gtk_label_set_label(self->volume_heading, has_mask ? _("ml") : _("Truth ml"));
  gtk_label_set_label(GTK_LABEL(self->hint),
                      has_mask ? _("This mask has no structures yet.")
                               : _("Segment the scan or load a mask to list its structures."));
  gtk_widget_set_visible(self->table, any);
  gtk_widget_set_visible(self->expected_heading, shows_estimates(self));
  gtk_widget_set_visible(self->hint, !any);
  update_means(self);
}

static void end_search(OzStructureList *self) {
  self->is_searching = FALSE;
  gtk_editable_set_text(GTK_EDITABLE(self->search_entry), "");
}

static void toggle_fold(OzStructureList *self, const OzTermGroup *group) {
  if (!g_hash_table_remove(self->unfolded, group))
    g_hash_table_add(self->unfolded, (gpointer)group);
  update_table(self);
  update_rows(self);
}

static void selection_changed_cb(OzStructureList *self) {
  const OzStructureTableRow *row = oz_state_get_selected_row(self->state);
  if (row != NULL && row->group != NULL && !g_hash_table_contains(self->unfolded, row->group))
    toggle_fold(self, row->group);
  scroll_to_selection(self);
}

/* What the user does with a row */

static OzStructureList *list_of(GtkWidget *row) {
  return OZ_STRUCTURE_LIST(gtk_widget_get_ancestor(row, OZ_TYPE_STRUCTURE_LIST));
}

static void shown_toggled_cb(GtkWidget *widget, GtkListItem *item) {
  OzStructureList *self = list_of(widget);
  const OzStructureTableRow *row = row_at(self, gtk_list_item_get_position(item));
  const OzTermGroup *heading = line_at(self, gtk_list_item_get_position(item)).heading;
  if (heading == NULL) {
    oz_state_set_row_hidden(self->state, row, !oz_state_row_is_hidden(self->state, row));
    return;
  }
  g_autoptr(GArray) members =
      oz_structure_lines_list_members(oz_state_get_table(self->state), heading);
  oz_state_set_rows_hidden(self->state, members, count_shown(self, members) == members->len);
}

static void context_menu_cb(GtkEventController *click, int n_press, double x, double y,
                            GtkListItem *item) {
  GtkWidget *widget = gtk_event_controller_get_widget(click);
  OzStructureList *self = list_of(widget);
  const OzStructureTableRow *row = row_at(self, gtk_list_item_get_position(item));
  if (row == NULL)
    return;
  oz_state_select_row(self->state, row);
  graphene_point_t point;
  if (!gtk_widget_compute_point(widget, GTK_WIDGET(self), &GRAPHENE_POINT_INIT((float)x, (float)y),
                                &point))
    return;
  gtk_popover_set_pointing_to(GTK_POPOVER(self->context_menu),
                              &(GdkRectangle){(int)point.x, (int)point.y, 1, 1});
  gtk_popover_popup(GTK_POPOVER(self->context_menu));
}

static void setup_cb(OzStructureList *self, GtkListItem *item) {
  GtkWidget *row = g_object_new(OZ_TYPE_STRUCTURE_ROW, NULL);
  g_signal_connect(row, "shown-toggled", G_CALLBACK(shown_toggled_cb), item);
  GtkGesture *click = gtk_gesture_click_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), GDK_BUTTON_SECONDARY);
  g_signal_connect(click, "released", G_CALLBACK(context_menu_cb), item);
  gtk_widget_add_controller(row, GTK_EVENT_CONTROLLER(click));
  gtk_list_item_set_child(item, row);
}

static void bind_cb(OzStructureList *self, GtkListItem *item) {
  g_hash_table_add(self->bound, item);
  fill_item(self, item, oz_state_get_selected_row(self->state));
}

static void unbind_cb(OzStructureList *self, GtkListItem *item) {
  g_hash_table_remove(self->bound, item);
}

static void activate_cb(OzStructureList *self, guint position) {
  if (line_at(self, position).heading != NULL) {
    toggle_fold(self, line_at(self, position).heading);
    return;
  }
  oz_state_go_to_row(self->state, row_at(self, position));
  g_signal_emit(self, row_activated_signal, 0);
}

/* What the user does with the search */

static void search_changed_cb(OzStructureList *self) {
  update_table(self);
  update_rows(self);
  if (self->listed->len > 0)
    scroll_to(self, 0);
  scroll_to_selection(self);
}

/* Goes to the first that is there, as one can among absent ones. */
static void search_activated_cb(OzStructureList *self) {
  guint first = 0;
  while (first < self->lines->len &&
         (row_at(self, first) == NULL || row_at(self, first)->volume_ml == 0))
    first++;
  const OzStructureTableRow *row = row_at(self, first < self->lines->len ? first : 0);
  if (row != NULL)
    oz_state_go_to_row(self->state, row);
  g_signal_emit(self, search_ended_signal, 0);
}

static void search_stopped_cb(OzStructureList *self) {
  g_signal_emit(self, search_ended_signal, 0);
  self->is_searching = FALSE;
  gtk_editable_set_text(GTK_EDITABLE(self->search_entry), "");
  find_rows(self);
}

void oz_structure_list_search(OzStructureList *self) {
  self->is_searching = TRUE;
  find_rows(self);
  gtk_widget_grab_focus(self->search_entry);
  gtk_editable_select_region(GTK_EDITABLE(self->search_entry), 0, -1);
}

/* The type */

static void oz_structure_list_dispose(GObject *object) {
  g_clear_handle_id(&OZ_STRUCTURE_LIST(object)->growing, g_source_remove);
  G_OBJECT_CLASS(oz_structure_list_parent_class)->dispose(object);
}

static void oz_structure_list_finalize(GObject *object) {
  OzStructureList *self = OZ_STRUCTURE_LIST(object);
  g_hash_table_unref(self->bound);
  g_array_unref(self->listed);
  g_array_unref(self->lines);
  g_hash_table_unref(self->unfolded);
  g_clear_object(&self->state);
  G_OBJECT_CLASS(oz_structure_list_parent_class)->finalize(object);
}

static void oz_structure_list_class_init(OzStructureListClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_structure_list_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_structure_list_finalize;
  gtk_widget_class_set_css_name(widget_class, "structurelist");
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/viewer/oz-structure-list.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzStructureList, name)
  BIND(all_check);
  BIND(slots);
  BIND(table);
  BIND(hint);
  BIND(list_view);
  BIND(means);
  BIND(search_entry);
  BIND(no_match);
  BIND(volume_heading);
  BIND(expected_heading);
  BIND(misses);
  BIND(mean_dice);
  BIND(mean_hd95);
  BIND(menu_button);
  BIND(context_menu);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, all_toggled_cb);
  gtk_widget_class_bind_template_callback(widget_class, setup_cb);
  gtk_widget_class_bind_template_callback(widget_class, bind_cb);
  gtk_widget_class_bind_template_callback(widget_class, unbind_cb);
  gtk_widget_class_bind_template_callback(widget_class, activate_cb);
  gtk_widget_class_bind_template_callback(widget_class, search_changed_cb);
  gtk_widget_class_bind_template_callback(widget_class, search_activated_cb);
  gtk_widget_class_bind_template_callback(widget_class, search_stopped_cb);
  search_ended_signal = g_signal_new("search-ended", OZ_TYPE_STRUCTURE_LIST, G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 0);
  row_activated_signal = g_signal_new("row-activated", OZ_TYPE_STRUCTURE_LIST, G_SIGNAL_RUN_LAST, 0,
                                      NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void oz_structure_list_init(OzStructureList *self) {
  self->bound = g_hash_table_new(NULL, NULL);
  self->listed = g_array_new(FALSE, FALSE, sizeof(guint));
  self->lines = g_array_new(FALSE, FALSE, sizeof(OzStructureLine));
  self->unfolded = g_hash_table_new(NULL, NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
  oz_widget_set_tooltip(self->expected_heading, oz_assessment_explain());
}

void oz_structure_list_bind(OzStructureList *self, OzState *state, GMenuModel *menu) {
  self->state = g_object_ref(state);
  gtk_menu_button_set_menu_model(self->menu_button, menu);
  gtk_popover_menu_set_menu_model(self->context_menu, menu);
  oz_state_connect_object(state, "notify::case", G_CALLBACK(end_search), self);
  oz_state_connect_object(state, "notify::table", G_CALLBACK(update_table), self);
  oz_state_connect_object(state, "notify::table notify::palette notify::selection",
                          G_CALLBACK(update_rows), self);
  oz_state_connect_object(state, "notify::selection", G_CALLBACK(selection_changed_cb), self);
}
