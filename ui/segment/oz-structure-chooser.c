#include "ui/segment/oz-structure-chooser.h"

#include <glib/gi18n.h>

#include "engine/volume/oz-term-group.h"

struct _OzStructureChooser {
  AdwBin parent_instance;

  GtkMenuButton *button;
  GtkEditable *search;
  GtkListBox *list;

  OzModel *model;
  /* A GtkCheckButton for each structure, made when the popover first opens. */
  GPtrArray *checks;
  GHashTable *group_checks; /* by OzTermGroup */
  gboolean is_setting;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE(OzStructureChooser, oz_structure_chooser, ADW_TYPE_BIN)

static const OzTermGroup *group_of(gpointer check) {
  return g_object_get_data(check, "group");
}

GArray *oz_structure_chooser_dup_labels(OzStructureChooser *self) {
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(guint16));
  for (guint i = 0; i < self->checks->len; i++) {
    const OzStructure *structure = oz_model_get_structures(self->model)->pdata[i];
    if (gtk_check_button_get_active(self->checks->pdata[i]))
      g_array_append_val(labels, structure->number);
  }
  return labels->len > 0 && labels->len < self->checks->len ? g_steal_pointer(&labels) : NULL;
}

static void update_group_cb(gpointer group, gpointer check, gpointer data) {
  const OzStructureChooser *self = data;
  guint n_members = 0, n_chosen = 0;
  for (guint i = 0; i < self->checks->len; i++) {
    const gboolean is_member = group_of(self->checks->pdata[i]) == group;
    n_members += is_member;
    n_chosen += is_member && gtk_check_button_get_active(self->checks->pdata[i]);
  }
  gtk_check_button_set_active(check, n_chosen == n_members);
  gtk_check_button_set_inconsistent(check, n_chosen > 0 && n_chosen < n_members);
}

static void update(OzStructureChooser *self) {
  if (self->is_setting)
    return;
  self->is_setting = TRUE;
  g_hash_table_foreach(self->group_checks, update_group_cb, self);
  self->is_setting = FALSE;
  g_autoptr(GArray) labels = oz_structure_chooser_dup_labels(self);
  g_autofree char *text =
      labels != NULL
          ? g_strdup_printf(ngettext("Only %u structure", "Only %u structures", labels->len),
                            labels->len)
          : g_strdup(_("All structures"));
  gtk_menu_button_set_label(self->button, text);
  g_signal_emit(self, changed_signal, 0);
}

/* Of a group, or of all for NULL. */
static void set_all(OzStructureChooser *self, const OzTermGroup *group, gboolean is_chosen) {
  if (self->is_setting)
    return;
  self->is_setting = TRUE;
  for (guint i = 0; i < self->checks->len; i++)
    if (group == NULL || group_of(self->checks->pdata[i]) == group)
      gtk_check_button_set_active(self->checks->pdata[i], is_chosen);
  self->is_setting = FALSE;
  update(self);
}

static void group_toggled_cb(OzStructureChooser *self, GtkCheckButton *check) {
  set_all(self, group_of(check), gtk_check_button_get_active(check));
}

static void reset_cb(OzStructureChooser *self) {
  set_all(self, NULL, FALSE);
  gtk_menu_button_popdown(self->button);
}

static GtkWidget *add_check(OzStructureChooser *self, const char *name, const OzTermGroup *group,
                            int position, GCallback toggled) {
  GtkWidget *check = gtk_check_button_new_with_label(name);
  g_object_set_data(G_OBJECT(check), "group", (gpointer)group);
  g_signal_connect_swapped(check, "toggled", toggled, self);
  gtk_list_box_insert(self->list, check, position);
  gtk_widget_set_focusable(gtk_widget_get_parent(check), FALSE);
  return check;
}

/* The groups come first. */
static void fill_cb(GtkMenuButton *button, gpointer data) {
  OzStructureChooser *self = data;
  const GPtrArray *structures = oz_model_get_structures(self->model);
  for (guint i = self->checks->len; i < structures->len; i++) {
    const OzTermGroup *group = oz_term_get_group(((OzStructure *)structures->pdata[i])->key);
    g_autofree char *name = oz_structure_display_name(structures->pdata[i]);
    g_ptr_array_add(self->checks, add_check(self, name, group, -1, G_CALLBACK(update)));
    if (group == NULL || g_hash_table_contains(self->group_checks, group))
      continue;
    GtkWidget *check =
        add_check(self, _(group->name), group, (int)g_hash_table_size(self->group_checks),
                  G_CALLBACK(group_toggled_cb));
    gtk_widget_add_css_class(check, "heading");
    g_hash_table_insert(self->group_checks, (gpointer)group, check);
  }
  gtk_editable_set_text(self->search, "");
}

static gboolean matches_cb(GtkListBoxRow *row, gpointer data) {
  const OzStructureChooser *self = data;
  GtkCheckButton *check = GTK_CHECK_BUTTON(gtk_list_box_row_get_child(row));
  return g_str_match_string(gtk_editable_get_text(self->search), gtk_check_button_get_label(check),
                            TRUE);
}

void oz_structure_chooser_set_model(OzStructureChooser *self, OzModel *model) {
  if (model == self->model)
    return;
  g_clear_pointer(&self->model, oz_model_unref);
  self->model = oz_model_ref(model);
  g_ptr_array_set_size(self->checks, 0);
  g_hash_table_remove_all(self->group_checks);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0)) != NULL;)
    gtk_list_box_remove(self->list, GTK_WIDGET(row));
  gtk_widget_set_visible(GTK_WIDGET(self), oz_model_is_task(model));
  update(self);
}

static void oz_structure_chooser_finalize(GObject *object) {
  OzStructureChooser *self = OZ_STRUCTURE_CHOOSER(object);
  g_clear_pointer(&self->model, oz_model_unref);
  g_ptr_array_unref(self->checks);
  g_hash_table_unref(self->group_checks);
  G_OBJECT_CLASS(oz_structure_chooser_parent_class)->finalize(object);
}

static void oz_structure_chooser_class_init(OzStructureChooserClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = oz_structure_chooser_finalize;
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/organza/Organza/segment/oz-structure-chooser.ui");
  gtk_widget_class_bind_template_child(widget_class, OzStructureChooser, button);
  gtk_widget_class_bind_template_child(widget_class, OzStructureChooser, search);
  gtk_widget_class_bind_template_child(widget_class, OzStructureChooser, list);
  gtk_widget_class_bind_template_callback(widget_class, reset_cb);
  changed_signal = g_signal_new("changed", OZ_TYPE_STRUCTURE_CHOOSER, G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 0);
}

static void oz_structure_chooser_init(OzStructureChooser *self) {
  self->checks = g_ptr_array_new();
  self->group_checks = g_hash_table_new(NULL, NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_menu_button_set_create_popup_func(self->button, fill_cb, self, NULL);
  gtk_list_box_set_filter_func(self->list, matches_cb, self, NULL);
  g_signal_connect_object(self->search, "changed", G_CALLBACK(gtk_list_box_invalidate_filter),
                          self->list, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->search, "stop-search", G_CALLBACK(gtk_menu_button_popdown),
                          self->button, G_CONNECT_SWAPPED);
}
