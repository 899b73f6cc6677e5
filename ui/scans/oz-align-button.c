/* Says how a second scan is aligned, and opens the controls that register and nudge it. */
#include <glib/gi18n.h>

#include "ui/core/oz-widget.h"
#include "ui/scans/oz-scans-private.h"

struct _OzAlignButton {
  AdwBin parent_instance;

  GtkMenuButton *button;
  GtkLabel *report_label;
  GtkWidget *nudge_buttons;
  GtkSpinButton *step_entry;

  OzScans *scans;
  OzSecondScan second;
};

G_DEFINE_FINAL_TYPE(OzAlignButton, oz_align_button, ADW_TYPE_BIN)

static void update(OzAlignButton *self) {
  const OzAlignment *alignment = oz_scans_get_alignment(self->scans, self->second);
  const OzRegistering *registering = oz_scans_get_registering(self->scans, self->second);
  gtk_widget_set_visible(GTK_WIDGET(self), alignment != NULL);
  if (alignment == NULL) {
    gtk_menu_button_popdown(self->button);
    return;
  }
  const char *label =
      registering->job != NULL ? _("Registering…") : oz_alignment_describe(alignment);
  if (g_strcmp0(label, gtk_menu_button_get_label(self->button)) != 0)
    gtk_menu_button_set_label(self->button, label);
  oz_widget_set_css_class(gtk_widget_get_first_child(GTK_WIDGET(self->button)), "warning",
                          registering->job == NULL && alignment->is_poor && !alignment->is_nudged);
  gtk_label_set_label(self->report_label, registering->report != NULL ? registering->report : "");
  gtk_widget_set_visible(GTK_WIDGET(self->report_label), registering->report != NULL);
}

static void register_cb(GSimpleAction *action, GVariant *parameter, gpointer data) {
  OzAlignButton *self = data;
  const gboolean is_affine = g_str_equal(g_action_get_name(G_ACTION(action)), "affine");
  gtk_menu_button_popdown(self->button);
  oz_scans_register(self->scans, self->second, is_affine ? OZ_ALIGNED_AFFINE : OZ_ALIGNED_RIGID);
}

static void reset_cb(GSimpleAction *action, GVariant *parameter, gpointer data) {
  OzAlignButton *self = data;
  const OzAlignment alignment = oz_alignment_by_position();
  gtk_menu_button_popdown(self->button);
  oz_scans_set_alignment(self->scans, self->second, &alignment);
}

static void nudge_cb(GSimpleAction *action, GVariant *parameter, gpointer data) {
  static const char *const names[OZ_N_NUDGES] = {"left", "right", "up",        "down",
                                                 "on",   "back",  "clockwise", "anticlockwise"};
  OzAlignButton *self = data;
  for (OzNudge nudge = 0; nudge < OZ_N_NUDGES; nudge++)
    if (g_str_equal(names[nudge], g_variant_get_string(parameter, NULL)))
      oz_scans_nudge(self->scans, self->second, nudge, gtk_spin_button_get_value(self->step_entry));
}

void oz_align_button_bind(OzAlignButton *self, OzScans *scans, OzSecondScan second) {
  self->scans = scans;
  self->second = second;
  oz_state_connect_object(scans->state, "prior-changed fusion-changed", G_CALLBACK(update), self);
  g_signal_connect_object(scans->host, "updated", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  update(self);
}

static void oz_align_button_class_init(OzAlignButtonClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/scans/oz-align-button.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzAlignButton, name)
  BIND(button);
  BIND(report_label);
  BIND(nudge_buttons);
  BIND(step_entry);
#undef BIND
}

static void oz_align_button_init(OzAlignButton *self) {
  static const GActionEntry entries[] = {
      {.name = "rigid", .activate = register_cb},
      {.name = "affine", .activate = register_cb},
      {.name = "reset", .activate = reset_cb},
      {.name = "nudge", .activate = nudge_cb, .parameter_type = "s"},
  };
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), self);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "align", G_ACTION_GROUP(actions));
  gtk_widget_init_template(GTK_WIDGET(self));
  /* The arrows mean sides of the picture, also in a language written from the right. */
  gtk_widget_set_direction(self->nudge_buttons, GTK_TEXT_DIR_LTR);
  for (GtkWidget *child = gtk_widget_get_first_child(self->nudge_buttons); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    gtk_widget_set_direction(gtk_button_get_child(GTK_BUTTON(child)), GTK_TEXT_DIR_LTR);
}
