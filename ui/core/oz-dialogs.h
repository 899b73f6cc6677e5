/* Alerts, About and the list of shortcuts. The types behind these depend on the version of
 * libadwaita, so no other file names them. */
#pragma once

#include "ui/core/oz-state.h"

/* A message or a question, with a button for each response. It emits "response" (const char *id),
 * whose detail is the id. As a window does, it belongs to nobody and goes once it has closed. */
#define OZ_TYPE_ALERT (oz_alert_get_type())
G_DECLARE_FINAL_TYPE(OzAlert, oz_alert, OZ, ALERT, GObject)

/* `body` is plain text or NULL, and loses its names while `state` hides identity. */
OzAlert *oz_alert_new(GtkWindow *parent, OzState *state, const char *heading, const char *body);
/* For text whose names the caller has made safe to show. */
void oz_alert_set_safe_body(OzAlert *self, const char *body);
void oz_alert_set_parent(OzAlert *self, GtkWindow *parent);

void oz_alert_set_extra_child(OzAlert *self, GtkWidget *child);
GtkWidget *oz_alert_get_extra_child(OzAlert *self);

void oz_alert_add_response(OzAlert *self, const char *id, const char *label);
gboolean oz_alert_has_response(OzAlert *self, const char *id);
void oz_alert_set_response_enabled(OzAlert *self, const char *id, gboolean enabled);
void oz_alert_mark_suggested(OzAlert *self, const char *id);
void oz_alert_mark_destructive(OzAlert *self, const char *id);
/* The responses that Return and Escape give. */
void oz_alert_set_default_response(OzAlert *self, const char *id);
void oz_alert_set_close_response(OzAlert *self, const char *id);

void oz_alert_present(OzAlert *self);
gboolean oz_alert_is_open(OzAlert *self);
/* Closes it without a response. */
void oz_alert_dismiss(OzAlert *self);

void oz_dialogs_show_about(GtkWindow *parent, const char *comments, const char *translators);

typedef struct {
  const char *group, *label; /* translated; the label is as in a menu */
  const char *keys;          /* as a command's */
} OzShortcut;

/* Those of one group follow each other. */
void oz_dialogs_show_shortcuts(GtkWindow *parent, const OzShortcut *shortcuts, gsize count);
