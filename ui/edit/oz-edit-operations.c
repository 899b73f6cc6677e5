/* The tools and commands that compute an operation: fills, islands, interpolation, reshaping,
 * thresholds and combinations. */
#include <glib/gi18n.h>

#include "ui/core/oz-widget.h"
#include "ui/edit/oz-edit-preview.h"
#include "ui/edit/oz-preview-summary.h"
#include "ui/viewer/oz-view-3d.h"

/* Voxels. Any component of a smaller structure is found within a frame of the display. */
#define LARGE_STRUCTURE 200000

typedef struct {
  OzEdit *edit;
  OzEditTool tool;
} Tool;

static gboolean is_on(GtkToggleButton *button) {
  return gtk_toggle_button_get_active(button);
}

/* Previews */

static void summarise_preview(OzEdit *self) {
  const GArray *label_edit = oz_edit_preview_get_label_edit(self->preview);
  gtk_widget_set_visible(oz_edit_get_widget(self, "preview_summary"), label_edit != NULL);
  if (label_edit == NULL)
    return;
  g_autofree char *neighbours =
      oz_preview_describe_neighbours(self->state, label_edit, oz_edit_get_mask(self)->on_image,
                                     oz_edit_preview_get_operation(self->preview)->label);
  g_object_set(self->options.neighbours, "label", neighbours, "tooltip-text", neighbours, NULL);
  const OzView view = oz_edit_preview_get_view(self->preview);
  g_autofree char *slices = oz_preview_describe_slices(label_edit, &view);
  g_autofree char *link = g_markup_printf_escaped("<a href=\"preview\">%s</a>", slices);
  gtk_label_set_markup(self->options.slices, link);
}

static gboolean has_preview_cb(gpointer self) {
  return oz_edit_preview_get_label_edit(((OzEdit *)self)->preview) != NULL;
}

static void show_preview_cb(gpointer data) {
  OzEdit *self = data;
  const OzView view = oz_edit_preview_get_view(self->preview);
  int voxel[3] = {0};
  oz_preview_find_next(oz_edit_preview_get_label_edit(self->preview), &view, voxel);
  oz_state_set_frame(self->state, oz_edit_preview_get_operation(self->preview)->frame);
  oz_state_set_crosshair_voxel(self->state, voxel);
}

static gboolean slices_clicked_cb(OzEdit *self) {
  if (has_preview_cb(self))
    show_preview_cb(self);
  return GDK_EVENT_STOP;
}

/* Meshing a result that is about to be replaced would only delay the next. */
void oz_edit_show_preview_in_3d(OzEdit *self) {
  if (!oz_edit_preview_is_working(self->preview))
    oz_view_3d_set_preview(self->host, oz_edit_preview_get_shown(self->preview));
}

static void preview_changed_cb(OzEdit *self) {
  if (!oz_edit_preview_is_started(self->preview))
    oz_edit_forget_prompts(self);
  else if (!oz_edit_preview_is_computing(self->preview))
    oz_edit_continue_prompts(self);
  oz_edit_show_preview_in_3d(self);
  g_autofree char *described = oz_edit_preview_describe(self->preview);
  g_autofree char *status = oz_state_redact(self->state, described);
  gtk_label_set_label(self->options.status, g_strdelimit(status, "\n", ' '));
  oz_widget_set_tooltip(GTK_WIDGET(self->options.status), status);
  gtk_widget_set_visible(oz_edit_get_widget(self, "preview_options"),
                         oz_edit_preview_is_started(self->preview));
  gtk_spinner_set_spinning(GTK_SPINNER(oz_edit_get_widget(self, "preview_spinner")),
                           oz_edit_preview_is_working(self->preview));
  summarise_preview(self);
  oz_feature_host_redraw_tools(self->host);
  oz_feature_host_update(self->host);
  oz_edit_check_waiting(self);
}

static void read_settings(OzEdit *self, OzOperation *operation) {
  const OzEditOptions *options = &self->options;
  if (self->tool == OZ_EDIT_REGION) {
    operation->tolerance = gtk_adjustment_get_value(options->tolerance);
    operation->mm = gtk_adjustment_get_value(options->reach);
  } else if (self->tool == OZ_EDIT_RESHAPE) {
    operation->kind = is_on(options->grow)     ? OZ_OPERATION_GROW
                      : is_on(options->shrink) ? OZ_OPERATION_SHRINK
                                               : OZ_OPERATION_SMOOTH;
    operation->mm = gtk_adjustment_get_value(options->amount);
  } else if (self->tool == OZ_EDIT_THRESHOLD) {
    const double from = gtk_adjustment_get_value(options->lowest);
    const double to = gtk_adjustment_get_value(options->highest);
    operation->kind = OZ_OPERATION_THRESHOLD;
    operation->low = MIN(from, to);
    operation->high = MAX(from, to);
  } else if (self->tool == OZ_EDIT_SMALL_ISLANDS) {
    operation->kind = OZ_OPERATION_REMOVE_SMALL;
    operation->ml = gtk_adjustment_get_value(options->least_ml);
  } else if (self->tool == OZ_EDIT_COMBINE) {
    operation->kind = OZ_OPERATION_ADD + gtk_drop_down_get_selected(options->combination);
  }
  operation->axis = is_on(options->all_slices) ? OZ_ALL_SLICES : self->seed_axis;
}

/* The last click's slice may be none of the grid's. Says so if the tool is to keep to it. */
static gboolean lacks_slice(OzEdit *self, GtkToggleButton *goes_through) {
  if (self->seed_axis >= 0 || is_on(goes_through))
    return FALSE;
  oz_feature_host_show_toast(self->host, _("This tool cannot keep to a resliced plane. Let it work "
                                           "in 3D, or press Shift+R for the scan’s own planes."));
  return TRUE;
}

void oz_edit_update_preview(OzEdit *self) {
  const OzOperation *previous = oz_edit_preview_get_operation(self->preview);
  const gboolean has_seed = self->tool == OZ_EDIT_FILL || self->tool == OZ_EDIT_REGION;
  const int frame = oz_state_get_frame(self->state);
  if (previous != NULL && self->tool != self->preview_tool &&
      oz_edit_preview_is_of_mask_on_view(self->preview) && !oz_edit_has_prompts(self)) {
    oz_edit_preview_start(self->preview, previous);
    return;
  }
  if (oz_edit_has_prompts(self) && !oz_edit_preview_is_of_mask_on_view(self->preview))
    oz_edit_preview_stop(self->preview);
  if (self->tool == OZ_EDIT_PROMPT || oz_edit_has_prompts(self)) {
    oz_edit_update_prompts(self);
    return;
  }
  if ((!has_seed && !oz_edit_tool_previews_at_once(self->tool)) || oz_edit_get_mask(self) == NULL ||
      (has_seed && (previous == NULL || lacks_slice(self, self->options.all_slices)))) {
    oz_edit_preview_stop(self->preview);
    return;
  }
  OzOperation operation =
      has_seed ? *previous : (OzOperation){.kind = OZ_OPERATION_INTERPOLATE, .frame = frame};
  if (!has_seed || (operation.label != 0 && oz_edit_get_selected(self) != 0))
    operation.label = oz_edit_get_selected(self);
  read_settings(self, &operation);
  if (self->tool == OZ_EDIT_COMBINE && !oz_edit_read_partner(self, &operation))
    oz_edit_preview_stop(self->preview);
  else
    oz_edit_preview_start(self->preview, &operation);
}

static void apply_cb(OzEdit *self) {
  oz_edit_preview_apply(self->preview);
}

void oz_edit_cancel_preview(OzEdit *self) {
  oz_edit_preview_stop(self->preview);
  if (self->tool == self->preview_tool && oz_edit_tool_previews_at_once(self->tool))
    oz_feature_host_choose_tool(self->host, self->last_tool);
}

/* Tools */

static void island_clicked_cb(gpointer data, const int voxel[3]);

static void set_active_cb(gpointer data, gboolean active) {
  static const OzView3dTool islands_in_3d = {.clicked = island_clicked_cb};
  const Tool *tool = data;
  OzEdit *self = tool->edit;
  oz_edit_set_tool(self, tool->tool, active);
  if (tool->tool == OZ_EDIT_ISLAND)
    oz_view_3d_set_tool(self->host, active ? &islands_in_3d : NULL, self);
  /* It starts a structure without a click, so it cannot wait for one to make a mask. */
  if (active && tool->tool == OZ_EDIT_THRESHOLD && self->editor != NULL &&
      oz_edit_get_mask(self) == NULL)
    oz_edit_need_mask(self);
}

static gboolean key_pressed_cb(gpointer data, guint key, GdkModifierType modifiers) {
  OzEdit *self = ((Tool *)data)->edit;
  const gboolean is_return = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;
  /* The click that started this preview is the last thing that the user did. */
  const gboolean is_undo =
      key == GDK_KEY_z && (modifiers & GDK_CONTROL_MASK) && self->tool < OZ_EDIT_INTERPOLATE;
  if (!oz_edit_preview_is_started(self->preview) ||
      (!is_return && !is_undo && key != GDK_KEY_Escape))
    return FALSE;
  if (is_return)
    apply_cb(self);
  else
    oz_edit_cancel_preview(self);
  return TRUE;
}

static gboolean take_seed(OzEdit *self, const OzPointer *pointer, OzOperation *operation) {
  operation->frame = oz_state_get_frame(self->state);
  operation->axis = self->seed_axis = oz_pointer_get_axis(pointer);
  return oz_view_screen_to_voxel(pointer->view, pointer->x, pointer->y, operation->seed);
}

/* For what reaches no further than a slice or a small structure. */
static void operate_at_once(OzEdit *self, OzOperation *operation) {
  const OzMaskLayer *layer = oz_edit_get_mask(self);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzOperationContext) context = oz_editor_get_context(self->editor, operation);
  g_autoptr(GArray) label_edit =
      oz_editor_prepare(self->editor, operation, &error)
          ? oz_operation_compute(operation, layer->image, layer->on_image, context, NULL, &error)
          : NULL;
  if (label_edit != NULL && label_edit->len == 0 && operation->from != 0)
    oz_edit_explain_no_change(self, TRUE);
  else if (label_edit != NULL && label_edit->len == 0)
    oz_feature_host_show_toast(self->host, _("There was nothing to change"));
  else if (label_edit != NULL)
    oz_editor_apply_operation(self->editor, operation, label_edit, &error);
  oz_edit_report(self, error);
}

/* 0 for the background, and after telling the user of a structure that cannot be changed. */
static guint16 open_label_at(OzEdit *self, const OzOperation *operation) {
  const OzStructure *structure =
      oz_mask_layer_structure_at(oz_edit_get_mask(self), operation->frame, operation->seed);
  g_autoptr(GError) error = NULL;
  if (structure != NULL)
    oz_editor_check_structure(self->editor, structure->number, &error);
  return structure != NULL && oz_edit_report(self, error) ? structure->number : 0;
}

static void fill_press_cb(gpointer data, const OzPointer *pointer) {
  OzEdit *self = ((Tool *)data)->edit;
  const gboolean is_fill = self->tool == OZ_EDIT_FILL;
  OzOperation operation = {.kind = is_fill ? OZ_OPERATION_FILL : OZ_OPERATION_REGION};
  if (!take_seed(self, pointer, &operation) || lacks_slice(self, self->options.all_slices) ||
      !oz_edit_choose_paint(self, pointer, is_fill && oz_edit_wants_erasing(self, pointer),
                            &operation.from, &operation.label))
    return;
  read_settings(self, &operation);
  if (is_fill && operation.axis != OZ_ALL_SLICES) {
    oz_edit_preview_stop(self->preview);
    operate_at_once(self, &operation);
  } else {
    oz_edit_preview_start(self->preview, &operation);
  }
}

static gboolean reaches_far(OzEdit *self, const OzOperation *operation, guint16 label) {
  const OzMaskLayer *layer = oz_edit_get_mask(self);
  const OzLabelStats *extent = oz_mask_layer_find_stats(layer, operation->frame, label);
  return operation->axis == OZ_ALL_SLICES && extent != NULL &&
         extent->volume_ml > LARGE_STRUCTURE * oz_grid_voxel_ml(&layer->image->grid);
}

/* One after another, so that no quick click is lost. */
static void take_islands(OzEdit *self) {
  while (self->islands->len > 0 && !oz_edit_preview_is_started(self->command)) {
    OzOperation operation = g_array_index(self->islands, OzOperation, 0);
    g_array_remove_index(self->islands, 0);
    const guint16 label = open_label_at(self, &operation);
    if (label != 0 && reaches_far(self, &operation, label)) {
      oz_edit_preview_start(self->command, &operation);
      oz_edit_preview_apply(self->command);
    } else if (label != 0) {
      operate_at_once(self, &operation);
    }
  }
}

static void islands_idle_cb(gpointer data) {
  OzEdit *self = data;
  self->islands_idle = 0;
  take_islands(self);
  oz_edit_check_waiting(self);
}

static void forget_islands_cb(OzEdit *self) {
  if (self->islands_layer == oz_edit_get_mask(self))
    return;
  g_array_set_size(self->islands, 0);
  g_clear_handle_id(&self->islands_idle, g_source_remove);
}

static void add_island(OzEdit *self, OzOperation operation) {
  if (!oz_edit_need_mask(self) || open_label_at(self, &operation) == 0)
    return;
  if (is_on(self->options.relabel) && (operation.label = oz_edit_need_label(self, NULL)) == 0)
    return;
  if (is_on(self->options.whole_island))
    operation.axis = OZ_ALL_SLICES;
  self->islands_layer = oz_edit_get_mask(self);
  g_array_append_val(self->islands, operation);
  take_islands(self);
}

static void island_press_cb(gpointer data, const OzPointer *pointer) {
  OzEdit *self = ((Tool *)data)->edit;
  OzOperation operation = {.kind = OZ_OPERATION_ISLAND};
  if (take_seed(self, pointer, &operation) && !lacks_slice(self, self->options.whole_island))
    add_island(self, operation);
}

static void island_clicked_cb(gpointer data, const int voxel[3]) {
  OzEdit *self = data;
  add_island(self, (OzOperation){.kind = OZ_OPERATION_ISLAND,
                                 .frame = oz_state_get_frame(self->state),
                                 .seed = {voxel[0], voxel[1], voxel[2]},
                                 .axis = OZ_ALL_SLICES});
}

/* Moves the crosshair, to look through the preview, and chooses the structure. */
static void choose_press_cb(gpointer data, const OzPointer *pointer) {
  OzEdit *self = ((Tool *)data)->edit;
  OzOperation operation = {0};
  if (!take_seed(self, pointer, &operation) || !oz_edit_need_mask(self))
    return;
  oz_state_set_crosshair_voxel(self->state, operation.seed);
  const guint16 label = open_label_at(self, &operation);
  if (label != 0)
    oz_state_select(self->state, OZ_ROLE_MASK, label);
}

static void look_press_cb(gpointer data, const OzPointer *pointer) {
  oz_state_set_crosshair(((Tool *)data)->edit->state, pointer->point);
}

#define FUNCTIONS(press_cb)                                                                        \
  .set_active = set_active_cb, .press = (press_cb), .key_pressed = key_pressed_cb

static const OzTool tools[] = {
    {"fill", N_("Flood Fill"), N_("Click an enclosed area to fill it, with Shift to erase it."),
     "oz-fill-symbolic", "g", FUNCTIONS(fill_press_cb)},
    {"region", N_("Grow Region"),
     N_("Click to preview what is joined and of like intensity. Return applies it."),
     "oz-region-symbolic", "y", FUNCTIONS(fill_press_cb)},
    {"island", N_("Islands"), N_("Click a piece to remove it, or to give it to the structure."),
     "oz-island-symbolic", "u", FUNCTIONS(island_press_cb)},
    {"interpolate", N_("Interpolate"),
     N_("Previews the slices between your outlines. Return applies it."), "oz-interpolate-symbolic",
     "c", FUNCTIONS(choose_press_cb)},
    {"reshape", N_("Smooth, Grow or Shrink"),
     N_("Click a structure to preview the change. Return applies it."), "oz-reshape-symbolic", "s",
     FUNCTIONS(choose_press_cb)},
    {"threshold", N_("Threshold"), N_("Previews a range of intensities. Return applies it."),
     "oz-threshold-symbolic", "<Shift>y", FUNCTIONS(look_press_cb)},
    {"small-islands", N_("Remove Small Islands"),
     N_("Previews the small pieces of the selected structure, or of all. Return removes them."),
     NULL, "<Shift>q", FUNCTIONS(look_press_cb)},
    {"combine", N_("Add, Subtract or Intersect"),
     N_("Choose another structure or mask to preview the change. Return applies it."), NULL,
     "<Shift>d", FUNCTIONS(look_press_cb)},
};

/* Commands */

static void command_changed_cb(OzEdit *self) {
  gtk_spinner_set_spinning(GTK_SPINNER(oz_edit_get_widget(self, "command_spinner")),
                           oz_edit_preview_is_working(self->command));
  /* The label edit that has just ended is yet to be applied. */
  if (self->islands->len > 0 && self->islands_idle == 0)
    self->islands_idle = g_idle_add_once(islands_idle_cb, self);
  oz_feature_host_update(self->host);
  oz_edit_check_waiting(self);
}

static void run_command(OzEdit *self, OzOperationKind kind) {
  oz_edit_preview_start(self->command, &(OzOperation){.kind = kind,
                                                      .frame = oz_state_get_frame(self->state),
                                                      .label = oz_edit_get_selected(self)});
  oz_edit_preview_apply(self->command);
}

static void keep_largest_cb(gpointer self) {
  run_command(self, OZ_OPERATION_KEEP_LARGEST);
}

static void fill_holes_cb(gpointer self) {
  run_command(self, OZ_OPERATION_FILL_HOLES);
}

static void clear_cb(gpointer self) {
  run_command(self, OZ_OPERATION_CLEAR);
}

static void reshape_cb(gpointer self) {
  oz_feature_host_choose_tool(((OzEdit *)self)->host, "reshape");
}

static void interpolate_cb(gpointer self) {
  oz_feature_host_choose_tool(((OzEdit *)self)->host, "interpolate");
}

static void remove_small_cb(gpointer self) {
  oz_feature_host_choose_tool(((OzEdit *)self)->host, "small-islands");
}

static void combine_cb(gpointer self) {
  oz_feature_host_choose_tool(((OzEdit *)self)->host, "combine");
}

/* The pane follows, so that the key can be pressed again. */
static void copy_slice(OzEdit *self, int steps) {
  const OzPlane plane = oz_state_get_plane(self->state);
  const OzView *view = oz_state_get_view(self->state, plane);
  const int axis = oz_view_get_grid_axis(view, OZ_VIEW_THROUGH), target = view->slice + steps;
  if (axis < 0) {
    oz_feature_host_show_toast(
        self->host, _("Slices are copied in the scan’s own planes. Press Shift+R for those."));
    return;
  }
  if (target < 0 || target >= oz_view_count(view, OZ_VIEW_THROUGH))
    return;
  OzOperation operation = {.kind = OZ_OPERATION_COPY_SLICE,
                           .frame = oz_state_get_frame(self->state),
                           .label = oz_edit_get_selected(self),
                           .axis = axis};
  operation.seed[axis] = oz_view_slice_to_index(view, view->slice);
  operation.step = oz_view_slice_to_index(view, target) - operation.seed[axis];
  oz_toolbox_release(oz_state_get_toolbox(self->state));
  operate_at_once(self, &operation);
  oz_state_set_slice(self->state, plane, target);
}

static void copy_to_next_cb(gpointer self) {
  copy_slice(self, 1);
}

static void copy_to_previous_cb(gpointer self) {
  copy_slice(self, -1);
}

static gboolean has_mask_cb(gpointer self) {
  return oz_edit_can_edit(self) && oz_edit_get_mask(self) != NULL;
}

static gboolean can_run_cb(gpointer data) {
  OzEdit *self = data;
  return oz_edit_can_edit(self) && oz_edit_get_selected(self) != 0 &&
         !oz_edit_preview_is_started(self->command);
}

static const OzCommand commands[] = {
    {"keep-largest", N_("_Keep Largest Piece"), "<Shift>u", OZ_MENU_STRUCTURE,
     .run = keep_largest_cb, can_run_cb},
    {"fill-holes", N_("_Fill Holes"), "<Shift>g", OZ_MENU_STRUCTURE, .run = fill_holes_cb,
     can_run_cb},
    {"reshape", N_("_Smooth, Grow or Shrink…"), .run = reshape_cb, can_run_cb},
    {"interpolate", N_("_Interpolate…"), .run = interpolate_cb, can_run_cb},
    {"remove-small", N_("_Remove Small Islands…"), .run = remove_small_cb, has_mask_cb},
    {"combine", N_("_Add, Subtract or Intersect…"), .run = combine_cb, has_mask_cb},
    {"copy-to-next", N_("Copy to the _Next Slice"), "<Control><Shift>Up", .run = copy_to_next_cb,
     can_run_cb},
    {"copy-to-previous", N_("Copy to the _Previous Slice"), "<Control><Shift>Down",
     .run = copy_to_previous_cb, can_run_cb},
    {"show-preview", N_("Go to the Preview"), "<Shift>c", .run = show_preview_cb, has_preview_cb},
    {"clear-structure", N_("_Clear"), NULL, OZ_MENU_STRUCTURE, .run = clear_cb, can_run_cb},
};

void oz_edit_add_operations(OzEdit *self) {
  self->preview = oz_edit_preview_new(self, preview_changed_cb);
  self->command = oz_edit_preview_new(self, command_changed_cb);
  self->islands = g_array_new(FALSE, FALSE, sizeof(OzOperation));
  g_object_set_data_full(G_OBJECT(self->host), "islands", self->islands,
                         (GDestroyNotify)g_array_unref);
  oz_state_connect(self->state, "layers-changed", G_CALLBACK(forget_islands_cb), self);
  Tool *data = g_new(Tool, G_N_ELEMENTS(tools));
  g_object_set_data_full(G_OBJECT(self->host), "operations", data, g_free);
  for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
    data[i] = (Tool){self, OZ_EDIT_FILL + i};
    oz_feature_host_add_tool(self->host, &tools[i], oz_edit_get_widget(self, "options"), &data[i]);
  }
  oz_feature_host_add_widget(self->host, OZ_PLACE_STATUS_BAR,
                             oz_edit_get_widget(self, "preview_status"));
  oz_feature_host_add_widget(self->host, OZ_PLACE_STATUS_BAR,
                             oz_edit_get_widget(self, "preview_summary"));
  g_signal_connect_swapped(self->options.slices, "activate-link", G_CALLBACK(slices_clicked_cb),
                           self);
  oz_feature_host_add_drawing(self->host, oz_edit_preview_draw, self->preview);
  oz_feature_host_add_commands(self->host, _("Correcting"), commands, G_N_ELEMENTS(commands), self);
  g_signal_connect_swapped(oz_edit_get_widget(self, "apply"), "clicked", G_CALLBACK(apply_cb),
                           self);
  g_signal_connect_swapped(oz_edit_get_widget(self, "cancel"), "clicked",
                           G_CALLBACK(oz_edit_cancel_preview), self);
}
