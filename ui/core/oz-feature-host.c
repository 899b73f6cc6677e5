#include "ui/core/oz-feature-host-private.h"

#include <glib/gi18n.h>

#include "ui/core/oz-services.h"
#include "ui/core/oz-state-scans.h"

typedef struct {
  OzState *state;
  OzServices services;
  OzFileJobs jobs;
  OzHostDialogs dialogs;
  GtkWidget *folder_page; /* hides the case; or NULL */
  char *folder;
} OzFeatureHostPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(OzFeatureHost, oz_feature_host, ADW_TYPE_APPLICATION_WINDOW)

enum { UPDATED, LEAVING_CASE, CLOSING, N_SIGNALS };
static guint signals[N_SIGNALS];

static OzFeatureHostPrivate *get_private(OzFeatureHost *self) {
  return oz_feature_host_get_instance_private(self);
}

OzState *oz_feature_host_get_state(OzFeatureHost *self) {
  return get_private(self)->state;
}

OzServices *oz_feature_host_get_services(OzFeatureHost *self) {
  return &get_private(self)->services;
}

OzFileJobs *oz_feature_host_get_jobs(OzFeatureHost *self) {
  return &get_private(self)->jobs;
}

OzHostDialogs *oz_feature_host_get_dialogs(OzFeatureHost *self) {
  return &get_private(self)->dialogs;
}

void oz_feature_host_start_file_job(OzFeatureHost *self, OzJob **slot, const char *title,
                                    const OzJobKind *kind, gpointer owner, gpointer data) {
  oz_job_start(slot, kind, owner, data);
  oz_job_set_title(*slot, title);
  oz_feature_host_update(self);
}

void oz_feature_host_update(OzFeatureHost *self) {
  g_signal_emit(self, signals[UPDATED], 0);
}

/* The case */

OzDocument *oz_feature_host_get_document(OzFeatureHost *self) {
  return oz_state_get_document(get_private(self)->state);
}

OzEditor *oz_feature_host_get_editor(OzFeatureHost *self) {
  const OzDocument *document = oz_feature_host_get_document(self);
  return document != NULL ? oz_document_get_editor(document) : NULL;
}

OzCase *oz_feature_host_get_case(OzFeatureHost *self) {
  return oz_state_get_case(get_private(self)->state);
}

gboolean oz_feature_host_shows_case(OzFeatureHost *self) {
  return oz_feature_host_get_case(self) != NULL && get_private(self)->folder_page == NULL;
}

OzMaskLayer *oz_feature_host_get_layer(OzFeatureHost *self, OzRole role) {
  return oz_state_get_layer(get_private(self)->state, role);
}

/* Ends whatever was started for the open case. */
static void leave_case(OzFeatureHost *self) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    oz_job_cancel(&get_private(self)->jobs.loading[role]);
  oz_feature_host_withdraw_questions(self);
  oz_feature_host_close_chooser(self);
  g_signal_emit(self, signals[LEAVING_CASE], 0);
}

void oz_feature_host_set_document(OzFeatureHost *self, OzDocument *document, OzContrast contrast) {
  leave_case(self);
  get_private(self)->folder_page = NULL;
  oz_state_set_document(get_private(self)->state, document, contrast);
  oz_feature_host_focus_viewer(self);
}

void oz_feature_host_set_case(OzFeatureHost *self, OzCase *open_case, OzContrast contrast) {
  g_autofree char *folder = oz_journal_get_folder();
  oz_feature_host_set_document(self, oz_document_new(open_case, oz_journal_file_new(folder)),
                               contrast);
}

gboolean oz_feature_host_swap_scans(OzFeatureHost *self) {
  OzFeatureHostPrivate *priv = get_private(self);
  const OzFileJobs *jobs = &priv->jobs;
  if (oz_feature_host_is_segmenting(self)) {
    oz_feature_host_show_toast(self,
                               _("A model is running on this scan. Wait for it, or stop it."));
    return FALSE;
  }
  if (jobs->loading[OZ_ROLE_MASK] != NULL || jobs->loading[OZ_ROLE_TRUTH] != NULL ||
      jobs->saving != NULL || jobs->exporting != NULL) {
    oz_feature_host_show_toast(self, _("A file of this scan is still being read or written"));
    return FALSE;
  }
  leave_case(self);
  oz_state_swap_scans(priv->state);
  return TRUE;
}

void oz_feature_host_set_layer(OzFeatureHost *self, OzRole role, OzMaskLayer *layer) {
  OzMaskLayer *truth = oz_feature_host_get_layer(self, OZ_ROLE_TRUTH);
  if (role == OZ_ROLE_TRUTH && truth != NULL)
    oz_state_remove_layer(get_private(self)->state, truth);
  if (role == OZ_ROLE_MASK)
    oz_feature_host_add_mask(self, layer);
  else if (layer != NULL)
    oz_state_add_layer(get_private(self)->state, layer);
}

void oz_feature_host_add_undo_step(OzFeatureHost *self, const char *title,
                                   void (*exchange)(gpointer data), gpointer data,
                                   GDestroyNotify free_data) {
  OzEditor *editor = oz_feature_host_get_editor(self);
  if (editor != NULL)
    oz_editor_add_exchange(editor, title, exchange, data, free_data);
  else
    free_data(data);
}

void oz_feature_host_shut_down(OzFeatureHost *self) {
  OzFeatureHostPrivate *priv = get_private(self);
  g_signal_emit(self, signals[CLOSING], 0);
  oz_job_cancel(&priv->jobs.opening);
  oz_job_cancel(&priv->jobs.saving);
  leave_case(self);
  if (oz_feature_host_get_case(self) != NULL)
    oz_state_set_document(priv->state, NULL, (OzContrast){1, 0});
}

/* Tools */

void oz_feature_host_choose_tool(OzFeatureHost *self, const char *id) {
  g_action_group_change_action_state(G_ACTION_GROUP(self), "tool", g_variant_new_string(id));
}

void oz_feature_host_add_drawing(OzFeatureHost *self, OzDrawFunc draw, gpointer data) {
  oz_toolbox_add_drawing(oz_state_get_toolbox(get_private(self)->state), draw, data);
}

void oz_feature_host_redraw_tools(OzFeatureHost *self) {
  oz_toolbox_redraw(oz_state_get_toolbox(get_private(self)->state));
}

/* A folder's page */

void oz_feature_host_show_folder_page(OzFeatureHost *self, GtkWidget *page, const char *folder) {
  OzFeatureHostPrivate *priv = get_private(self);
  oz_toolbox_release(oz_state_get_toolbox(priv->state));
  priv->folder_page = page;
  g_free(priv->folder);
  priv->folder = g_strdup(folder);
  oz_feature_host_update(self);
  if (oz_feature_host_shows_case(self))
    oz_feature_host_focus_viewer(self);
}

GtkWidget *oz_feature_host_get_folder_page(OzFeatureHost *self) {
  return get_private(self)->folder_page;
}

const char *oz_feature_host_get_folder(OzFeatureHost *self) {
  return get_private(self)->folder;
}

/* What the window provides */

void oz_feature_host_add_commands(OzFeatureHost *self, const char *group, const OzCommand *commands,
                                  gsize count, gpointer data) {
  OZ_FEATURE_HOST_GET_CLASS(self)->add_commands(self, group, commands, count, data);
}

void oz_feature_host_add_tool(OzFeatureHost *self, const OzTool *tool, GtkWidget *options,
                              gpointer data) {
  OZ_FEATURE_HOST_GET_CLASS(self)->add_tool(self, tool, options, data);
}

void oz_feature_host_add_widget(OzFeatureHost *self, OzPlace place, GtkWidget *widget) {
  OZ_FEATURE_HOST_GET_CLASS(self)->add_widget(self, place, widget);
}

void oz_feature_host_add_page(OzFeatureHost *self, const char *name, const char *title,
                              GtkWidget *page) {
  OZ_FEATURE_HOST_GET_CLASS(self)->add_page(self, name, title, page);
}

void oz_feature_host_show_page(OzFeatureHost *self, const char *name) {
  OZ_FEATURE_HOST_GET_CLASS(self)->show_page(self, name);
}

void oz_feature_host_add_strip(OzFeatureHost *self, OzPlane plane, GtkWidget *strip) {
  OZ_FEATURE_HOST_GET_CLASS(self)->add_strip(self, plane, strip);
}

void oz_feature_host_focus_viewer(OzFeatureHost *self) {
  OZ_FEATURE_HOST_GET_CLASS(self)->focus_viewer(self);
}

/* The type */

static void oz_feature_host_finalize(GObject *object) {
  OzFeatureHostPrivate *priv = get_private(OZ_FEATURE_HOST(object));
  /* The features' data goes with the parent, and may look at the state until then. */
  OzState *state = priv->state;
  g_ptr_array_unref(priv->dialogs.questions);
  g_ptr_array_unref(priv->dialogs.held_errors);
  g_free(priv->folder);
  G_OBJECT_CLASS(oz_feature_host_parent_class)->finalize(object);
  g_object_unref(state);
}

static guint signal_new(const char *name, guint class_offset) {
  return g_signal_new(name, OZ_TYPE_FEATURE_HOST, G_SIGNAL_RUN_FIRST, class_offset, NULL, NULL,
                      NULL, G_TYPE_NONE, 0);
}

static void oz_feature_host_class_init(OzFeatureHostClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = oz_feature_host_finalize;
  signals[UPDATED] = signal_new("updated", G_STRUCT_OFFSET(OzFeatureHostClass, update));
  signals[LEAVING_CASE] = signal_new("leaving-case", 0);
  signals[CLOSING] = signal_new("closing", 0);
}

static void oz_feature_host_init(OzFeatureHost *self) {
  OzFeatureHostPrivate *priv = get_private(self);
  priv->state = oz_state_new();
  priv->dialogs.questions = g_ptr_array_new_with_free_func(g_object_unref);
  priv->dialogs.held_errors = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
}
