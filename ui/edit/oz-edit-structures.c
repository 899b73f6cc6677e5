/* Adding, changing, locking, merging and deleting structures. */
#include <glib/gi18n.h>

#include "ui/core/oz-drop-down.h"
#include "ui/edit/oz-edit-private.h"
#include "ui/viewer/oz-structure-list.h"

/* A question about one structure of one mask. */
typedef struct {
  OzEdit *edit;
  OzMaskLayer *layer;
  guint16 label; /* 0 for a new one */
  OzAlert *dialog;
  GtkBuilder *builder;
  gboolean has_own_color;
  GArray *heirs; /* guint16, as listed */
} Form;

static gpointer field(const Form *form, const char *id) {
  return gtk_builder_get_object(form->builder, id);
}

static void form_free(gpointer data) {
  Form *form = data;
  oz_mask_layer_unref(form->layer);
  g_object_unref(form->builder);
  g_array_unref(form->heirs);
  g_free(form);
}

static Form *form_new(OzEdit *self, guint16 label, const char *heading, const char *action,
                      const char *child, GCallback accepted_cb) {
  g_type_ensure(OZ_TYPE_COLOR_BUTTON);
  Form *form = g_new(Form, 1);
  *form = (Form){self,
                 oz_mask_layer_ref(oz_edit_get_mask(self)),
                 label,
                 oz_feature_host_new_question(self->host, heading, NULL),
                 gtk_builder_new_from_resource("/org/organza/Organza/edit/oz-structure-forms.ui"),
                 FALSE,
                 g_array_new(FALSE, FALSE, sizeof(guint16))};
  g_object_set_data_full(G_OBJECT(form->dialog), "form", form, form_free);
  oz_alert_set_extra_child(form->dialog, field(form, child));
  oz_alert_add_response(form->dialog, "accept", action);
  oz_alert_mark_suggested(form->dialog, "accept");
  oz_alert_set_default_response(form->dialog, "accept");
  g_signal_connect_swapped(form->dialog, "response::accept", accepted_cb, form);
  return form;
}

static gboolean check_selected(OzEdit *self) {
  g_autoptr(GError) error = NULL;
  oz_editor_check_structure(self->editor, oz_edit_get_selected(self), &error);
  return oz_edit_report(self, error);
}

static const OzStructure *get_selected(OzEdit *self) {
  return oz_mask_find_structure(oz_edit_get_mask(self)->mask, oz_edit_get_selected(self));
}

/* Name, number and colour */

static void color_chosen_cb(Form *form) {
  form->has_own_color = TRUE;
}

/* Anatomy that we know brings its colour. */
static void name_changed_cb(Form *form) {
  const OzTerm *term =
      oz_term_find(oz_term_untranslate(gtk_editable_get_text(field(form, "name"))));
  if (term != NULL && !form->has_own_color)
    oz_color_button_set_color(field(form, "color"), term->color);
}

/* From the text, which the spin button takes as its value only when it is left. */
static guint16 read_number(const Form *form) {
  guint64 number = 0;
  g_ascii_string_to_unsigned(gtk_editable_get_text(field(form, "number")), 10, 1, G_MAXUINT16,
                             &number, NULL);
  return number;
}

static void number_changed_cb(Form *form) {
  /* A closing dialog takes the focus from the spin button, which then rewrites its text. */
  if (!oz_alert_is_open(form->dialog))
    return;
  const guint16 number = read_number(form);
  const OzStructure *other =
      number != form->label ? oz_mask_find_structure(form->layer->mask, number) : NULL;
  g_autofree char *name = other != NULL ? oz_state_name_structure(form->edit->state, other) : NULL;
  g_autofree char *problem =
      other != NULL ? g_strdup_printf(_("Number %d belongs to “%s”"), number, name) : NULL;
  gtk_label_set_label(field(form, "problem"), problem);
  gtk_widget_set_visible(field(form, "problem"), problem != NULL);
  oz_alert_set_response_enabled(form->dialog, "accept", number != 0 && other == NULL);
}

static void properties_accepted_cb(Form *form) {
  OzEdit *self = form->edit;
  const OzStructure *old = oz_mask_find_structure(form->layer->mask, form->label);
  g_autoptr(OzStructure) structure = old != NULL ? oz_structure_copy(old) : oz_structure_new(1);
  g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(field(form, "name"))));
  g_autofree char *shown = oz_state_name_structure(self->state, structure);
  /* A name that was only shown translated, or withheld, stays as it is stored. */
  if (structure->name == NULL || !g_str_equal(name, shown))
    oz_structure_set_name(structure, *name != '\0' ? oz_term_untranslate(name) : NULL);
  structure->number = read_number(form);
  structure->color = oz_color_button_get_color(field(form, "color"));
  g_autoptr(GError) error = NULL;
  if (old == NULL || g_strcmp0(old->name, structure->name) != 0)
    oz_feature_host_number_structure(self->host, form->label, structure);
  /* In a cohort, the mask can have the new structure already. */
  const gboolean is_there = oz_mask_find_structure(form->layer->mask, structure->number) != NULL;
  const guint16 label = form->label == 0 && is_there ? structure->number : form->label;
  if (label != 0 ? oz_editor_change_structure(self->editor, label, structure, &error)
                 : oz_editor_add_structure(self->editor, structure, &error))
    oz_state_select(self->state, OZ_ROLE_MASK, structure->number);
  oz_edit_report(self, error);
}

static void ask_properties(OzEdit *self, const OzStructure *structure, gboolean is_new) {
  Form *form =
      form_new(self, is_new ? 0 : structure->number,
               is_new ? _("Add a Structure") : _("Change the Structure"),
               is_new ? _("_Add") : _("C_hange"), "properties", G_CALLBACK(properties_accepted_cb));
  g_autofree char *name = oz_state_name_structure(self->state, structure);
  form->has_own_color = structure->name != NULL;
  gtk_editable_set_text(field(form, "name"), structure->name != NULL ? name : "");
  gtk_spin_button_set_value(field(form, "number"), structure->number);
  oz_color_button_set_color(field(form, "color"), structure->color);
  g_signal_connect_swapped(field(form, "name"), "changed", G_CALLBACK(name_changed_cb), form);
  g_signal_connect_swapped(field(form, "number"), "changed", G_CALLBACK(number_changed_cb), form);
  g_signal_connect_swapped(field(form, "color"), "chosen", G_CALLBACK(color_chosen_cb), form);
  g_object_set(gtk_editable_get_delegate(field(form, "number")), "activates-default", TRUE, NULL);
  oz_alert_present(form->dialog);
  gtk_widget_grab_focus(field(form, "name"));
}

/* A mask that is made for this comes with its cohort's structures, or with a first one that needs
 * only a name. */
static void add_cb(gpointer data) {
  OzEdit *self = data;
  const gboolean had_mask = oz_edit_get_mask(self) != NULL;
  if (!oz_edit_need_mask(self))
    return;
  g_autoptr(OzStructure) structure = oz_structure_new(
      MAX(oz_feature_host_suggest_number(self->host, oz_editor_suggest_number(self->editor)), 1));
  const gboolean is_new = had_mask || get_selected(self)->name != NULL;
  ask_properties(self, is_new ? structure : get_selected(self), is_new);
}

static void change_cb(gpointer self) {
  if (check_selected(self))
    ask_properties(self, get_selected(self), FALSE);
}

/* Merging, deleting and locking */

static void merge_accepted_cb(Form *form) {
  const guint16 heir =
      g_array_index(form->heirs, guint16, gtk_drop_down_get_selected(field(form, "heir")));
  g_autoptr(GError) error = NULL;
  if (oz_editor_remove_structure(form->edit->editor, form->label, heir, &error))
    oz_state_select(form->edit->state, OZ_ROLE_MASK, heir);
  oz_edit_report(form->edit, error);
}

static void merge_cb(gpointer data) {
  OzEdit *self = data;
  if (!check_selected(self))
    return;
  Form *form = form_new(self, oz_edit_get_selected(self), _("Merge the Structure"), _("_Merge"),
                        "heir", G_CALLBACK(merge_accepted_cb));
  g_autofree char *own_name = oz_state_name_structure(self->state, get_selected(self));
  g_autofree char *body = g_strdup_printf(_("“%s” becomes part of:"), own_name);
  oz_alert_set_safe_body(form->dialog, body);
  const GPtrArray *structures = form->layer->mask->structures;
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *structure = structures->pdata[i];
    g_autofree char *name = oz_state_name_structure(self->state, structure);
    if (structure->number == form->label)
      continue;
    gtk_string_list_append(field(form, "heir_names"), name);
    g_array_append_val(form->heirs, structure->number);
  }
  oz_drop_down_offer_search(field(form, "heir"), form->heirs->len > OZ_STRUCTURES_AT_A_GLANCE);
  oz_alert_present(form->dialog);
}

static void delete_cb(gpointer data) {
  OzEdit *self = data;
  g_autofree char *name = oz_state_name_structure(self->state, get_selected(self));
  g_autofree char *done = g_strdup_printf(_("Deleted “%s”. Ctrl+Z brings it back."), name);
  g_autoptr(GError) error = NULL;
  oz_editor_remove_structure(self->editor, oz_edit_get_selected(self), 0, &error);
  if (oz_edit_report(self, error))
    oz_feature_host_show_toast(self->host, done);
}

static void lock_cb(gpointer data) {
  OzEdit *self = data;
  const guint16 label = oz_edit_get_selected(self);
  g_autoptr(GError) error = NULL;
  oz_editor_lock_structure(self->editor, label,
                           !oz_mask_layer_is_locked(oz_edit_get_mask(self), label), &error);
  oz_edit_report(self, error);
}

static gboolean has_selection_cb(gpointer self) {
  return oz_edit_can_edit(self) && oz_edit_get_selected(self) != 0;
}

static gboolean can_merge_cb(gpointer self) {
  return has_selection_cb(self) && oz_edit_get_mask(self)->mask->structures->len > 1;
}

static const OzCommand commands[] = {
    {"add-structure", N_("Add a Structure…"), "Insert <Control><Shift>n", .run = add_cb,
     oz_edit_can_edit},
    {"change-structure", N_("_Name, Number and Colour…"), "F2", OZ_MENU_STRUCTURE, .run = change_cb,
     has_selection_cb},
    {"lock-structure", N_("_Lock or Unlock"), "<Shift>l", OZ_MENU_STRUCTURE, .run = lock_cb,
     has_selection_cb},
    {"merge-structure", N_("_Merge Into…"), NULL, OZ_MENU_STRUCTURE, .run = merge_cb, can_merge_cb},
    {"delete-structure", N_("_Delete"), "<Shift>Delete", OZ_MENU_STRUCTURE, .run = delete_cb,
     has_selection_cb},
};

void oz_edit_add_structure_commands(OzEdit *self) {
  oz_feature_host_add_commands(self->host, _("Correcting"), commands, G_N_ELEMENTS(commands), self);
}
