/* The window in which the cohort's protocol is edited. */
#include <glib/gi18n.h>

#include "engine/cohort/oz-cohort-numbering.h"
#include "ui/cohort/oz-cohort-view-private.h"

#define MOST_STRUCTURES 1000

/* It belongs to the window. */
typedef struct {
  OzCohortView *view;
  OzProtocol *former;
  GtkWidget *rows, *problem, *save_button, *add_button, *scroller;
} Editing;

static void editing_free(gpointer data) {
  oz_protocol_free(((Editing *)data)->former);
  g_free(data);
}

static gpointer get_part(GtkWidget *row, const char *name) {
  return g_object_get_data(G_OBJECT(row), name);
}

static OzProtocol *read_rows(const Editing *editing) {
  GPtrArray *structures = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  g_autofree OzLabelSet *required = g_new0(OzLabelSet, 1);
  for (GtkWidget *row = gtk_widget_get_first_child(editing->rows); row != NULL;
       row = gtk_widget_get_next_sibling(row)) {
    OzStructure *structure =
        oz_structure_new(gtk_spin_button_get_value_as_int(get_part(row, "number")));
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(get_part(row, "name"))));
    const OzStructure *former = get_part(row, "structure");
    g_autofree char *shown = oz_structure_display_name(former);
    if (g_str_equal(name, shown)) {
      structure->name = g_strdup(former->name);
      structure->key = g_strdup(former->key);
    } else {
      oz_structure_set_name(structure, *name != '\0' ? oz_term_untranslate(name) : NULL);
    }
    structure->color = oz_color_button_get_color(get_part(row, "color"));
    if (gtk_check_button_get_active(get_part(row, "required")))
      oz_label_set_add(required, structure->number);
    g_ptr_array_add(structures, structure);
  }
  OzProtocol *protocol = oz_protocol_new(structures);
  protocol->required = *required;
  return protocol;
}

static void validate(const Editing *editing) {
  g_autoptr(OzProtocol) protocol = read_rows(editing);
  g_autoptr(GError) error = NULL;
  const gboolean is_valid = oz_protocol_validate(protocol, &error);
  gtk_widget_set_sensitive(editing->save_button, is_valid && protocol->structures->len > 0);
  gtk_widget_set_sensitive(editing->add_button, protocol->structures->len < MOST_STRUCTURES);
  g_object_set(editing->problem, "label", is_valid ? "" : error->message, NULL);
}

static void remove_cb(GtkWidget *button, Editing *editing) {
  gtk_widget_grab_focus(editing->add_button);
  gtk_box_remove(GTK_BOX(editing->rows), gtk_widget_get_parent(button));
  validate(editing);
}

static void add_part(GtkWidget *row, const char *name, GtkWidget *part, const char *label) {
  gtk_accessible_update_property(GTK_ACCESSIBLE(part), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  g_object_set_data(G_OBJECT(row), name, part);
  gtk_box_append(GTK_BOX(row), part);
}

static GtkWidget *add_row(Editing *editing, const OzStructure *structure, gboolean is_required) {
  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 9);
  g_object_set_data_full(G_OBJECT(row), "structure", oz_structure_copy(structure),
                         (GDestroyNotify)oz_structure_free);
  /* The highest number stands for "ignore" while a data set is written. */
  GtkWidget *number = gtk_spin_button_new_with_range(1, G_MAXUINT16 - 1, 1);
  gtk_spin_button_set_value(GTK_SPIN_BUTTON(number), structure->number);
  add_part(row, "number", number, _("Number"));
  GtkWidget *color = g_object_new(OZ_TYPE_COLOR_BUTTON, NULL);
  oz_color_button_set_color(OZ_COLOR_BUTTON(color), structure->color);
  add_part(row, "color", color, _("Colour"));
  g_autofree char *shown = oz_structure_display_name(structure);
  const gboolean is_named = structure->name != NULL || structure->key != NULL;
  GtkWidget *name = g_object_new(GTK_TYPE_ENTRY, "text", is_named ? shown : "", "hexpand", TRUE,
                                 "placeholder-text", _("Name"), "max-length", 200, NULL);
  add_part(row, "name", name, _("Name"));
  GtkWidget *required = gtk_check_button_new_with_label(_("Required"));
  gtk_check_button_set_active(GTK_CHECK_BUTTON(required), is_required);
  add_part(row, "required", required, _("Required"));
  GtkWidget *remove = g_object_new(GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame",
                                   FALSE, "tooltip-text", _("Remove"), NULL);
  add_part(row, "remove", remove, _("Remove"));
  g_signal_connect_swapped(number, "value-changed", G_CALLBACK(validate), editing);
  g_signal_connect_swapped(name, "changed", G_CALLBACK(validate), editing);
  g_signal_connect(remove, "clicked", G_CALLBACK(remove_cb), editing);
  gtk_box_append(GTK_BOX(editing->rows), row);
  return name;
}

static gboolean scroll_cb(gpointer adjustment) {
  gtk_adjustment_set_value(adjustment, gtk_adjustment_get_upper(adjustment));
  return G_SOURCE_REMOVE;
}

/* The rows are being laid out, and would not follow a new value now. */
static void scroll_to_end_cb(GtkAdjustment *adjustment) {
  g_idle_add_full(G_PRIORITY_HIGH, scroll_cb, g_object_ref(adjustment), g_object_unref);
  g_signal_handlers_disconnect_by_func(adjustment, scroll_to_end_cb, NULL);
}

/* Its number is one that no case uses, since unnamed labels go by their numbers. */
static void add_cb(Editing *editing) {
  const OzCohortView *self = editing->view;
  g_autoptr(OzProtocol) protocol = read_rows(editing);
  g_autoptr(OzMask) taken = oz_mask_new(&(OzGrid){0}, 1);
  oz_protocol_give_structures(protocol, taken);
  const guint16 number =
      oz_cohort_suggest_number(self->cohort->cases->pdata[0], self->worklist, taken);
  g_autoptr(OzStructure) structure = oz_structure_new(MAX(number, 1));
  g_signal_connect(gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(editing->scroller)),
                   "changed", G_CALLBACK(scroll_to_end_cb), NULL);
  gtk_widget_grab_focus(add_row(editing, structure, FALSE));
  validate(editing);
}

/* So that the masks which have a structure's old name still have that structure. */
static void keep_former_names(const Editing *editing, OzProtocol *protocol) {
  const GPtrArray *older = editing->former->former_names;
  for (GtkWidget *row = gtk_widget_get_first_child(editing->rows); row != NULL;
       row = gtk_widget_get_next_sibling(row)) {
    const OzStructure *former = get_part(row, "structure");
    const guint16 number = gtk_spin_button_get_value_as_int(get_part(row, "number"));
    oz_protocol_add_former_name(protocol, number, former);
    for (guint i = 0; i < older->len; i++)
      if (((const OzStructure *)older->pdata[i])->number == former->number &&
          (former->name != NULL || former->key != NULL))
        oz_protocol_add_former_name(protocol, number, older->pdata[i]);
  }
}

static void save_cb(Editing *editing) {
  OzCohortView *self = editing->view;
  /* A number that is still being typed counts too. */
  for (GtkWidget *row = gtk_widget_get_first_child(editing->rows); row != NULL;
       row = gtk_widget_get_next_sibling(row))
    gtk_spin_button_update(get_part(row, "number"));
  g_autoptr(OzProtocol) protocol = read_rows(editing);
  keep_former_names(editing, protocol);
  g_autofree char *text = oz_protocol_to_text(protocol);
  if (!oz_protocol_validate(protocol, NULL) ||
      !oz_cohort_view_change(self, &(OzWorklistChange){.protocol = text}))
    return;
  oz_cohort_view_close_window(self);
  oz_cohort_view_refresh(self);
  oz_cohort_view_update(self);
}

static void edit_cb(gpointer data) {
  OzCohortView *self = data;
  g_autoptr(OzProtocol) protocol =
      oz_cohort_get_protocol(self->cohort->cases->pdata[0], self->worklist);
  if (protocol->structures->len > MOST_STRUCTURES) {
    g_autofree char *cause = g_strdup_printf(
        _("This cohort has more than %d structures. List them in its dataset.json."),
        MOST_STRUCTURES);
    oz_feature_host_show_error(self->host, _("Could Not Edit the Protocol"), cause);
    return;
  }
  g_autoptr(GtkBuilder) builder = oz_cohort_view_open_window(self, "oz-cohort-protocol.ui");
  Editing *editing = g_new(Editing, 1);
  *editing = (Editing){self,
                       oz_protocol_copy(protocol),
                       GTK_WIDGET(gtk_builder_get_object(builder, "protocol_rows")),
                       GTK_WIDGET(gtk_builder_get_object(builder, "protocol_problem")),
                       GTK_WIDGET(gtk_builder_get_object(builder, "protocol_save")),
                       GTK_WIDGET(gtk_builder_get_object(builder, "protocol_add")),
                       GTK_WIDGET(gtk_builder_get_object(builder, "protocol_scroller"))};
  g_object_set_data_full(G_OBJECT(self->window), "editing", editing, editing_free);
  for (guint i = 0; i < protocol->structures->len; i++) {
    const OzStructure *structure = protocol->structures->pdata[i];
    add_row(editing, structure, oz_label_set_has(&protocol->required, structure->number));
  }
  g_signal_connect_swapped(editing->add_button, "clicked", G_CALLBACK(add_cb), editing);
  g_signal_connect_swapped(editing->save_button, "clicked", G_CALLBACK(save_cb), editing);
  validate(editing);
  gtk_window_present(self->window);
}

/* A structure can be named after a patient's file. */
static gboolean can_edit(gpointer data) {
  const OzCohortView *self = data;
  return self->cohort != NULL && !oz_cohort_view_hides_identity(self);
}

void oz_cohort_view_init_protocol(OzCohortView *self) {
  static const OzCommand commands[] = {
      {"edit-protocol", N_("Edit the _Protocol…"), NULL, OZ_MENU_NONE, .needs_no_case = TRUE,
       edit_cb, can_edit},
  };
  oz_feature_host_add_commands(self->host, _("Cohort"), commands, G_N_ELEMENTS(commands), self);
}
