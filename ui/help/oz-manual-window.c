#include "ui/help/oz-manual-window.h"

#include <string.h>

#include "ui/help/oz-manual-view.h"
#include "ui/help/oz-manual.h"

#define OWNER_KEY "oz-manual-window"
#define MOST_ROWS 60

typedef struct {
  const OzManualPage *page;
  double offset;
} Visit;

struct _OzManualWindow {
  AdwWindow parent_instance;

  AdwWindowTitle *window_title;
  GtkEditable *search_entry;
  GtkListBox *page_list;
  OzManualView *view;

  GtkWindow *owner; /* weak */
  OzManual *manual;
  const OzManualPage *page; /* on view */
  GArray *entries;          /* OzManualEntry, for the rows of the list */
  GArray *history;          /* Visit, with the latest last */
};

G_DEFINE_FINAL_TYPE(OzManualWindow, oz_manual_window, ADW_TYPE_WINDOW)

static const OzManualEntry *get_entry(OzManualWindow *self, GtkListBoxRow *row) {
  return &g_array_index(self->entries, OzManualEntry, gtk_list_box_row_get_index(row));
}

/* A search's rows are sections, of which the one that was chosen stays selected. */
static void select_page(OzManualWindow *self) {
  GtkListBoxRow *row;
  for (int i = 0; (row = gtk_list_box_get_row_at_index(self->page_list, i)) != NULL; i++) {
    const OzManualEntry *entry = get_entry(self, row);
    if (entry->anchor == NULL && self->page != NULL && entry->page == self->page->name)
      gtk_list_box_select_row(self->page_list, row);
  }
}

static void show_page(OzManualWindow *self, const OzManualPage *page) {
  if (page != self->page)
    oz_manual_view_set_page(self->view, page, oz_manual_get_folder(self->manual));
  self->page = page;
  adw_window_title_set_subtitle(self->window_title, oz_manual_page_get_title(page));
  gtk_widget_grab_focus(GTK_WIDGET(self->view));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "manual.back", self->history->len > 0);
  select_page(self);
}

static void visit(OzManualWindow *self, const char *name, const char *anchor) {
  const OzManualPage *page = oz_manual_get_page(self->manual, name);
  if (page == NULL)
    return;
  if (self->page != NULL) {
    const Visit last = {self->page, oz_manual_view_get_offset(self->view)};
    g_array_append_val(self->history, last);
  }
  show_page(self, page);
  oz_manual_view_scroll_to_anchor(self->view, anchor != NULL ? anchor : "");
}

void oz_manual_window_go_to(OzManualWindow *self, const char *place) {
  const char *mark = strchr(place, '#');
  visit(self, place, mark != NULL ? mark + 1 : NULL);
}

static void back_cb(GtkWidget *widget, const char *action, GVariant *parameter) {
  OzManualWindow *self = OZ_MANUAL_WINDOW(widget);
  const Visit last = g_array_index(self->history, Visit, self->history->len - 1);
  g_array_set_size(self->history, self->history->len - 1);
  show_page(self, last.page);
  oz_manual_view_scroll_to_offset(self->view, last.offset);
}

static void find_cb(GtkWidget *widget, const char *action, GVariant *parameter) {
  gtk_widget_grab_focus(GTK_WIDGET(OZ_MANUAL_WINDOW(widget)->search_entry));
}

static void row_cb(OzManualWindow *self, GtkListBoxRow *row) {
  const OzManualEntry *entry = get_entry(self, row);
  visit(self, entry->page, entry->anchor);
}

static GtkWidget *new_line(const char *text) {
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                      PANGO_WRAP_WORD_CHAR, NULL);
}

static void fill_list(OzManualWindow *self) {
  GtkListBoxRow *row;
  while ((row = gtk_list_box_get_row_at_index(self->page_list, 0)) != NULL)
    gtk_list_box_remove(self->page_list, GTK_WIDGET(row));
  g_clear_pointer(&self->entries, g_array_unref);
  self->entries = oz_manual_list(self->manual, gtk_editable_get_text(self->search_entry));
  for (guint i = 0; i < MIN(self->entries->len, MOST_ROWS); i++)
    gtk_list_box_append(self->page_list,
                        new_line(g_array_index(self->entries, OzManualEntry, i).title));
  select_page(self);
}

static void header_cb(GtkListBoxRow *row, GtkListBoxRow *before, gpointer self) {
  const char *group = get_entry(self, row)->group;
  GtkWidget *header = NULL;
  if (before == NULL || get_entry(self, before)->group != group) {
    header = new_line(group);
    gtk_widget_add_css_class(header, "manual-group");
  }
  gtk_list_box_row_set_header(row, header);
}

/* The entry reports a change only after a pause, which Return does not wait for. */
static void first_result_cb(OzManualWindow *self) {
  fill_list(self);
  GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->page_list, 0);
  if (row != NULL)
    row_cb(self, row);
}

static void stop_search_cb(OzManualWindow *self) {
  gtk_editable_set_text(self->search_entry, "");
  gtk_widget_grab_focus(GTK_WIDGET(self->view));
}

static void oz_manual_window_dispose(GObject *object) {
  OzManualWindow *self = OZ_MANUAL_WINDOW(object);
  if (self->owner != NULL && g_object_get_data(G_OBJECT(self->owner), OWNER_KEY) == self)
    g_object_set_data(G_OBJECT(self->owner), OWNER_KEY, NULL);
  g_clear_weak_pointer(&self->owner);
  G_OBJECT_CLASS(oz_manual_window_parent_class)->dispose(object);
}

static void oz_manual_window_finalize(GObject *object) {
  OzManualWindow *self = OZ_MANUAL_WINDOW(object);
  g_array_unref(self->history);
  g_array_unref(self->entries);
  oz_manual_free(self->manual);
  G_OBJECT_CLASS(oz_manual_window_parent_class)->finalize(object);
}

static void oz_manual_window_class_init(OzManualWindowClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = oz_manual_window_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_manual_window_finalize;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  g_type_ensure(OZ_TYPE_MANUAL_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/help/oz-manual-window.ui");
  gtk_widget_class_bind_template_child(widget_class, OzManualWindow, window_title);
  gtk_widget_class_bind_template_child(widget_class, OzManualWindow, search_entry);
  gtk_widget_class_bind_template_child(widget_class, OzManualWindow, page_list);
  gtk_widget_class_bind_template_child(widget_class, OzManualWindow, view);
  gtk_widget_class_bind_template_callback(widget_class, oz_manual_window_go_to);
  gtk_widget_class_bind_template_callback(widget_class, row_cb);
  gtk_widget_class_bind_template_callback(widget_class, fill_list);
  gtk_widget_class_bind_template_callback(widget_class, first_result_cb);
  gtk_widget_class_bind_template_callback(widget_class, stop_search_cb);

  gtk_widget_class_install_action(widget_class, "manual.back", NULL, back_cb);
  gtk_widget_class_install_action(widget_class, "manual.find", NULL, find_cb);
#define BIND(key, modifiers, action)                                                               \
  gtk_widget_class_add_binding_action(widget_class, key, modifiers, action, NULL)
  BIND(GDK_KEY_Left, GDK_ALT_MASK, "manual.back");
  BIND(GDK_KEY_f, GDK_CONTROL_MASK, "manual.find");
  BIND(GDK_KEY_w, GDK_CONTROL_MASK, "window.close");
  BIND(GDK_KEY_Escape, 0, "window.close");
#undef BIND
}

static void oz_manual_window_init(OzManualWindow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->history = g_array_new(FALSE, FALSE, sizeof(Visit));
  gtk_list_box_set_header_func(self->page_list, header_cb, self, NULL);
  /* In a group of its own, it stays usable while the owner has a modal dialog open. */
  g_autoptr(GtkWindowGroup) group = gtk_window_group_new();
  gtk_window_group_add_window(group, GTK_WINDOW(self));
}

OzManualWindow *oz_manual_window_present(GtkWindow *owner, GError **error) {
  OzManualWindow *self = g_object_get_data(G_OBJECT(owner), OWNER_KEY);
  if (self == NULL) {
    OzManual *manual = oz_manual_load(NULL, error);
    if (manual == NULL)
      return NULL;
    self = g_object_new(OZ_TYPE_MANUAL_WINDOW, NULL);
    self->manual = manual;
    g_set_weak_pointer(&self->owner, owner);
    g_object_set_data(G_OBJECT(owner), OWNER_KEY, self);
    g_signal_connect_object(owner, "unrealize", G_CALLBACK(gtk_window_destroy), self,
                            G_CONNECT_SWAPPED);
    first_result_cb(self);
  }
  gtk_window_present(GTK_WINDOW(self));
  return self;
}
