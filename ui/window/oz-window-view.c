/* Commands that move through the scan and arrange its panes. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#define ZOOM_STEP 1.2
#define SLICES_PER_PAGE 10

static OzDisplaySettings *display(OzWindow *self) {
  return oz_state_get_display(self->state);
}

/* Of the plane that the keys act on, at its size on screen. */
static OzView active_view(OzWindow *self) {
  OzPane *pane = oz_viewer_get_pane(self->viewer, oz_state_get_plane(self->state));
  return oz_slice_view_get_view(oz_pane_get_slice_view(pane, OZ_ROLE_MASK));
}

/* Slices and frames */

static void step_slices(OzWindow *self, int count) {
  OzView view = active_view(self);
  if (!oz_toolbox_is_pressed(oz_state_get_toolbox(self->state)))
    oz_state_set_slice(self->state, view.plane, view.slice + count);
}

static int count_slices(OzWindow *self) {
  const OzView view = active_view(self);
  return oz_view_count(&view, OZ_VIEW_THROUGH);
}

static void next_slice_cb(gpointer self) {
  step_slices(self, 1);
}

static void previous_slice_cb(gpointer self) {
  step_slices(self, -1);
}

static void next_page_cb(gpointer self) {
  step_slices(self, SLICES_PER_PAGE);
}

static void previous_page_cb(gpointer self) {
  step_slices(self, -SLICES_PER_PAGE);
}

static void last_slice_cb(gpointer self) {
  step_slices(self, count_slices(self));
}

static void first_slice_cb(gpointer self) {
  step_slices(self, -count_slices(self));
}

static int count_frames(OzWindow *self) {
  return oz_feature_host_get_case(OZ_FEATURE_HOST(self))->image->n_frames;
}

static gboolean is_cine_cb(gpointer self) {
  return count_frames(self) > 1;
}

/* A cine is a loop. */
static void step_frames(OzWindow *self, int count) {
  int frames = count_frames(self);
  if (!oz_toolbox_is_pressed(oz_state_get_toolbox(self->state)))
    oz_state_set_frame(self->state, (oz_state_get_frame(self->state) + frames + count) % frames);
}

static void next_frame_cb(gpointer self) {
  step_frames(self, 1);
}

static void previous_frame_cb(gpointer self) {
  step_frames(self, -1);
}

static void play_cb(gpointer self) {
  OzPlayer *player = oz_viewer_get_player(OZ_WINDOW(self)->viewer);
  oz_player_set_playing(player, !oz_player_get_playing(player));
}

/* The crosshair */

/* By one column or row of the active pane. */
static void nudge(OzWindow *self, OzViewAxis axis, int step) {
  oz_state_step_crosshair(self->state, oz_state_get_plane(self->state), axis, step);
}

static void nudge_left_cb(gpointer self) {
  nudge(self, OZ_VIEW_ACROSS, -1);
}

static void nudge_right_cb(gpointer self) {
  nudge(self, OZ_VIEW_ACROSS, 1);
}

static void nudge_up_cb(gpointer self) {
  nudge(self, OZ_VIEW_DOWN, -1);
}

static void nudge_down_cb(gpointer self) {
  nudge(self, OZ_VIEW_DOWN, 1);
}

/* Zoom */

static void zoom_at_crosshair(OzWindow *self, double factor) {
  OzView view = active_view(self);
  double at[2];
  oz_view_point_to_screen(&view, oz_state_get_crosshair(self->state), at);
  oz_view_zoom_at(&view, factor, CLAMP(at[0], 0, view.size[0]), CLAMP(at[1], 0, view.size[1]));
  oz_state_set_view(self->state, &view);
}

static void zoom_in_cb(gpointer self) {
  zoom_at_crosshair(self, ZOOM_STEP);
}

static void zoom_out_cb(gpointer self) {
  zoom_at_crosshair(self, 1 / ZOOM_STEP);
}

static void fit_cb(gpointer data) {
  OzWindow *self = data;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    OzView view = *oz_state_get_view(self->state, plane);
    oz_view_fit(&view);
    oz_state_set_view(self->state, &view);
  }
}

static void reset_cb(gpointer self) {
  fit_cb(self);
  oz_state_reset_contrast(OZ_WINDOW(self)->state);
}

/* Panes */

static void set_layout(OzWindow *self, int layout) {
  g_object_set(display(self), "layout", layout, NULL);
}

static void axial_cb(gpointer self) {
  set_layout(self, OZ_PLANE_AXIAL);
}

static void coronal_cb(gpointer self) {
  set_layout(self, OZ_PLANE_CORONAL);
}

static void sagittal_cb(gpointer self) {
  set_layout(self, OZ_PLANE_SAGITTAL);
}

static void surfaces_cb(gpointer self) {
  set_layout(self, OZ_PANE_LAYOUT_3D);
}

static void four_cb(gpointer self) {
  set_layout(self, OZ_PANE_LAYOUT_FOUR);
}

static void crosshair_cb(gpointer self) {
  g_object_set(display(self), "show-crosshair", !display(self)->show_crosshair, NULL);
}

static void side_bar_cb(gpointer self) {
  GtkWidget *side_bar = OZ_WINDOW(self)->side_bar;
  gtk_widget_set_visible(side_bar, !gtk_widget_get_visible(side_bar));
}

static const OzCommand slice_commands[] = {
    {"next-slice", N_("Next Slice"), "Up", .run = next_slice_cb},
    {"previous-slice", N_("Previous Slice"), "Down", .run = previous_slice_cb},
    {"next-page", N_("Ten Slices On"), "Page_Up", .run = next_page_cb},
    {"previous-page", N_("Ten Slices Back"), "Page_Down", .run = previous_page_cb},
    {"last-slice", N_("Top of the Slider"), "Home", .run = last_slice_cb},
    {"first-slice", N_("Bottom of the Slider"), "End", .run = first_slice_cb},
    {"next-frame", N_("Next Frame"), "Right", .run = next_frame_cb, is_cine_cb},
    {"previous-frame", N_("Previous Frame"), "Left", .run = previous_frame_cb, is_cine_cb},
    {"play", N_("Play or Pause"), "space", .run = play_cb},
};

static const OzCommand crosshair_commands[] = {
    {"crosshair-left", N_("Move Left"), "<Shift>Left", .run = nudge_left_cb},
    {"crosshair-right", N_("Move Right"), "<Shift>Right", .run = nudge_right_cb},
    {"crosshair-up", N_("Move Up"), "<Shift>Up", .run = nudge_up_cb},
    {"crosshair-down", N_("Move Down"), "<Shift>Down", .run = nudge_down_cb},
    {"crosshair", N_("Show or Hide"), "x", .run = crosshair_cb},
};

static const OzCommand pane_commands[] = {
    {"axial", N_("Axial"), "<Control>1", .run = axial_cb},
    {"coronal", N_("Coronal"), "<Control>2", .run = coronal_cb},
    {"sagittal", N_("Sagittal"), "<Control>3", .run = sagittal_cb},
    {"four-panes", N_("Four Panes"), "<Control>4", .run = four_cb},
    {"surfaces", N_("3D"), "<Control>5", .run = surfaces_cb},
    {"zoom-in", N_("Zoom _In"), "plus equal KP_Add", OZ_MENU_VIEW, .run = zoom_in_cb},
    {"zoom-out", N_("Zoom _Out"), "minus KP_Subtract", OZ_MENU_VIEW, .run = zoom_out_cb},
    {"fit", N_("_Fit"), "f", OZ_MENU_VIEW, .run = fit_cb},
    {"reset-view", N_("_Reset Zoom and Window"), "r", OZ_MENU_VIEW, .run = reset_cb},
    {"side-bar", N_("Show the Side Bar"), "F9", .run = side_bar_cb},
};

/* Menus and buttons show the display's properties through actions of the same names. */
static void add_display_actions(OzWindow *self) {
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(display(self)), &count);
  for (GParamSpec **spec = specs; spec < specs + count; spec++) {
    g_autoptr(GPropertyAction) action =
        g_property_action_new((*spec)->name, display(self), (*spec)->name);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
  }
}

void oz_window_init_view(OzWindow *self) {
  add_display_actions(self);
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("Slices"), slice_commands,
                               G_N_ELEMENTS(slice_commands), self);
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("Panes"), pane_commands,
                               G_N_ELEMENTS(pane_commands), self);
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("Crosshair"), crosshair_commands,
                               G_N_ELEMENTS(crosshair_commands), self);
}
