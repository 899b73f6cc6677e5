/* Window and level: the presets, and typed values. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/core/oz-state-scans.h"

/* Of two scans, a preset is for the one under the pointer, or else the one that is worked on. Two
 * that are being compared in one window keep that in common. */
static void apply_preset(OzState *state, OzPreset preset) {
  OzState *other = oz_state_get_other(state);
  const OzContrast own = oz_state_get_contrast(state), others = oz_state_get_contrast(other);
  const gboolean is_shared =
      oz_state_get_linked(state) && own.width == others.width && own.level == others.level;
  const gboolean is_over_other = oz_state_get_pointer(other) != NULL;
  if (is_shared || !is_over_other)
    oz_state_set_contrast(state, oz_contrast_for_preset(preset));
  if (is_shared || is_over_other)
    oz_state_set_contrast(other, oz_contrast_for_preset(preset));
}

#define PRESET_CALLBACK(name, preset)                                                              \
  static void name(gpointer state) {                                                               \
    apply_preset(state, preset);                                                                   \
  }

PRESET_CALLBACK(soft_tissue_cb, OZ_PRESET_SOFT_TISSUE)
PRESET_CALLBACK(liver_cb, OZ_PRESET_LIVER)
PRESET_CALLBACK(lung_cb, OZ_PRESET_LUNG)
PRESET_CALLBACK(bone_cb, OZ_PRESET_BONE)
PRESET_CALLBACK(brain_cb, OZ_PRESET_BRAIN)

static void automatic_cb(gpointer state) {
  oz_state_reset_contrast(state);
}

typedef struct {
  OzState *state;
  GtkSpinButton *width_entry, *level_entry;
} TypedContrast;

static void typed_cb(TypedContrast *self, GtkSpinButton *entry) {
  OzContrast contrast = oz_state_get_contrast(self->state);
  *(entry == self->width_entry ? &contrast.width : &contrast.level) =
      gtk_spin_button_get_value(entry);
  if (contrast.width > 0)
    oz_state_set_contrast(self->state, contrast);
}

/* Digits follow the first window, so that they do not change under the user's fingers. */
static void case_changed_cb(TypedContrast *self) {
  const OzContrast contrast = oz_state_get_contrast(self->state);
  const double step = pow(10, floor(log10(contrast.width)) - 1);
  const int decimals = oz_contrast_decimals(contrast);
  GtkSpinButton *entries[] = {self->width_entry, self->level_entry};
  for (int i = 0; i < 2; i++) {
    g_signal_handlers_block_by_func(entries[i], typed_cb, self);
    gtk_spin_button_set_digits(entries[i], decimals);
    gtk_spin_button_set_increments(entries[i], step, 10 * step);
    gtk_spin_button_set_range(entries[i], i == 0 ? pow(10, -decimals) : -G_MAXFLOAT, G_MAXFLOAT);
    g_signal_handlers_unblock_by_func(entries[i], typed_cb, self);
  }
}

static void show_value(TypedContrast *self, GtkSpinButton *entry, double value) {
  g_signal_handlers_block_by_func(entry, typed_cb, self);
  gtk_spin_button_set_value(entry, value);
  g_signal_handlers_unblock_by_func(entry, typed_cb, self);
}

static void contrast_changed_cb(TypedContrast *self) {
  show_value(self, self->width_entry, oz_state_get_contrast(self->state).width);
  show_value(self, self->level_entry, oz_state_get_contrast(self->state).level);
}

void oz_window_init_contrast(OzWindow *window) {
  static const OzCommand commands[] = {
      {"automatic", N_("_Automatic"), "0", OZ_MENU_CONTRAST, .run = automatic_cb},
      {"soft-tissue", N_("_Soft Tissue (400/40)"), "1", OZ_MENU_CONTRAST, .run = soft_tissue_cb},
      {"liver", N_("L_iver (150/90)"), "2", OZ_MENU_CONTRAST, .run = liver_cb},
      {"lung", N_("L_ung (1500/−600)"), "3", OZ_MENU_CONTRAST, .run = lung_cb},
      {"bone", N_("_Bone (2500/480)"), "4", OZ_MENU_CONTRAST, .run = bone_cb},
      {"brain", N_("B_rain (80/40)"), "5", OZ_MENU_CONTRAST, .run = brain_cb},
  };
  TypedContrast *self = g_new(TypedContrast, 1);
  *self = (TypedContrast){window->state, oz_window_get_child(window, "width_entry"),
                          oz_window_get_child(window, "level_entry")};
  oz_window_keep_part(window, self);
  oz_feature_host_add_commands(OZ_FEATURE_HOST(window), _("Window and Level"), commands,
                               G_N_ELEMENTS(commands), self->state);
  gtk_popover_menu_add_child(
      GTK_POPOVER_MENU(gtk_menu_button_get_popover(oz_window_get_child(window, "contrast_button"))),
      oz_window_get_child(window, "typed_contrast"), "typed");
  g_signal_connect_swapped(self->width_entry, "value-changed", G_CALLBACK(typed_cb), self);
  g_signal_connect_swapped(self->level_entry, "value-changed", G_CALLBACK(typed_cb), self);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(case_changed_cb), self);
  oz_state_connect(self->state, "notify::contrast", G_CALLBACK(contrast_changed_cb), self);
}
