#include "ui/compare/oz-leave-out-check.h"

#include <glib/gi18n.h>

#include "engine/metrics/oz-metric-table.h"
#include "ui/core/oz-widget.h"

struct _OzLeaveOutCheck {
  GtkCheckButton parent_instance;
  OzState *state; /* which the comparison keeps */
  OzLiveComparison *live;
  OzLeaveOut choice;
  int count; /* as the label says */
};

G_DEFINE_FINAL_TYPE(OzLeaveOutCheck, oz_leave_out_check, GTK_TYPE_CHECK_BUTTON)

static void oz_leave_out_check_toggled(GtkCheckButton *check) {
  OzLeaveOutCheck *self = OZ_LEAVE_OUT_CHECK(check);
  const OzLeaveOut others = oz_live_comparison_get_leave_out(self->live) & ~self->choice;
  oz_live_comparison_set_leave_out(
      self->live, others | (gtk_check_button_get_active(check) ? self->choice : 0));
}

static void update(OzLeaveOutCheck *self) {
  const OzComparison *comparison = oz_state_get_comparison(self->state);
  const int n = comparison != NULL ? oz_metric_table_count_one_sided(comparison, self->choice) : 0;
  gtk_check_button_set_active(GTK_CHECK_BUTTON(self),
                              (oz_live_comparison_get_leave_out(self->live) & self->choice) != 0);
  if (n == self->count)
    return;
  self->count = n;
  g_autofree char *text =
      g_strdup_printf(self->choice == OZ_LEAVE_OUT_UNLABELLED
                          ? ngettext("Leave out %d structure that the truth never labels",
                                     "Leave out %d structures that the truth never labels", n)
                          : ngettext("Leave out %d structure that the mask does not know",
                                     "Leave out %d structures that the mask does not know", n),
                      n);
  gtk_check_button_set_label(GTK_CHECK_BUTTON(self), text);
  gtk_widget_set_visible(GTK_WIDGET(self), n > 0);
}

static void oz_leave_out_check_finalize(GObject *object) {
  g_object_unref(OZ_LEAVE_OUT_CHECK(object)->live);
  G_OBJECT_CLASS(oz_leave_out_check_parent_class)->finalize(object);
}

static void oz_leave_out_check_class_init(OzLeaveOutCheckClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = oz_leave_out_check_finalize;
  GTK_CHECK_BUTTON_CLASS(klass)->toggled = oz_leave_out_check_toggled;
}

static void oz_leave_out_check_init(OzLeaveOutCheck *self) {
  oz_widget_set_tooltip(GTK_WIDGET(self),
                        _("Keep them out of the means, instead of counting them with Dice 0"));
}

GtkWidget *oz_leave_out_check_new(OzState *state, OzLiveComparison *live, OzLeaveOut choice) {
  OzLeaveOutCheck *self = g_object_new(OZ_TYPE_LEAVE_OUT_CHECK, "visible", FALSE, NULL);
  self->live = g_object_ref(live);
  self->state = state;
  self->choice = choice;
  oz_state_connect_object(state, "notify::comparison labels-changed", G_CALLBACK(update), self);
  return GTK_WIDGET(self);
}
