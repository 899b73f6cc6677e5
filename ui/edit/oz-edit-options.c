/* The row of controls that all editing tools share, each showing its own part. */
#include <glib/gi18n.h>
#include <math.h>

#include "engine/report/oz-draw.h"
#include "ui/core/oz-drop-down.h"
#include "ui/core/oz-model-card-view.h"
#include "ui/edit/oz-edit-preview.h"
#include "ui/viewer/oz-structure-list.h"

#define TOOL(name) (1 << OZ_EDIT_##name)
#define TOOLS_WITHOUT_OVER (TOOL(ISLAND) | TOOL(SMALL_ISLANDS) | TOOL(SCISSORS) | TOOL(NONE))

/* Before the structures in their list. */
#define N_STRUCTURE_HEADS 1

GtkWidget *oz_edit_get_widget(OzEdit *self, const char *id) {
  return GTK_WIDGET(gtk_builder_get_object(self->options.builder, id));
}

static void structures_changed_cb(OzEdit *self);

void oz_edit_show_options(OzEdit *self) {
  static const struct {
    const char *id;
    int tools;
  } parts[] = {
      {"brush_options", TOOL(BRUSH) | TOOL(ERASER)},
      {"erase_options", TOOL(POLYGON) | TOOL(LASSO) | TOOL(FILL)},
      {"slice_options", TOOL(FILL) | TOOL(REGION)},
      {"region_options", TOOL(REGION)},
      {"island_options", TOOL(ISLAND)},
      {"reshape_options", TOOL(RESHAPE)},
      {"prompt_options", TOOL(PROMPT)},
      {"threshold_options", TOOL(THRESHOLD)},
      {"size_options", TOOL(SMALL_ISLANDS)},
      {"combine_options", TOOL(COMBINE)},
      {"scissors_options", TOOL(SCISSORS)},
      {"over_options", ~TOOLS_WITHOUT_OVER},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    gtk_widget_set_visible(oz_edit_get_widget(self, parts[i].id),
                           (parts[i].tools >> self->tool & 1) != 0);
  const char *title = self->tool == OZ_EDIT_ERASER ? _("Erase") : _("Over");
  gtk_label_set_label(GTK_LABEL(oz_edit_get_widget(self, "over_title")),
                      self->tool == OZ_EDIT_THRESHOLD ? _("Within") : title);
  structures_changed_cb(self);
}

void oz_edit_reset_modes(OzEdit *self) {
  static const struct {
    const char *id;
    OzEditTool tool; /* whose preview depends on it */
    gboolean is_on;
  } modes[] = {
      {"add", OZ_EDIT_NONE, TRUE},        {"remove", OZ_EDIT_NONE, TRUE},
      {"cut_inside", OZ_EDIT_NONE, TRUE}, {"prompt_inside", OZ_EDIT_PROMPT, TRUE},
      {"corrects", OZ_EDIT_PROMPT, TRUE}, {"all_frames", OZ_EDIT_PROMPT, FALSE},
  };
  self->options.is_updating = TRUE;
  for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
    if (modes[i].tool == OZ_EDIT_NONE || modes[i].tool == self->tool)
      gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(oz_edit_get_widget(self, modes[i].id)),
                                   modes[i].is_on);
  self->options.is_updating = FALSE;
}

gboolean oz_edit_wants_erasing(OzEdit *self, const OzPointer *pointer) {
  return gtk_toggle_button_get_active(self->options.erase) !=
         ((pointer->modifiers & GDK_SHIFT_MASK) != 0);
}

/* 0 for the entries before the structures. */
static guint16 label_chosen(const OzEditOptions *options, GtkDropDown *list, guint n_heads) {
  const guint chosen = gtk_drop_down_get_selected(list);
  return chosen >= n_heads && chosen - n_heads < options->labels->len
             ? g_array_index(options->labels, guint16, chosen - n_heads)
             : 0;
}

static guint place_of(const OzEditOptions *options, guint16 label, guint n_heads, guint otherwise) {
  for (guint i = 0; i < options->labels->len; i++)
    if (g_array_index(options->labels, guint16, i) == label)
      return n_heads + i;
  return otherwise;
}

/* Whoever paints over everything for a moment does not expect the eraser to follow. */
static OzOverChoice *get_choice(OzEdit *self) {
  if (self->tool == OZ_EDIT_THRESHOLD)
    return &self->options.thresholds;
  return self->tool == OZ_EDIT_ERASER ? &self->options.erases : &self->options.paints_over;
}

OzPaintOver oz_edit_get_over(OzEdit *self) {
  return get_choice(self)->over;
}

/* It holds only while it is on show, or it would keep Fill Holes from working for no visible
 * reason. */
static void apply_over(OzEdit *self) {
  const gboolean is_shown = (TOOLS_WITHOUT_OVER >> self->tool & 1) == 0;
  oz_editor_set_over(self->editor, is_shown ? oz_edit_get_over(self) : OZ_PAINT_OVER_NO_NEIGHBOUR,
                     get_choice(self)->label);
}

/* Each new item costs a widget, so those that are the same at either end stay. */
static void set_strings(GtkStringList *list, GStrvBuilder *builder) {
  g_auto(GStrv) strings = g_strv_builder_end(builder);
  guint start = 0, old_end = g_list_model_get_n_items(G_LIST_MODEL(list));
  guint end = g_strv_length(strings);
  while (start < MIN(old_end, end) &&
         g_str_equal(strings[start], gtk_string_list_get_string(list, start)))
    start++;
  for (; start < MIN(old_end, end) &&
         g_str_equal(strings[end - 1], gtk_string_list_get_string(list, old_end - 1));
       old_end--, end--)
    g_clear_pointer(&strings[end - 1], g_free);
  gtk_string_list_splice(list, start, old_end - start, (const char *const *)strings + start);
}

/* When the structure to paint over has gone, painting keeps to the background, which harms none. */
static void list_structures(OzEdit *self) {
  OzEditOptions *options = &self->options;
  const OzMaskLayer *layer = oz_edit_get_mask(self);
  OzOverChoice *choice = get_choice(self);
  if (choice->over == OZ_PAINT_OVER_ONE &&
      (layer == NULL || oz_mask_find_structure(layer->mask, choice->label) == NULL))
    choice->over = OZ_PAINT_OVER_BACKGROUND;
  const gboolean erases = self->tool == OZ_EDIT_ERASER;
  g_autoptr(GStrvBuilder) structures = g_strv_builder_new(), overs = g_strv_builder_new();
  g_strv_builder_add(structures, _("No structure"));
  /* In the order of OzPaintOver. To the eraser the first and the third are the same. */
  g_strv_builder_add(overs, erases ? _("Selected") : _("Free space"));
  g_strv_builder_add(overs, _("Everything"));
  if (!erases)
    g_strv_builder_add(overs, _("Background"));
  options->n_over_heads = erases ? OZ_PAINT_OVER_BACKGROUND : OZ_PAINT_OVER_ONE;
  g_array_set_size(options->labels, 0);
  for (guint i = 0; layer != NULL && i < layer->mask->structures->len; i++) {
    const OzStructure *structure = layer->mask->structures->pdata[i];
    g_autofree char *name = oz_state_name_structure(self->state, structure);
    g_array_append_val(options->labels, structure->number);
    g_strv_builder_add(structures, name);
    g_strv_builder_add(overs, name);
  }
  set_strings(options->structure_names, structures);
  set_strings(options->over_names, overs);
  oz_drop_down_offer_search(options->structure, options->labels->len > OZ_STRUCTURES_AT_A_GLANCE);
  oz_drop_down_offer_search(options->over, options->labels->len > OZ_STRUCTURES_AT_A_GLANCE);
  guint place = choice->over < options->n_over_heads ? choice->over : 0;
  if (choice->over == OZ_PAINT_OVER_ONE)
    place = place_of(options, choice->label, options->n_over_heads, 0);
  gtk_drop_down_set_selected(options->over, place);
  apply_over(self);
}

/* Steps and decimals that suit the image's values. */
static void fit_to_image(OzEdit *self) {
  const OzImage *image = oz_state_get_case(self->state)->image;
  const double span = image->max > image->min ? image->max - image->min : 1;
  const int digits = (int)CLAMP(2 - floor(log10(span)), 0, 12);
  const double step = pow(10, MAX(floor(log10(span)) - 2, -digits));
  const double low = floor(image->min / step) * step, high = ceil(image->max / step) * step;
  static const char *const spins[] = {"low_entry", "high_entry", "tolerance_entry", "lowest_entry",
                                      "highest_entry"};
  for (size_t i = 0; i < G_N_ELEMENTS(spins); i++)
    gtk_spin_button_set_digits(GTK_SPIN_BUTTON(oz_edit_get_widget(self, spins[i])), digits);
  gtk_adjustment_configure(self->options.low, low, low, high, step, 10 * step, 0);
  gtk_adjustment_configure(self->options.high, high, low, high, step, 10 * step, 0);
  /* What shows as white, which in CT is bone. */
  const OzContrast contrast = oz_state_get_contrast(self->state);
  const double white = contrast.level + contrast.width / 2;
  gtk_adjustment_configure(self->options.lowest,
                           round((white < high ? white : contrast.level) / step) * step, low, high,
                           step, 10 * step, 0);
  gtk_adjustment_configure(self->options.highest, high, low, high, step, 10 * step, 0);
  const double tolerance = oz_state_get_contrast(self->state).width / 10;
  gtk_adjustment_configure(self->options.tolerance, MAX(round(tolerance / step), 1) * step, 0,
                           high - low + step, step, 10 * step, 0);
  gtk_check_button_set_active(self->options.limited, FALSE);
}

static void selection_changed_cb(OzEdit *self) {
  OzEditOptions *options = &self->options;
  if (oz_state_get_case(self->state) == NULL)
    return;
  options->is_updating = TRUE;
  const guint16 selected = oz_edit_get_selected(self);
  gtk_drop_down_set_selected(options->structure, place_of(options, selected, N_STRUCTURE_HEADS, 0));
  const gboolean is_locked =
      selected != 0 && oz_mask_layer_is_locked(oz_edit_get_mask(self), selected);
  gtk_button_set_icon_name(GTK_BUTTON(oz_edit_get_widget(self, "lock")),
                           is_locked ? "changes-allow-symbolic" : "changes-prevent-symbolic");
  gtk_widget_queue_draw(oz_edit_get_widget(self, "swatch"));
  options->is_updating = FALSE;
}

static void structures_changed_cb(OzEdit *self) {
  if (oz_state_get_case(self->state) == NULL)
    return;
  self->options.is_updating = TRUE;
  list_structures(self);
  if (self->tool == OZ_EDIT_COMBINE)
    oz_edit_list_partners(self);
  selection_changed_cb(self);
}

static void case_changed_cb(OzEdit *self) {
  OzEditOptions *options = &self->options;
  if (oz_state_get_case(self->state) == NULL)
    return;
  options->paints_over = options->erases = options->thresholds =
      (OzOverChoice){OZ_PAINT_OVER_NO_NEIGHBOUR, 0};
  options->is_updating = TRUE;
  fit_to_image(self);
  options->is_updating = FALSE;
}

void oz_edit_follow_state_in_options(OzEdit *self) {
  oz_state_connect(self->state, "notify::case", G_CALLBACK(case_changed_cb), self);
  oz_state_connect(self->state, "layers-changed structures-changed notify::hide-identity",
                   G_CALLBACK(structures_changed_cb), self);
  oz_state_connect(self->state, "notify::selection", G_CALLBACK(selection_changed_cb), self);
}

static void structure_chosen_cb(OzEdit *self) {
  if (!self->options.is_updating && self->editor != NULL)
    oz_state_select(self->state, OZ_ROLE_MASK,
                    label_chosen(&self->options, self->options.structure, N_STRUCTURE_HEADS));
}

static void setting_changed_cb(OzEdit *self) {
  if (self->options.is_updating || self->editor == NULL)
    return;
  apply_over(self);
  oz_edit_update_preview(self);
  oz_feature_host_redraw_tools(self->host);
}

static void over_chosen_cb(OzEdit *self) {
  OzEditOptions *options = &self->options;
  if (options->is_updating)
    return;
  OzOverChoice *choice = get_choice(self);
  const guint chosen = gtk_drop_down_get_selected(options->over);
  choice->over = chosen < options->n_over_heads ? chosen : OZ_PAINT_OVER_ONE;
  choice->label = label_chosen(options, options->over, options->n_over_heads);
  setting_changed_cb(self);
}

/* Typing a limit means wanting it, and a range that is in force shows on its button. */
static void limit_changed_cb(OzEdit *self) {
  if (!self->options.is_updating)
    gtk_check_button_set_active(self->options.limited, TRUE);
}

static void name_range_cb(OzEdit *self) {
  const OzEditOptions *options = &self->options;
  g_autofree char *range = g_strdup_printf(_("%g to %g"), gtk_adjustment_get_value(options->low),
                                           gtk_adjustment_get_value(options->high));
  gtk_menu_button_set_label(GTK_MENU_BUTTON(oz_edit_get_widget(self, "range")),
                            gtk_check_button_get_active(options->limited) ? range
                                                                          : _("Any Intensity"));
}

static void draw_swatch_cb(GtkDrawingArea *area, cairo_t *cr, int width, int height,
                           gpointer self) {
  const guint16 label = oz_edit_get_selected(self);
  oz_draw_set_color(cr, oz_edit_get_color(self, label), label != 0 ? 1 : 0.15);
  cairo_arc(cr, width / 2.0, height / 2.0, MIN(width, height) / 2.0, 0, 2 * G_PI);
  cairo_fill(cr);
}

/* An entry that was clicked keeps the focus, but not the keys that only a tool can mean. */
static gboolean key_pressed_cb(OzEdit *self, guint key, guint code, GdkModifierType modifiers,
                               GtkEventControllerKey *controller) {
  GtkWindow *host = GTK_WINDOW(self->host);
  GtkWidget *focus = gtk_window_get_focus(host);
  if (focus == NULL || gtk_widget_get_native(focus) != GTK_NATIVE(host))
    return GDK_EVENT_PROPAGATE;
  GtkWidget *entry = gtk_widget_get_ancestor(focus, GTK_TYPE_SPIN_BUTTON);
  const gboolean is_return = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;
  const gboolean is_command = modifiers & GDK_CONTROL_MASK
                                  ? key == GDK_KEY_z || key == GDK_KEY_Z || key == GDK_KEY_y
                                  : g_unichar_isalpha(gdk_keyval_to_unicode(key)) ||
                                        key == GDK_KEY_bracketleft || key == GDK_KEY_bracketright;
  if (entry == NULL || (!is_return && !is_command))
    return GDK_EVENT_PROPAGATE;
  gtk_spin_button_update(GTK_SPIN_BUTTON(entry));
  oz_feature_host_focus_viewer(self->host);
  if (is_command)
    gtk_event_controller_key_forward(controller, GTK_WIDGET(host));
  return GDK_EVENT_STOP;
}

/* Return applies a preview or closes a polygon, whichever control was used last. Only other text
 * fields, open menus and the Cancel button keep it; Space still presses any button. */
static gboolean return_pressed_cb(OzEdit *self, guint key, guint code, GdkModifierType modifiers) {
  const gboolean is_pending = oz_edit_preview_is_started(self->preview) ||
                              (self->tool == OZ_EDIT_POLYGON && oz_edit_has_polygon(self));
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(self->host));
  if ((key != GDK_KEY_Return && key != GDK_KEY_KP_Enter) || !is_pending || focus == NULL ||
      !oz_feature_host_shows_case(self->host) || focus == oz_edit_get_widget(self, "cancel"))
    return GDK_EVENT_PROPAGATE;
  GtkWidget *entry = gtk_widget_get_ancestor(focus, GTK_TYPE_SPIN_BUTTON);
  GtkWidget *popover = gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER);
  if (entry != NULL && gtk_widget_is_ancestor(entry, oz_edit_get_widget(self, "options")))
    gtk_spin_button_update(GTK_SPIN_BUTTON(entry));
  else if (GTK_IS_EDITABLE(focus) || (popover != NULL && gtk_widget_get_mapped(popover)))
    return GDK_EVENT_PROPAGATE;
  if (popover != NULL)
    gtk_popover_popdown(GTK_POPOVER(popover));
  oz_feature_host_focus_viewer(self->host);
  if (oz_toolbox_key_pressed(oz_state_get_toolbox(self->state), key, modifiers))
    return GDK_EVENT_STOP;
  /* It has waited while the user looked around. */
  const gboolean applies =
      oz_edit_preview_is_started(self->preview) && !(modifiers & GDK_CONTROL_MASK);
  if (applies) {
    oz_feature_host_dismiss_toast(self->host);
    oz_edit_preview_apply(self->preview);
  }
  return applies;
}

static void capture_keys(OzEdit *self, GtkWidget *widget, GCallback pressed_cb) {
  GtkEventController *keys = gtk_event_controller_key_new();
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(keys, "key-pressed", pressed_cb, self);
  gtk_widget_add_controller(widget, keys);
}

static gpointer bind(OzEdit *self, const char *id, const char *signal) {
  GObject *object = gtk_builder_get_object(self->options.builder, id);
  if (signal != NULL)
    g_signal_connect_swapped(object, signal, G_CALLBACK(setting_changed_cb), self);
  return object;
}

void oz_edit_init_options(OzEdit *self) {
  OzEditOptions *options = &self->options;
  g_type_ensure(OZ_TYPE_MODEL_CARD_VIEW);
  options->builder = gtk_builder_new_from_resource("/org/organza/Organza/edit/oz-edit.ui");
  options->labels = g_array_new(FALSE, FALSE, sizeof(guint16));
  options->structure = bind(self, "structure", NULL);
  options->structure_names = bind(self, "structure_names", NULL);
  options->over = bind(self, "over", NULL);
  options->over_names = bind(self, "over_names", NULL);
  options->diameter = bind(self, "diameter", "value-changed");
  options->low = bind(self, "low", NULL);
  options->high = bind(self, "high", NULL);
  options->tolerance = bind(self, "tolerance", "value-changed");
  options->reach = bind(self, "reach", "value-changed");
  options->amount = bind(self, "amount", "value-changed");
  options->lowest = bind(self, "lowest", "value-changed");
  options->highest = bind(self, "highest", "value-changed");
  options->least_ml = bind(self, "least_ml", "value-changed");
  options->combination = bind(self, "combination", "notify::selected");
  options->corrects = bind(self, "corrects", "toggled");
  options->all_frames = bind(self, "all_frames", "toggled");
  options->sphere = bind(self, "sphere", "toggled");
  options->erase = bind(self, "erase", NULL);
  options->all_slices = bind(self, "all_slices", "toggled");
  options->whole_island = bind(self, "whole_island", NULL);
  options->relabel = bind(self, "relabel", NULL);
  options->grow = bind(self, "grow", "toggled");
  options->shrink = bind(self, "shrink", "toggled");
  options->limited = bind(self, "limited", NULL);
  options->status = bind(self, "status", NULL);
  options->neighbours = bind(self, "preview_neighbours", NULL);
  options->slices = bind(self, "preview_slices", NULL);

  g_signal_connect_swapped(options->over, "notify::selected", G_CALLBACK(over_chosen_cb), self);
  g_signal_connect_swapped(options->structure, "notify::selected", G_CALLBACK(structure_chosen_cb),
                           self);
  g_signal_connect_swapped(options->limited, "toggled", G_CALLBACK(name_range_cb), self);
  GtkAdjustment *limits[] = {options->low, options->high};
  for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
    g_signal_connect_swapped(limits[i], "value-changed", G_CALLBACK(limit_changed_cb), self);
    g_signal_connect_swapped(limits[i], "value-changed", G_CALLBACK(name_range_cb), self);
  }
  capture_keys(self, bind(self, "options", NULL), G_CALLBACK(key_pressed_cb));
  capture_keys(self, GTK_WIDGET(self->host), G_CALLBACK(return_pressed_cb));
  GtkMenuButton *reach = bind(self, "reach_button", NULL);
  capture_keys(self, GTK_WIDGET(gtk_menu_button_get_popover(reach)), G_CALLBACK(return_pressed_cb));
  gtk_drawing_area_set_draw_func(bind(self, "swatch", NULL), draw_swatch_cb, self, NULL);
}

void oz_edit_clear_options(OzEditOptions *options) {
  options->is_updating = TRUE;
  g_object_unref(options->builder);
  g_array_unref(options->labels);
}
