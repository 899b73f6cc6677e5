#include "ui/core/oz-toast.h"

#define SECONDS_SHOWN 5

struct _OzToast {
  AdwBin parent_instance;

  GtkRevealer *revealer;
  GtkLabel *toast_label;
  GtkEventControllerMotion *pointer;
  guint timer;
};

G_DEFINE_FINAL_TYPE(OzToast, oz_toast, ADW_TYPE_BIN)

void oz_toast_dismiss(OzToast *self) {
  g_clear_handle_id(&self->timer, g_source_remove);
  gtk_revealer_set_reveal_child(self->revealer, FALSE);
}

/* It stays for as long as the pointer is on it. */
static gboolean timer_cb(gpointer data) {
  OzToast *self = data;
  if (!gtk_event_controller_motion_contains_pointer(self->pointer))
    oz_toast_dismiss(self);
  return G_SOURCE_CONTINUE;
}

void oz_toast_show(OzToast *self, const char *text) {
  gtk_label_set_text(self->toast_label, text);
  gtk_revealer_set_reveal_child(self->revealer, TRUE);
  g_clear_handle_id(&self->timer, g_source_remove);
  self->timer = g_timeout_add_seconds(SECONDS_SHOWN, timer_cb, self);
}

void oz_toast_clear(OzToast *self) {
  gtk_label_set_text(self->toast_label, "");
  oz_toast_dismiss(self);
}

static void oz_toast_dispose(GObject *object) {
  g_clear_handle_id(&OZ_TOAST(object)->timer, g_source_remove);
  G_OBJECT_CLASS(oz_toast_parent_class)->dispose(object);
}

static void oz_toast_class_init(OzToastClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_toast_dispose;
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_ALERT);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/core/oz-toast.ui");
  gtk_widget_class_bind_template_child(widget_class, OzToast, revealer);
  gtk_widget_class_bind_template_child(widget_class, OzToast, toast_label);
  gtk_widget_class_bind_template_child(widget_class, OzToast, pointer);
  gtk_widget_class_bind_template_callback(widget_class, oz_toast_dismiss);
}

static void oz_toast_init(OzToast *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
