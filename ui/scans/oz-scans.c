/* The feature's commands: opening a second scan, turning to it, and closing it. */
#include <glib/gi18n.h>

#include "ui/scans/oz-scans-private.h"

#define KEY "oz-scans"
#define CLOSING_KEY "oz-scans-closing" /* a Closing that waits for edits to be finished */
#define KEY_STEP_MM 1

OzScans *oz_scans_get(OzFeatureHost *host) {
  return g_object_get_data(G_OBJECT(host), KEY);
}

/* Opening */

static void open_prior(OzFeatureHost *host, const OzSecondScanRequest *request) {
  oz_scans_open(oz_scans_get(host), OZ_SECOND_PRIOR, request);
}

static void fuse(OzFeatureHost *host, const OzSecondScanRequest *request) {
  oz_scans_open(oz_scans_get(host), OZ_SECOND_FUSED, request);
}

static void prior_chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    open_prior(host, &(OzSecondScanRequest){.path = path});
}

static void fused_chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    fuse(host, &(OzSecondScanRequest){.path = path});
}

static void choose(OzScans *self, const char *title, OzFileChooserMode mode, OzChosenFunc chosen) {
  oz_file_chooser_present(
      oz_feature_host_new_chooser(self->host, title, mode, NULL, chosen, self->host));
}

static void open_prior_cb(gpointer self) {
  choose(self, _("Open a Prior or Another Phase"), OZ_CHOOSE_FILE, prior_chosen_cb);
}

static void open_prior_folder_cb(gpointer self) {
  choose(self, _("Open a Prior or Another Phase"), OZ_CHOOSE_FOLDER, prior_chosen_cb);
}

static void fuse_cb(gpointer self) {
  choose(self, _("Fuse a Scan"), OZ_CHOOSE_FILE, fused_chosen_cb);
}

static void fuse_folder_cb(gpointer self) {
  choose(self, _("Fuse a Scan"), OZ_CHOOSE_FOLDER, fused_chosen_cb);
}

/* Turning to the other scan */

static gboolean has_prior_cb(gpointer self) {
  return oz_state_has_prior(((OzScans *)self)->state);
}

/* Another case puts the drawing tools away, but this user wants to go on with theirs. */
static void swap_cb(gpointer data) {
  OzScans *self = data;
  const char *tool = oz_toolbox_get_active(oz_state_get_toolbox(self->state))->id;
  /* The cohort's review would end, as it does for any other case. */
  if (oz_state_get_scan_role(self->state) == OZ_SCAN_CURRENT &&
      oz_state_get_case(self->state)->corrections != NULL) {
    oz_feature_host_show_toast(self->host,
                               _("Beside a case of a cohort, a prior can only be read"));
    return;
  }
  if (!oz_feature_host_swap_scans(self->host))
    return;
  oz_feature_host_choose_tool(self->host, tool);
  oz_feature_host_focus_viewer(self->host);
}

static void swap_later_cb(gpointer data) {
  OzScans *self = data;
  self->swap_source = 0;
  g_action_group_activate_action(G_ACTION_GROUP(self->host), "swap-scans", NULL);
}

/* The panes change places, which they must not do in the middle of their own event. */
static void swap_release_cb(gpointer data, const OzPointer *pointer) {
  OzScans *self = data;
  if (self->swap_source == 0)
    self->swap_source = g_idle_add_once(swap_later_cb, self);
}

/* The other scan can only be looked at. Under any further tool, a click turns to it. */
static const OzTool swap_tool = {.id = "swap", .only_looks = TRUE, .release = swap_release_cb};

static void tool_changed_cb(OzScans *self) {
  OzToolbox *other = oz_state_get_toolbox(oz_state_get_other(self->state));
  oz_toolbox_choose(other, swap_tool.id);
  oz_toolbox_choose(other, oz_toolbox_get_active(oz_state_get_toolbox(self->state))->id);
}

/* Closing */

typedef struct {
  OzScans *scans;
  OzPendingAction then;
} Closing;

static void closing_free(gpointer data) {
  Closing *closing = data;
  if (closing->then.free_data != NULL)
    closing->then.free_data(closing->then.data);
  g_free(closing);
}

/* The prior is worked on by now, if it held any work. */
static void close_step(OzFeatureHost *host, gpointer data) {
  const Closing *closing = data;
  OzScans *self = closing->scans;
  if (oz_state_get_scan_role(self->state) == OZ_SCAN_PRIOR && !oz_feature_host_swap_scans(host))
    return;
  oz_registering_clear(&self->prior);
  oz_registering_clear(&self->fused[OZ_SCAN_PRIOR]);
  if (oz_state_has_prior(self->state)) {
    oz_document_discard(oz_state_get_document(oz_state_get_other(self->state)));
    oz_state_set_prior(self->state, NULL, (OzContrast){1, 0}, NULL);
    oz_document_sync(oz_state_get_document(self->state));
  }
  if (closing->then.run != NULL)
    closing->then.run(host, closing->then.data);
  oz_feature_host_update(host);
}

static void try_closing_cb(gpointer self, gboolean go_on);

static void try_closing(OzScans *self) {
  OzState *prior = oz_state_get_scan(self->state, OZ_SCAN_PRIOR);
  const gboolean is_unsaved = oz_state_has_prior(prior) && oz_state_case_is_unsaved(prior);
  if (is_unsaved && prior != self->state &&
      !oz_feature_host_finish_edits(self->host, try_closing_cb, self))
    return;
  Closing *closing = g_object_steal_data(G_OBJECT(self->host), CLOSING_KEY);
  if (prior == self->state || (is_unsaved && oz_feature_host_swap_scans(self->host))) {
    /* A model's result would come too late for the question. */
    g_action_group_activate_action(G_ACTION_GROUP(self->host), "cancel", NULL);
    oz_feature_host_guard_unsaved_scan(self->host,
                                       (OzPendingAction){close_step, closing, closing_free});
    return;
  }
  if (!is_unsaved)
    close_step(self->host, closing);
  closing_free(closing);
}

static void try_closing_cb(gpointer self, gboolean go_on) {
  if (go_on)
    try_closing(self);
  else
    g_object_set_data(G_OBJECT(((OzScans *)self)->host), CLOSING_KEY, NULL);
}

void oz_scans_close_prior(OzScans *self, OzPendingAction then) {
  Closing *closing = g_new(Closing, 1);
  *closing = (Closing){self, then};
  g_object_set_data_full(G_OBJECT(self->host), CLOSING_KEY, closing, closing_free);
  try_closing(self);
}

static void close_prior_cb(gpointer self) {
  oz_scans_close_prior(self, (OzPendingAction){0});
}

static gboolean has_fusion_cb(gpointer self) {
  return oz_state_get_fusion(((OzScans *)self)->state) != NULL;
}

static void close_fusion_cb(gpointer data) {
  OzScans *self = data;
  oz_registering_clear(oz_scans_get_registering(self, OZ_SECOND_FUSED));
  oz_state_set_fusion(self->state, NULL);
  oz_feature_host_update(self->host);
}

/* Showing */

static void show_fusion_cb(gpointer data) {
  OzScans *self = data;
  oz_state_get_fusion(self->state)->is_hidden ^= TRUE;
  oz_state_fusion_changed(self->state);
}

static void link_cb(gpointer data) {
  OzScans *self = data;
  oz_state_set_linked(self->state, !oz_state_get_linked(self->state));
}

static void match_crosshairs_cb(gpointer data) {
  OzScans *self = data;
  OzState *prior = oz_state_get_scan(self->state, OZ_SCAN_PRIOR);
  OzAlignment alignment = *oz_state_get_prior_alignment(prior);
  oz_alignment_shift(&alignment,
                     oz_vec3_add(oz_state_get_crosshair(oz_state_get_other(prior)), -1,
                                 oz_state_map_to_other(prior, oz_state_get_crosshair(prior))));
  oz_scans_set_alignment(self, OZ_SECOND_PRIOR, &alignment);
  oz_state_set_linked(self->state, TRUE);
}

static gboolean can_nudge_cb(gpointer self) {
  return has_fusion_cb(self) || has_prior_cb(self);
}

static void nudge(OzScans *self, OzNudge direction) {
  oz_scans_nudge(self, has_fusion_cb(self) ? OZ_SECOND_FUSED : OZ_SECOND_PRIOR, direction,
                 KEY_STEP_MM);
}

static void nudge_left_cb(gpointer self) {
  nudge(self, OZ_NUDGE_LEFT);
}

static void nudge_right_cb(gpointer self) {
  nudge(self, OZ_NUDGE_RIGHT);
}

static void nudge_up_cb(gpointer self) {
  nudge(self, OZ_NUDGE_UP);
}

static void nudge_down_cb(gpointer self) {
  nudge(self, OZ_NUDGE_DOWN);
}

static const OzCommand commands[] = {
    {"open-prior", N_("Open a Prior _Beside…"), "<Control>b", OZ_MENU_OPEN, .run = open_prior_cb},
    {"open-prior-folder", N_("Open a Prior’s Folder Besid_e…"), "<Control><Shift>b", OZ_MENU_OPEN,
     .run = open_prior_folder_cb},
    {"fuse", N_("F_use a Scan…"), "<Control>u", OZ_MENU_OPEN, .run = fuse_cb},
    {"fuse-folder", N_("Fuse a DICOM Fo_lder…"), NULL, OZ_MENU_OPEN, .run = fuse_folder_cb},
    {"swap-scans", N_("Work on the Other Scan"), "<Shift>w", .run = swap_cb, has_prior_cb,
     .needs_finished_edits = TRUE},
    {"link-scans", N_("Link or Unlink the Scans"), "<Shift>j", .run = link_cb, has_prior_cb},
    {"match-crosshairs", N_("Link at These Crosshairs"), .run = match_crosshairs_cb, has_prior_cb},
    {"close-prior", N_("Close the Scan Beside"), .run = close_prior_cb, has_prior_cb},
    {"show-fusion", N_("Hide or Show the Fused Image"), "<Shift>f", .run = show_fusion_cb,
     has_fusion_cb},
    {"close-fusion", N_("Close the Fused Image"), .run = close_fusion_cb, has_fusion_cb},
    {"nudge-left", N_("Nudge Left"), "<Alt><Shift>Left", .run = nudge_left_cb, can_nudge_cb},
    {"nudge-right", N_("Nudge Right"), "<Alt><Shift>Right", .run = nudge_right_cb, can_nudge_cb},
    {"nudge-up", N_("Nudge Up"), "<Alt><Shift>Up", .run = nudge_up_cb, can_nudge_cb},
    {"nudge-down", N_("Nudge Down"), "<Alt><Shift>Down", .run = nudge_down_cb, can_nudge_cb},
};

/* Following the window */

static void stop_work(OzScans *self) {
  for (OzSecondScan second = 0; second < OZ_N_SECOND_SCANS; second++)
    oz_job_cancel(&self->opening[second]);
  oz_registering_clear(&self->prior);
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++)
    oz_registering_clear(&self->fused[role]);
  g_clear_handle_id(&self->swap_source, g_source_remove);
}

static void case_changed_cb(OzScans *self) {
  if (oz_state_is_swapping(self->state))
    return;
  stop_work(self);
  g_object_set_data(G_OBJECT(self->host), CLOSING_KEY, NULL);
}

/* Most users never open a second scan, and need not wait for its controls to be made. */
static void add_bars(OzScans *self) {
  const gboolean is_opening =
      self->opening[OZ_SECOND_PRIOR] != NULL || self->opening[OZ_SECOND_FUSED] != NULL;
  if (self->has_bars || !(is_opening || can_nudge_cb(self)))
    return;
  self->has_bars = TRUE;
  oz_feature_host_add_widget(self->host, OZ_PLACE_ABOVE_PANES, oz_prior_bar_new(self));
  oz_feature_host_add_widget(self->host, OZ_PLACE_ABOVE_PANES, oz_fusion_bar_new(self));
}

/* A fused cine with as many frames as its scan plays along. */
static void frame_changed_cb(OzState *state) {
  OzFusion *fusion = oz_state_get_fusion(state);
  if (fusion == NULL || fusion->image->n_frames != oz_state_get_case(state)->image->n_frames ||
      fusion->frame == oz_state_get_frame(state))
    return;
  fusion->frame = oz_state_get_frame(state);
  oz_state_fusion_changed(state);
}

static void scans_free(gpointer data) {
  OzScans *self = data;
  g_signal_handlers_disconnect_by_data(self->state, self);
  g_signal_handlers_disconnect_by_data(oz_state_get_toolbox(self->state), self);
  stop_work(self);
  g_free(self);
}

void oz_scans_attach(OzFeatureHost *host) {
  OzScans *self = g_new0(OzScans, 1);
  self->host = host;
  self->state = oz_feature_host_get_state(host);
  g_object_set_data_full(G_OBJECT(host), KEY, self, scans_free);
  oz_feature_host_get_services(host)->open_prior = open_prior;
  oz_feature_host_get_services(host)->fuse = fuse;
  oz_feature_host_add_commands(host, _("Several Scans"), commands, G_N_ELEMENTS(commands), self);
  oz_series_strip_attach(self);

  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++) {
    OzState *state = oz_state_get_scan(self->state, role);
    oz_fusion_scale_attach(host, state);
    oz_state_connect(state, "notify::frame", G_CALLBACK(frame_changed_cb), state);
  }
  oz_toolbox_add(oz_state_get_toolbox(oz_state_get_other(self->state)), &swap_tool, self);
  g_signal_connect_swapped(oz_state_get_toolbox(self->state), "notify::active",
                           G_CALLBACK(tool_changed_cb), self);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(case_changed_cb), self);
  g_signal_connect_swapped(host, "updated", G_CALLBACK(add_bars), self);
  g_signal_connect_swapped(host, "closing", G_CALLBACK(stop_work), self);
}
