/* Edits that are on the screen but not yet in the mask: a preview, an open polygon, and a command
 * that is still being computed. What depends on the mask waits for them. */
#include <glib/gi18n.h>

#include "ui/edit/oz-edit-preview.h"

static gboolean is_applying(OzEdit *self) {
  return oz_edit_preview_is_applying(self->preview) || oz_edit_preview_is_started(self->command) ||
         self->islands->len > 0;
}

static void tell(OzEdit *self, gboolean go_on) {
  const OzFinishedFunc finished = self->waiting.finished;
  self->waiting.finished = NULL;
  if (finished != NULL)
    finished(self->waiting.data, go_on);
}

static void waiting_idle_cb(gpointer data) {
  OzEdit *self = data;
  self->waiting.idle = 0;
  if (self->waiting.question == NULL && !is_applying(self))
    tell(self, TRUE);
}

/* In an idle, since a preview that has just stopped is yet to apply its label edit. */
void oz_edit_check_waiting(OzEdit *self) {
  if (self->waiting.finished != NULL && self->waiting.idle == 0)
    self->waiting.idle = g_idle_add_once(waiting_idle_cb, self);
}

void oz_edit_stop_waiting(OzEdit *self) {
  g_clear_handle_id(&self->waiting.idle, g_source_remove);
  g_clear_weak_pointer(&self->waiting.question);
  self->waiting.finished = NULL;
}

static void answered_cb(OzEdit *self, const char *response, OzAlert *question) {
  const gboolean applies = g_str_equal(response, "apply");
  /* The answer can end the window, which GTK 4.8 does not expect of a dialog that has closed. */
  oz_alert_set_parent(question, NULL);
  g_clear_weak_pointer(&self->waiting.question);
  if (!applies && !g_str_equal(response, "discard")) {
    tell(self, FALSE);
    return;
  }
  if (!oz_edit_preview_has_change(self->preview))
    oz_edit_end_polygon(self, applies);
  else if (applies)
    oz_edit_preview_apply(self->preview);
  else
    oz_edit_cancel_preview(self);
  oz_edit_check_waiting(self);
}

static void ask(OzEdit *self, const char *heading, const char *body) {
  OzAlert *question = oz_feature_host_new_question(self->host, heading, body);
  oz_alert_add_response(question, "discard", _("_Discard"));
  oz_alert_add_response(question, "apply", _("_Apply"));
  oz_alert_mark_destructive(question, "discard");
  oz_alert_mark_suggested(question, "apply");
  oz_alert_set_default_response(question, "apply");
  g_signal_connect_swapped(question, "response", G_CALLBACK(answered_cb), self);
  g_set_weak_pointer(&self->waiting.question, question);
  oz_alert_present(question);
}

gboolean oz_edit_finish_edits(OzFeatureHost *host, OzFinishedFunc finished, gpointer data) {
  OzEdit *self = oz_edit_get(host);
  oz_feature_host_withdraw_question(host, self->waiting.question);
  oz_edit_stop_waiting(self);
  const gboolean has_preview = oz_edit_preview_has_change(self->preview);
  if (!is_applying(self) && !has_preview && !oz_edit_has_polygon(self))
    return TRUE;
  self->waiting.finished = finished;
  self->waiting.data = data;
  if (is_applying(self))
    return FALSE;
  if (has_preview) {
    g_autofree char *body =
        g_strdup_printf(_("What “%s” shows is not part of the mask yet."),
                        oz_operation_get_title(oz_edit_preview_get_operation(self->preview)->kind));
    ask(self, _("Apply the Preview?"), body);
  } else {
    ask(self, _("Apply the Polygon?"), _("It is still open, and not part of the mask yet."));
  }
  return FALSE;
}
