/* Seeing to it that an unsaved mask is never dropped unasked. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

typedef struct {
  OzPendingAction pending;     /* waits for an answer about unsaved work, or for a write */
  GPtrArray *discarded_layers; /* OzMaskLayer that the user has given up for that action */
  OzAlert *question;           /* weak */
  guint inhibitor;             /* against logging out with unsaved work */
} Guard;

static Guard *get_guard(OzFeatureHost *host) {
  return g_object_get_data(G_OBJECT(host), "unsaved-guard");
}

static OzPendingAction take_pending(OzFeatureHost *host) {
  OzPendingAction action = get_guard(host)->pending;
  get_guard(host)->pending = (OzPendingAction){0};
  g_clear_pointer(&get_guard(host)->discarded_layers, g_ptr_array_unref);
  return action;
}

static void action_clear(OzPendingAction *action) {
  if (action->free_data != NULL)
    action->free_data(action->data);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzPendingAction, action_clear)

void oz_unsaved_drop_pending(OzFeatureHost *host) {
  OzPendingAction action = take_pending(host);
  action_clear(&action);
}

static void close_mask_cb(OzFeatureHost *host, gpointer layer) {
  if (g_ptr_array_find(oz_feature_host_get_case(host)->layers, layer, NULL))
    oz_editor_remove_mask(oz_feature_host_get_editor(host), layer);
}

/* The action can destroy the window. Only here is a journal given up: a window that goes in any
 * other way leaves it, as a crash does. */
static void run_pending(OzFeatureHost *host) {
  g_auto(OzPendingAction) action = take_pending(host);
  if (action.run != close_mask_cb && oz_feature_host_get_document(host) != NULL)
    oz_document_discard(oz_feature_host_get_document(host));
  action.run(host, action.data);
}

/* The masks whose work the waiting action would lose, and that the user has not let go. A model can
 * add one at any time. */
static GPtrArray *list_unsaved(OzFeatureHost *host) {
  const Guard *guard = get_guard(host);
  const OzDocument *document = oz_feature_host_get_document(host);
  GPtrArray *layers = document != NULL ? oz_document_list_unsaved(document) : g_ptr_array_new();
  for (guint i = layers->len; i-- > 0;)
    if (g_ptr_array_find(guard->discarded_layers, layers->pdata[i], NULL) ||
        (guard->pending.run == close_mask_cb && guard->pending.data != layers->pdata[i]))
      g_ptr_array_remove_index(layers, i);
  return layers;
}

static void unsaved_answered_cb(OzFeatureHost *host, const char *response, OzAlert *question) {
  OzMaskLayer *layer = g_object_get_data(G_OBJECT(question), "layer");
  /* The answer can end the window, which GTK 4.8 does not expect of a dialog that has closed. */
  oz_alert_set_parent(question, NULL);
  if (g_str_equal(response, "save")) {
    oz_save_mask(host, layer);
  } else if (g_str_equal(response, "discard")) {
    g_ptr_array_add(get_guard(host)->discarded_layers, oz_mask_layer_ref(layer));
    oz_unsaved_resume_pending(host);
  } else if (g_str_equal(response, "discard-all")) {
    run_pending(host);
  } else {
    oz_unsaved_drop_pending(host);
  }
}

static void ask_about_unsaved(OzFeatureHost *host, OzMaskLayer *layer, guint n_unsaved) {
  g_autofree char *body =
      n_unsaved == 1
          ? g_strdup(_("The mask on view is not saved. It will be lost if you go on without "
                       "saving."))
          : g_strdup_printf(ngettext("%u mask is not saved. This is about the one on view.",
                                     "%u masks are not saved. This is about the one on view.",
                                     n_unsaved),
                            n_unsaved);
  OzAlert *question = oz_feature_host_new_question(host, _("Save the Mask?"), body);
  if (n_unsaved > 1) {
    oz_alert_add_response(question, "discard-all", _("Discard _All"));
    oz_alert_mark_destructive(question, "discard-all");
  }
  oz_alert_add_response(question, "discard", _("_Discard"));
  const gboolean has_place = oz_save_has_place(host, layer);
  oz_alert_add_response(question, "save", has_place ? _("_Save") : _("_Save…"));
  oz_alert_mark_destructive(question, "discard");
  oz_alert_mark_suggested(question, "save");
  oz_alert_set_default_response(question, "save");
  oz_save_attach_layer(question, layer);
  g_signal_connect_swapped(question, "response", G_CALLBACK(unsaved_answered_cb), host);
  g_set_weak_pointer(&get_guard(host)->question, question);
  oz_state_select_layer(oz_feature_host_get_state(host), layer);
  if (oz_feature_host_get_folder_page(host) != NULL)
    oz_feature_host_show_folder_page(host, NULL, NULL);
  oz_alert_present(question);
}

static void edits_finished_cb(gpointer host, gboolean go_on) {
  if (go_on)
    oz_unsaved_resume_pending(host);
  else
    oz_unsaved_drop_pending(host);
}

void oz_unsaved_resume_pending(OzFeatureHost *host) {
  if (get_guard(host)->pending.run == NULL || oz_feature_host_get_jobs(host)->saving != NULL ||
      oz_feature_host_get_jobs(host)->exporting != NULL)
    return; /* their ends take it from here */
  if (!oz_feature_host_finish_edits(host, edits_finished_cb, host))
    return;
  g_autoptr(GPtrArray) layers = list_unsaved(host);
  OzMaskLayer *shown = oz_feature_host_get_layer(host, OZ_ROLE_MASK);
  if (layers->len == 0)
    run_pending(host);
  else
    ask_about_unsaved(host, g_ptr_array_find(layers, shown, NULL) ? shown : layers->pdata[0],
                      layers->len);
}

void oz_unsaved_guard(OzFeatureHost *host, OzPendingAction action) {
  oz_toolbox_release(oz_state_get_toolbox(oz_feature_host_get_state(host)));
  oz_unsaved_withdraw_question(host);
  oz_unsaved_drop_pending(host);
  get_guard(host)->pending = action;
  get_guard(host)->discarded_layers =
      g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_layer_unref);
  oz_unsaved_resume_pending(host);
}

void oz_unsaved_withdraw_question(OzFeatureHost *host) {
  oz_feature_host_withdraw_question(host, get_guard(host)->question);
}

void oz_unsaved_withdraw_pending(OzFeatureHost *host, OzPendingFunc run) {
  if (get_guard(host)->pending.run != run)
    return;
  oz_unsaved_withdraw_question(host);
  oz_unsaved_drop_pending(host);
}

void oz_unsaved_close_mask(OzFeatureHost *host, OzMaskLayer *layer) {
  oz_unsaved_guard(host, (OzPendingAction){close_mask_cb, oz_mask_layer_ref(layer),
                                           (GDestroyNotify)oz_mask_layer_unref});
}

static void update_inhibitor(OzFeatureHost *host) {
  Guard *guard = get_guard(host);
  GtkApplication *application = gtk_window_get_application(GTK_WINDOW(host));
  const OzCase *open_case = oz_feature_host_get_case(host);
  const gboolean unsaved = open_case != NULL && oz_case_is_unsaved(open_case);
  if (application == NULL)
    return;
  if (unsaved && guard->inhibitor == 0) {
    guard->inhibitor = gtk_application_inhibit(
        application, GTK_WINDOW(host), GTK_APPLICATION_INHIBIT_LOGOUT, _("A mask is not saved"));
  } else if (!unsaved && guard->inhibitor != 0) {
    gtk_application_uninhibit(application, guard->inhibitor);
    guard->inhibitor = 0;
  }
}

static void guard_free(gpointer data) {
  g_clear_weak_pointer(&((Guard *)data)->question);
  g_free(data);
}

void oz_unsaved_attach(OzFeatureHost *host) {
  g_object_set_data_full(G_OBJECT(host), "unsaved-guard", g_new0(Guard, 1), guard_free);
  g_signal_connect(host, "updated", G_CALLBACK(update_inhibitor), NULL);
  g_signal_connect(host, "leaving-case", G_CALLBACK(oz_unsaved_drop_pending), NULL);
}
