/* Commands that lay the planes and thicken them, and what becomes of a short-axis stack. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "engine/render/oz-heart-planes.h"
#include "ui/core/oz-state-scans.h"

#define KEY "oz-planes"
#define KEY_DEGREES 5
#define FINE_DEGREES 1
#define HEART_MM 200 /* that fill a pane */

static const int slab_steps[] = {3, 5, 10, 20, 40, 80}; /* in millimetres */

typedef struct {
  OzWindow *window;
  OzState *state;
  gboolean is_enlarged; /* a stack has one pane, where the user had chosen four */
  GSimpleAction *slab_mode, *slab_mm;
} Planes;

static const OzImage *get_image(Planes *self) {
  return oz_state_get_case(self->state)->image;
}

static void show_toast(Planes *self, const char *text) {
  oz_feature_host_show_toast(OZ_FEATURE_HOST(self->window), text);
}

static void set_layout(Planes *self, OzPaneLayout layout) {
  g_object_set(oz_state_get_display(self->state), "layout", layout, NULL);
}

/* A stroke stays in the plane where it began. */
static gboolean is_drawing(Planes *self) {
  return oz_toolbox_is_pressed(oz_state_get_toolbox(self->state));
}

static gboolean is_volume_cb(gpointer self) {
  const int *size = get_image(self)->grid.size;
  return MIN(size[0], MIN(size[1], size[2])) > 1;
}

/* Laying the planes */

static void own_planes_cb(gpointer data) {
  Planes *self = data;
  const OzPlanes planes = oz_planes_of_grid(get_image(self));
  if (!is_drawing(self))
    oz_state_set_planes(self->state, &planes);
}

/* The key that has laid the planes also takes them back. */
static gboolean goes_back(Planes *self, OzPlanesKind kind) {
  if (oz_state_get_planes(self->state)->kind != kind)
    return FALSE;
  own_planes_cb(self);
  return TRUE;
}

static void patient_axes_cb(gpointer data) {
  Planes *self = data;
  if (is_drawing(self) || goes_back(self, OZ_PLANES_PATIENT))
    return;
  if (!get_image(self)->oriented) {
    show_toast(self, _("The scan’s file does not say how it lies in the patient"));
    return;
  }
  const OzPlanes planes = oz_planes_of_patient(get_image(self));
  if (!oz_planes_are_own(&planes))
    oz_state_set_planes(self->state, &planes);
  else if (!goes_back(self, OZ_PLANES_ROTATED) && !goes_back(self, OZ_PLANES_HEART))
    show_toast(self, _("The scan already lies along the patient’s axes"));
}

/* Goes by the mask, or else the truth, in the frame on view, or else in a later one. */
static gboolean find_heart(Planes *self, OzPlanes *planes, OzVec3 *centre) {
  const OzImage *image = get_image(self);
  for (int i = 0; i < image->n_frames; i++) {
    const int frame = (oz_state_get_frame(self->state) + i) % image->n_frames;
    for (OzRole role = 0; role < OZ_N_ROLES; role++) {
      const OzMaskLayer *layer = oz_state_get_layer(self->state, role);
      if (layer != NULL && oz_heart_find_planes(image, layer->on_image, frame,
                                                layer->label_stats->pdata[frame], planes, centre))
        return TRUE;
    }
  }
  return FALSE;
}

static void heart_axes_cb(gpointer data) {
  Planes *self = data;
  OzPlanes planes;
  OzVec3 centre;
  if (is_drawing(self) || goes_back(self, OZ_PLANES_HEART))
    return;
  if (!find_heart(self, &planes, &centre)) {
    show_toast(self, _("The heart’s axes need a mask with a structure named Left ventricle"));
    return;
  }
  oz_state_set_crosshair(self->state, centre);
  oz_state_set_planes(self->state, &planes);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    OzView view = *oz_state_get_view(self->state, plane);
    oz_view_close_in(&view, centre, HEART_MM);
    oz_state_set_view(self->state, &view);
  }
  set_layout(self, OZ_PANE_LAYOUT_FOUR);
}

/* The planes that move are the other two, so they are brought on show. */
static void rotate(Planes *self, double degrees) {
  if (is_drawing(self))
    return;
  const OzPlane plane = oz_state_get_plane(self->state);
  const OzPlanes planes =
      oz_planes_rotate(oz_state_get_planes(self->state), oz_state_get_view(self->state, plane),
                       degrees * G_PI / 180);
  oz_state_set_planes(self->state, &planes);
  if (oz_state_get_display(self->state)->layout == OZ_PANE_LAYOUT_FOUR)
    return;
  oz_state_set_plane(self->state, plane);
  set_layout(self, OZ_PANE_LAYOUT_FOUR);
}

static void clockwise_cb(gpointer self) {
  rotate(self, KEY_DEGREES);
}

static void anticlockwise_cb(gpointer self) {
  rotate(self, -KEY_DEGREES);
}

static void fine_clockwise_cb(gpointer self) {
  rotate(self, FINE_DEGREES);
}

static void fine_anticlockwise_cb(gpointer self) {
  rotate(self, -FINE_DEGREES);
}

/* Slabs */

static void set_slab_mode(Planes *self, OzSlabMode mode) {
  oz_state_set_slab(self->state, (OzViewSlab){mode, oz_state_get_slab(self->state).mm});
}

/* Choosing a thickness turns the slab on. */
static void set_slab_mm(Planes *self, double mm) {
  const OzSlabMode mode = oz_state_get_slab(self->state).mode;
  oz_state_set_slab(self->state, (OzViewSlab){mode != OZ_SLAB_NONE ? mode : OZ_SLAB_MAXIMUM, mm});
}

static void next_slab_cb(gpointer data) {
  Planes *self = data;
  set_slab_mode(self, (oz_state_get_slab(self->state).mode + 1) % (OZ_SLAB_MEAN + 1));
}

static void thicker_cb(gpointer data) {
  Planes *self = data;
  size_t i = 0;
  while (i + 1 < G_N_ELEMENTS(slab_steps) && slab_steps[i] <= oz_state_get_slab(self->state).mm)
    i++;
  set_slab_mm(self, slab_steps[i]);
}

static void thinner_cb(gpointer data) {
  Planes *self = data;
  size_t i = G_N_ELEMENTS(slab_steps) - 1;
  while (i > 0 && slab_steps[i] >= oz_state_get_slab(self->state).mm)
    i--;
  set_slab_mm(self, slab_steps[i]);
}

static void slab_chosen_cb(Planes *self, GVariant *value, GSimpleAction *action) {
  if (oz_state_get_case(self->state) == NULL)
    return;
  if (action == self->slab_mode)
    set_slab_mode(self, CLAMP(g_variant_get_int32(value), OZ_SLAB_NONE, OZ_SLAB_MEAN));
  else
    set_slab_mm(self, g_variant_get_int32(value));
}

static void slab_changed_cb(Planes *self) {
  const OzViewSlab slab = oz_state_get_slab(self->state);
  g_simple_action_set_state(self->slab_mode, g_variant_new_int32(slab.mode));
  g_simple_action_set_state(self->slab_mm, g_variant_new_int32((int)lround(slab.mm)));
}

/* A short-axis stack */

static void recognise_short_axis_cb(Planes *self) {
  if (oz_state_get_case(self->state) == NULL || oz_state_get_short_axis(self->state))
    return;
  const OzImage *image = get_image(self);
  gboolean found = oz_heart_is_short_axis_scan(image);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzMaskLayer *layer = oz_state_get_layer(self->state, role);
    for (int frame = 0; !found && layer != NULL && frame < image->n_frames; frame++)
      found = oz_heart_is_short_axis_mask(image, layer->on_image, frame,
                                          layer->label_stats->pdata[frame]);
  }
  oz_state_set_short_axis(self->state, found);
}

static void layout_changed_cb(OzWindow *window) {
  Planes *self = g_object_get_data(G_OBJECT(window), KEY);
  self->is_enlarged = FALSE;
}

void oz_window_restore_layout(OzWindow *window) {
  Planes *self = g_object_get_data(G_OBJECT(window), KEY);
  if (self->is_enlarged)
    set_layout(self, OZ_PANE_LAYOUT_FOUR);
}

static void case_changed_cb(Planes *self) {
  if (oz_state_get_case(self->state) == NULL ||
      oz_state_get_display(self->state)->layout != OZ_PANE_LAYOUT_FOUR ||
      oz_state_has_prior(self->state))
    return;
  const OzImage *image = get_image(self);
  if (oz_heart_is_short_axis_scan(image) || oz_heart_is_coarse_stack(image)) {
    set_layout(self, (OzPaneLayout)oz_view_acquired_plane(image));
    self->is_enlarged = TRUE;
  }
}

/* Commands and menus */

static const OzCommand plane_commands[] = {
    {"patient-axes", N_("_Patient’s Axes"), "<Shift>a", .run = patient_axes_cb, is_volume_cb},
    {"heart-axes", N_("_Heart’s Axes"), "<Shift>v", .run = heart_axes_cb, is_volume_cb},
    {"own-planes", N_("_Scan’s Own Planes"), "<Shift>r", .run = own_planes_cb},
    {"rotate-clockwise", N_("Rotate the Crosshair _Clockwise"), "<Control>Right",
     .run = clockwise_cb, is_volume_cb},
    {"rotate-anticlockwise", N_("Rotate the Crosshair _Anticlockwise"), "<Control>Left",
     .run = anticlockwise_cb, is_volume_cb},
    {"nudge-clockwise", N_("One Degree Clockwise"), "<Control><Shift>Right",
     .run = fine_clockwise_cb, is_volume_cb},
    {"nudge-anticlockwise", N_("One Degree Anticlockwise"), "<Control><Shift>Left",
     .run = fine_anticlockwise_cb, is_volume_cb},
};

#define N_LISTED_COMMANDS 5 /* the first of those, which the menu shows */

static const OzCommand slab_commands[] = {
    {"next-slab", N_("Slab: Maximum, Minimum, Mean or None"), "<Shift>x", .run = next_slab_cb,
     is_volume_cb},
    {"thicker-slab", N_("Thicker Slab"), "<Control>Up", .run = thicker_cb, is_volume_cb},
    {"thinner-slab", N_("Thinner Slab"), "<Control>Down", .run = thinner_cb, is_volume_cb},
};

static GMenu *planes_menu_new(void) {
  GMenu *menu = g_menu_new();
  for (const OzCommand *command = plane_commands; command < plane_commands + N_LISTED_COMMANDS;
       command++) {
    g_autofree char *action = g_strconcat("win.", command->name, NULL);
    oz_window_add_menu_item(menu, command, action);
  }
  return menu;
}

static void add_choice(GMenu *menu, const char *label, const char *action, int value) {
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
  g_menu_item_set_action_and_target(item, action, "i", value);
  g_menu_append_item(menu, item);
}

static GMenu *slab_menu_new(void) {
  GMenu *menu = g_menu_new();
  g_autoptr(GMenu) modes = g_menu_new(), steps = g_menu_new();
  add_choice(modes, _("_One Slice"), "win.slab-mode", OZ_SLAB_NONE);
  add_choice(modes, _("Ma_ximum (MIP)"), "win.slab-mode", OZ_SLAB_MAXIMUM);
  add_choice(modes, _("M_inimum (MinIP)"), "win.slab-mode", OZ_SLAB_MINIMUM);
  add_choice(modes, _("_Mean"), "win.slab-mode", OZ_SLAB_MEAN);
  for (size_t i = 0; i < G_N_ELEMENTS(slab_steps); i++) {
    g_autofree char *label = g_strdup_printf(_("%g mm"), (double)slab_steps[i]);
    add_choice(steps, label, "win.slab-mm", slab_steps[i]);
  }
  g_menu_append_section(menu, NULL, G_MENU_MODEL(modes));
  g_menu_append_section(menu, NULL, G_MENU_MODEL(steps));
  return menu;
}

static GSimpleAction *add_slab_action(Planes *self, const char *name) {
  g_autoptr(GSimpleAction) action =
      g_simple_action_new_stateful(name, G_VARIANT_TYPE_INT32, g_variant_new_int32(0));
  g_signal_connect_swapped(action, "change-state", G_CALLBACK(slab_chosen_cb), self);
  g_action_map_add_action(G_ACTION_MAP(self->window), G_ACTION(action));
  return action;
}

void oz_window_init_planes(OzWindow *window) {
  OzFeatureHost *host = OZ_FEATURE_HOST(window);
  Planes *self = g_new(Planes, 1);
  *self = (Planes){.window = window, .state = window->state};
  oz_window_keep_part(window, self);
  g_object_set_data(G_OBJECT(window), KEY, self);
  self->slab_mode = add_slab_action(self, "slab-mode");
  self->slab_mm = add_slab_action(self, "slab-mm");
  oz_feature_host_add_commands(host, _("Planes"), plane_commands, G_N_ELEMENTS(plane_commands),
                               self);
  oz_feature_host_add_commands(host, _("Planes"), slab_commands, G_N_ELEMENTS(slab_commands), self);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(case_changed_cb), self);
  oz_state_connect(self->state, "layers-changed structures-changed",
                   G_CALLBACK(recognise_short_axis_cb), self);
  oz_state_connect(self->state, "notify::slab", G_CALLBACK(slab_changed_cb), self);
  g_signal_connect(window, "leaving-case", G_CALLBACK(oz_window_restore_layout), NULL);
  g_signal_connect_object(oz_state_get_display(self->state), "notify::layout",
                          G_CALLBACK(layout_changed_cb), window, G_CONNECT_SWAPPED);

  g_autoptr(GMenu) section = g_menu_new(), planes = planes_menu_new(), slab = slab_menu_new();
  g_menu_append_submenu(section, _("P_lanes"), G_MENU_MODEL(planes));
  g_menu_append_submenu(section, _("_Thick Slab"), G_MENU_MODEL(slab));
  g_menu_insert_section(window->menus[OZ_MENU_VIEW], 1, NULL, G_MENU_MODEL(section));
}
