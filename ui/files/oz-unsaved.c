/* Seeing to it that unsaved masks and findings are never dropped unasked. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#include "ui/core/oz-state-scans.h"
#include "ui/files/oz-reviews.h"

typedef struct {
  OzPendingAction pending;     /* waits for an answer about unsaved work, or for a write */
  GPtrArray *discarded_layers; /* OzMaskLayer that the user has given up for that action */
  gboolean discards_findings;  /* and so have the findings been */
  gboolean drops_both;         /* that action also drops the other of two scans */
  gboolean is_swapping;        /* to ask about that one's masks */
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
  if (get_guard(host)->is_swapping)
    return;
  OzPendingAction action = take_pending(host);
  action_clear(&action);
}

static void close_mask_cb(OzFeatureHost *host, gpointer layer) {
  if (g_ptr_array_find(oz_feature_host_get_case(host)->layers, layer, NULL))
    oz_editor_remove_mask(oz_feature_host_get_editor(host), layer);
}

/* That of the other scan, if there is one and the waiting action drops it. */
static OzDocument *find_other_document(OzFeatureHost *host) {
  OzState *other = oz_state_get_other(oz_feature_host_get_state(host));
  return get_guard(host)->drops_both ? oz_state_get_document(other) : NULL;
}

/* The action can destroy the window. Only here is a journal given up: a window that goes in any
 * other way leaves it, as a crash does. */
static void run_pending(OzFeatureHost *host) {
  g_auto(OzPendingAction) action = take_pending(host);
  if (action.run != close_mask_cb && oz_feature_host_get_document(host) != NULL)
    oz_document_discard(oz_feature_host_get_document(host));
  if (find_other_document(host) != NULL)
    oz_document_discard(find_other_document(host));
  action.run(host, action.data);
}

/* The masks whose work the waiting action would lose, and that the user has not let go. A model can
 * add one at any time. */
static GPtrArray *list_unsaved(OzFeatureHost *host, const OzDocument *document) {
  const Guard *guard = get_guard(host);
  GPtrArray *layers = document != NULL ? oz_document_list_unsaved(document) : g_ptr_array_new();
  for (guint i = layers->len; i-- > 0;)
    if (g_ptr_array_find(guard->discarded_layers, layers->pdata[i], NULL) ||
        (guard->pending.run == close_mask_cb && guard->pending.data != layers->pdata[i]))
      g_ptr_array_remove_index(layers, i);
  return layers;
}

static void discard_masks(OzFeatureHost *host, const OzDocument *document) {
  g_autoptr(GPtrArray) layers = list_unsaved(host, document);
  for (guint i = 0; i < layers->len; i++)
    g_ptr_array_add(get_guard(host)->discarded_layers, oz_mask_layer_ref(layers->pdata[i]));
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
    discard_masks(host, oz_feature_host_get_document(host));
    discard_masks(host, find_other_document(host));
    oz_unsaved_resume_pending(host);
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

/* Findings come after the masks, so that a review finds those where they were saved. */
static gboolean would_lose_findings(OzFeatureHost *host) {
  const OzDocument *documents[] = {oz_feature_host_get_document(host), find_other_document(host)};
  for (size_t i = 0; get_guard(host)->pending.run != close_mask_cb && i < 2; i++)
    if (documents[i] != NULL && oz_case_has_unsaved_findings(oz_document_get_case(documents[i])))
      return TRUE;
  return FALSE;
}

static gboolean would_lose_pairing(OzFeatureHost *host) {
  const OzScanRole own = oz_state_get_scan_role(oz_feature_host_get_state(host));
  for (OzScanRole role = 0; get_guard(host)->pending.run != close_mask_cb && role < OZ_N_SCAN_ROLES;
       role++)
    if ((role == own || get_guard(host)->drops_both) &&
        oz_review_save_would_lose_pairing(host, role))
      return TRUE;
  return FALSE;
}

static void findings_answered_cb(OzFeatureHost *host, const char *response, OzAlert *question) {
  oz_alert_set_parent(question, NULL);
  if (g_str_equal(response, "save")) {
    oz_review_save_alone(host);
  } else if (g_str_equal(response, "discard")) {
    get_guard(host)->discards_findings = TRUE;
    oz_unsaved_resume_pending(host);
  } else {
    oz_unsaved_drop_pending(host);
  }
}

/* What only a review can keep, and the waiting action would lose; or NULL. */
static const char *describe_loss(OzFeatureHost *host) {
  if (get_guard(host)->discards_findings)
    return NULL;
  if (would_lose_findings(host))
    return _("Measurements, notes on lesions, key images or comments are not saved. They will be "
             "lost if you go on without saving.");
  if (get_guard(host)->drops_both && oz_review_save_would_lose_nudge(host))
    return _("The alignment that you made by hand is not saved. It will be lost if you go on "
             "without saving.");
  if (would_lose_pairing(host))
    return _("The pairing of structures that you made by hand is not saved. It will be lost if you "
             "go on without saving.");
  return NULL;
}

static void ask_about_findings(OzFeatureHost *host) {
  OzAlert *question =
      oz_feature_host_new_question(host, _("Save the Review?"), describe_loss(host));
  oz_alert_add_response(question, "discard", _("_Discard"));
  oz_alert_add_response(question, "save",
                        oz_review_save_get_path(host) != NULL ? _("_Save") : _("_Save…"));
  oz_alert_mark_destructive(question, "discard");
  oz_alert_mark_suggested(question, "save");
  oz_alert_set_default_response(question, "save");
  g_signal_connect_swapped(question, "response", G_CALLBACK(findings_answered_cb), host);
  g_set_weak_pointer(&get_guard(host)->question, question);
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

/* A mask is saved, and asked about, where the user sees it. */
static void turn_to_other_scan(OzFeatureHost *host) {
  get_guard(host)->is_swapping = TRUE;
  const gboolean swapped = oz_feature_host_swap_scans(host);
  get_guard(host)->is_swapping = FALSE;
  if (swapped)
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
  g_autoptr(GPtrArray) layers = list_unsaved(host, oz_feature_host_get_document(host));
  g_autoptr(GPtrArray) others = list_unsaved(host, find_other_document(host));
  OzMaskLayer *shown = oz_feature_host_get_layer(host, OZ_ROLE_MASK);
  if (layers->len + others->len == 0 && describe_loss(host) != NULL)
    ask_about_findings(host);
  else if (layers->len + others->len == 0)
    run_pending(host);
  else if (layers->len == 0)
    turn_to_other_scan(host);
  else
    ask_about_unsaved(host, g_ptr_array_find(layers, shown, NULL) ? shown : layers->pdata[0],
                      layers->len + others->len);
}

static void start_guarding(OzFeatureHost *host, OzPendingAction action, gboolean drops_both) {
  oz_toolbox_release(oz_state_get_toolbox(oz_feature_host_get_state(host)));
  oz_unsaved_withdraw_question(host);
  oz_unsaved_drop_pending(host);
  get_guard(host)->pending = action;
  get_guard(host)->drops_both = drops_both;
  get_guard(host)->discards_findings = FALSE;
  get_guard(host)->discarded_layers =
      g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_layer_unref);
  oz_unsaved_resume_pending(host);
}

void oz_unsaved_guard(OzFeatureHost *host, OzPendingAction action) {
  start_guarding(host, action, TRUE);
}

void oz_unsaved_guard_scan(OzFeatureHost *host, OzPendingAction action) {
  start_guarding(host, action, FALSE);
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
  oz_unsaved_guard_scan(host, (OzPendingAction){close_mask_cb, oz_mask_layer_ref(layer),
                                                (GDestroyNotify)oz_mask_layer_unref});
}

static void update_inhibitor(OzFeatureHost *host) {
  Guard *guard = get_guard(host);
  GtkApplication *application = gtk_window_get_application(GTK_WINDOW(host));
  const gboolean unsaved = oz_state_is_unsaved(oz_feature_host_get_state(host));
  if (application == NULL)
    return;
  if (unsaved && guard->inhibitor == 0) {
    guard->inhibitor = gtk_application_inhibit(
        application, GTK_WINDOW(host), GTK_APPLICATION_INHIBIT_LOGOUT, _("Some work is not saved"));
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
