#include "ui/compare/oz-compare-feature.h"

#include <glib/gi18n.h>

#include "ui/compare/oz-error-strip.h"
#include "ui/compare/oz-leave-out-check.h"
#include "ui/compare/oz-pairing-dialog.h"
#include "ui/compare/oz-score-export.h"
#include "ui/compare/oz-score-panel.h"
#include "ui/core/oz-feature-host.h"
#include "ui/core/oz-services.h"

#define RESOURCES "/org/organza/Organza/compare/"

typedef struct {
  OzFeatureHost *host;
  OzState *state;
  OzLiveComparison *live;
  OzSliceErrors *errors;
  GtkWidget *panel, *controls, *banner, *banner_button, *table_button;
  GtkLabel *banner_label;
  GtkWindow *dialog; /* weak */
  gboolean wants_table;
} CompareFeature;

static void compare_feature_free(gpointer data) {
  CompareFeature *self = data;
  g_clear_weak_pointer(&self->dialog);
  g_signal_handlers_disconnect_by_data(self->state, self);
  g_signal_handlers_disconnect_by_data(self->live, self);
  g_object_unref(self->errors);
  g_object_unref(self->live);
  g_object_unref(self->state);
  g_free(self);
}

static gboolean has_comparison_cb(gpointer data) {
  return oz_state_get_comparison(((CompareFeature *)data)->state) != NULL;
}

/* The one that waits for an answer, or else that in force, or NULL. */
static const OzPairing *get_pairing(CompareFeature *self) {
  const OzComparison *comparison = oz_state_get_comparison(self->state);
  return comparison != NULL ? comparison->pairing : oz_live_comparison_get_proposal(self->live);
}

static void update_banner(CompareFeature *self) {
  const char *failure = oz_live_comparison_get_failure(self->live);
  const gboolean asks = oz_live_comparison_get_proposal(self->live) != NULL;
  g_autofree char *text =
      failure != NULL
          ? g_strdup_printf(_("Nothing is scored. %s."), failure)
          : g_strdup(_("Nothing is scored: the truth seems to number its structures differently."));
  g_autofree char *shown = oz_state_redact(self->state, text);
  gtk_label_set_text(self->banner_label, shown);
  gtk_widget_set_visible(self->banner_button, asks);
  gtk_widget_set_visible(self->banner, asks || failure != NULL);
}

static void update(CompareFeature *self) {
  const gboolean scored = has_comparison_cb(self) || oz_live_comparison_is_busy(self->live);
  gtk_widget_set_visible(self->panel,
                         self->wants_table && scored && !oz_state_withholds_names(self->state));
  gtk_widget_set_visible(self->controls, (scored || get_pairing(self) != NULL) &&
                                             !oz_state_get_presenting(self->state));
  gtk_button_set_label(GTK_BUTTON(self->table_button),
                       self->wants_table ? _("Hide Metrics") : _("All Metrics"));
  update_banner(self);
}

/* Commands */

static void toggle_table_cb(gpointer data) {
  CompareFeature *self = data;
  self->wants_table = !self->wants_table;
  update(self);
}

static gboolean has_pairing_cb(gpointer data) {
  return get_pairing(data) != NULL;
}

static void pair_structures_cb(gpointer data) {
  CompareFeature *self = data;
  if (oz_state_withholds_names(self->state)) {
    oz_feature_host_show_toast(
        self->host,
        _("These structures are named after files. Turn off Hide Identity to pair them."));
    return;
  }
  if (self->dialog == NULL)
    g_set_weak_pointer(&self->dialog, oz_pairing_dialog_new(GTK_WINDOW(self->host), self->live,
                                                            get_pairing(self)));
  gtk_window_present(self->dialog);
}

/* In a presentation the banner is enough. */
static void mismatched_cb(CompareFeature *self) {
  if (!oz_state_get_presenting(self->state))
    pair_structures_cb(self);
}

static gboolean has_worst_cb(gpointer data) {
  CompareFeature *self = data;
  const OzMaskLayer *layer = oz_state_get_layer(self->state, OZ_ROLE_MASK);
  return has_comparison_cb(self) || (layer != NULL && oz_mask_layer_get_unsure(layer) != NULL &&
                                     oz_state_get_layer(self->state, OZ_ROLE_TRUTH) == NULL);
}

static void go_to_next_worst_cb(gpointer data) {
  CompareFeature *self = data;
  if (oz_slice_errors_get_profile(self->errors) != NULL && !oz_slice_errors_go_on(self->errors))
    oz_feature_host_show_toast(self->host,
                               oz_slice_errors_is_of_unsure(self->errors)
                                   ? _("The model is sure of what is shown in every slice")
                                   : _("What is shown agrees with the truth in every slice"));
}

static void go_to_previous_worst_cb(gpointer data) {
  oz_slice_errors_go_back(((CompareFeature *)data)->errors);
}

/* A file must not mix fresh counts with distances from before an edit. */
static gboolean is_settled_cb(gpointer data) {
  return has_comparison_cb(data) && !oz_live_comparison_is_busy(((CompareFeature *)data)->live);
}

static void export_table_cb(gpointer data) {
  oz_score_export(((CompareFeature *)data)->host);
}

static const OzCommand commands[] = {
    {"metrics", N_("Show or Hide All Met_rics"), "<Control>d", OZ_MENU_MAIN, .run = toggle_table_cb,
     has_comparison_cb},
    {"pair-structures", N_("_Pair Structures…"), "<Control><Shift>d", OZ_MENU_TRUTH,
     .run = pair_structures_cb, has_pairing_cb},
    {"next-worst", N_("_Next Worst Slice"), "n", OZ_MENU_MAIN, .run = go_to_next_worst_cb,
     has_worst_cb},
    {"previous-worst", N_("Previous Worst Slice"), "<Shift>n", OZ_MENU_NONE,
     .run = go_to_previous_worst_cb, has_worst_cb},
    {"export-metrics", N_("Export Metrics as _CSV…"), "<Control>e", OZ_MENU_SAVE,
     .run = export_table_cb, is_settled_cb, .needs_finished_edits = TRUE},
};

static void set_pairing_defaults(OzFeatureHost *host, const OzCompareOptions *options,
                                 const char *model) {
  const CompareFeature *self = g_object_get_data(G_OBJECT(host), "compare-feature");
  oz_live_comparison_set_defaults(self->live, options, model);
}

/* Joining the window */

static GtkWidget *place(CompareFeature *self, GtkBuilder *builder, const char *id, OzPlace where) {
  GtkWidget *widget = GTK_WIDGET(gtk_builder_get_object(builder, id));
  oz_feature_host_add_widget(self->host, where, widget);
  return widget;
}

static void add_widgets(CompareFeature *self) {
  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(RESOURCES "oz-compare-feature.ui");
  GtkWidget *spinner = place(self, builder, "compare_spinner", OZ_PLACE_TRUTH_LINE);
  g_object_bind_property(self->live, "working", spinner, "visible", G_BINDING_DEFAULT);
  g_object_bind_property(self->live, "working", spinner, "spinning", G_BINDING_DEFAULT);
  self->controls = place(self, builder, "compare_controls", OZ_PLACE_BELOW_STRUCTURES);
  gtk_box_prepend(GTK_BOX(self->controls),
                  oz_leave_out_check_new(self->state, self->live, OZ_LEAVE_OUT_UNKNOWN));
  gtk_box_prepend(GTK_BOX(self->controls),
                  oz_leave_out_check_new(self->state, self->live, OZ_LEAVE_OUT_UNLABELLED));
  self->banner = place(self, builder, "compare_banner", OZ_PLACE_ABOVE_PANES);
  self->banner_label = GTK_LABEL(gtk_builder_get_object(builder, "compare_banner_label"));
  self->banner_button = GTK_WIDGET(gtk_builder_get_object(builder, "compare_banner_button"));
  self->table_button = GTK_WIDGET(gtk_builder_get_object(builder, "metrics_button"));
  self->panel = oz_score_panel_new(self->state);
  oz_feature_host_add_widget(self->host, OZ_PLACE_BELOW_PANES, self->panel);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    oz_feature_host_add_strip(self->host, plane,
                              oz_error_strip_new(self->state, self->errors, plane));
}

void oz_compare_feature_attach(OzFeatureHost *host) {
  CompareFeature *self = g_new0(CompareFeature, 1);
  self->host = host;
  self->state = g_object_ref(oz_feature_host_get_state(host));
  self->live = oz_live_comparison_new(self->state);
  self->errors = oz_slice_errors_new(self->state);
  g_object_set_data_full(G_OBJECT(host), "compare-feature", self, compare_feature_free);
  oz_feature_host_get_services(host)->set_pairing_defaults = set_pairing_defaults;
  add_widgets(self);
  oz_feature_host_add_commands(host, _("Judging"), commands, G_N_ELEMENTS(commands), self);
  oz_state_connect(self->state, "layers-changed notify::presenting notify::hide-identity",
                   G_CALLBACK(update), self);
  g_signal_connect_swapped(self->live, "notify", G_CALLBACK(update), self);
  g_signal_connect_swapped(self->live, "mismatched", G_CALLBACK(mismatched_cb), self);
}
