#include "ui/segment/oz-box-tool.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/core/oz-annotations.h"
#include "ui/core/oz-feature-host.h"

#define KEY "oz-box-tool"
#define COLOR 0x5ee0ff
#define REACH 8  /* pixels within which a press takes hold of a side, and a drag is a click */
#define HANDLE 3 /* pixels from its middle to its edge */
#define SHADE 0.45

enum { FIRST, LAST, N_ENDS };

/* What a drag changes along one of the pane's two axes. */
typedef enum { HOLD_NOTHING, HOLD_SIDE, HOLD_BOTH } Hold;

typedef struct {
  OzFeatureHost *host;
  OzState *state;
  gboolean has_box, is_active;
  OzBox box; /* the whole grid without one */

  OzPlane plane; /* of the drag */
  double pressed_at[2], pressed_point[3];
  OzBox before;
  Hold holds[2];
  int anchors[2]; /* the side that stays, under HOLD_SIDE */
  gboolean has_moved;
  gboolean had_box; /* with `unchanged`, as of the last step */
  OzBox unchanged;

  GtkWidget *readout;
  GtkLabel *titles[OZ_N_PLANES];
  GtkSpinButton *entries[OZ_N_PLANES][N_ENDS];
  gboolean is_updating;
} BoxTool;

/* The box on the other side of a step that can be undone. */
typedef struct {
  BoxTool *tool;
  gboolean has_box;
  OzBox box;
} Step;

static const OzGrid *get_grid(BoxTool *self) {
  return &oz_state_get_case(self->state)->image->grid;
}

static void get_slices(const OzBox *box, const OzView *view, int slices[N_ENDS]) {
  const int axis = oz_view_get_grid_axis(view, OZ_VIEW_THROUGH);
  const int a = oz_view_index_to_slice(view, box->first[axis]);
  const int b = oz_view_index_to_slice(view, box->last[axis]);
  slices[FIRST] = MIN(a, b);
  slices[LAST] = MAX(a, b);
}

static gboolean is_crossed(BoxTool *self, const OzView *view) {
  return oz_view_crosses_box(view, &self->box);
}

static void span(OzBox *box, int axis, int a, int b) {
  box->first[axis] = MIN(a, b);
  box->last[axis] = MAX(a, b);
}

/* Changing it */

static void update_controls(BoxTool *self) {
  double mm[OZ_N_PLANES];
  self->is_updating = TRUE;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const OzView own = oz_state_get_grid_view(self->state, plane), *view = &own;
    int slices[N_ENDS];
    get_slices(&self->box, view, slices);
    for (int end = FIRST; end < N_ENDS; end++) {
      gtk_spin_button_set_range(self->entries[plane][end], 1, oz_view_count(view, OZ_VIEW_THROUGH));
      gtk_spin_button_set_value(self->entries[plane][end], slices[end] + 1);
    }
    mm[plane] = (slices[LAST] - slices[FIRST] + 1) * oz_view_get_spacing(view, OZ_VIEW_THROUGH);
  }
  self->is_updating = FALSE;
  /* Translators: its width, depth and height. */
  g_autofree char *text = g_strdup_printf(_("Box: %.0f × %.0f × %.0f mm"), mm[OZ_PLANE_SAGITTAL],
                                          mm[OZ_PLANE_CORONAL], mm[OZ_PLANE_AXIAL]);
  gtk_label_set_label(GTK_LABEL(self->readout), text);
  gtk_widget_set_visible(self->readout, self->has_box);
}

/* NULL removes it. */
static void set_box(BoxTool *self, const OzBox *box) {
  const gboolean had_box = self->has_box;
  self->has_box = box != NULL;
  self->box = box != NULL ? *box : oz_box_of_grid(get_grid(self));
  update_controls(self);
  oz_feature_host_redraw_tools(self->host);
  if (had_box != self->has_box)
    oz_feature_host_update(self->host);
}

static void remember(BoxTool *self) {
  self->had_box = self->has_box;
  self->unchanged = self->box;
}

static void exchange_cb(gpointer data) {
  Step *step = data;
  const Step wanted = *step;
  *step = (Step){step->tool, step->tool->has_box, step->tool->box};
  set_box(wanted.tool, wanted.has_box ? &wanted.box : NULL);
  remember(wanted.tool);
}

static void add_step(BoxTool *self) {
  const Step step = {self, self->had_box, self->unchanged};
  remember(self);
  if (step.has_box != self->has_box || memcmp(&step.box, &self->box, sizeof step.box) != 0)
    oz_feature_host_add_undo_step(self->host,
                                  self->has_box ? _("Box to Segment") : _("Remove the Box"),
                                  exchange_cb, g_memdup2(&step, sizeof step), g_free);
}

/* The other end gives way. */
static void set_end(BoxTool *self, OzPlane plane, int end, int slice) {
  const OzView own = oz_state_get_grid_view(self->state, plane), *view = &own;
  OzBox box = self->box;
  int slices[N_ENDS];
  get_slices(&box, view, slices);
  const int other = end == FIRST ? MAX(slices[LAST], slice) : MIN(slices[FIRST], slice);
  span(&box, oz_view_get_grid_axis(view, OZ_VIEW_THROUGH), oz_view_slice_to_index(view, slice),
       oz_view_slice_to_index(view, other));
  set_box(self, &box);
  add_step(self);
}

static gboolean has_box_cb(gpointer self) {
  return ((BoxTool *)self)->has_box;
}

static void remove_cb(gpointer data) {
  BoxTool *self = data;
  oz_toolbox_release(oz_state_get_toolbox(self->state));
  set_box(self, NULL);
  add_step(self);
}

/* The pointer */

static gboolean is_resliced(const OzView *view) {
  return oz_view_get_grid_axis(view, OZ_VIEW_THROUGH) < 0;
}

static void explain_planes(BoxTool *self) {
  oz_feature_host_show_toast(self->host, _("The box follows the scan’s own planes, and cannot be "
                                           "changed in a resliced one. Shift+R returns to them."));
}

static int nearest_index(const OzView *view, OzViewAxis axis, double coordinate) {
  return (int)CLAMP(round(coordinate), 0, oz_view_count(view, axis) - 1);
}

/* Takes hold of the sides near the pointer, or of the whole box from within. */
static gboolean take_hold(BoxTool *self, const OzPointer *pointer) {
  const OzView *view = pointer->view;
  for (OzViewAxis axis = OZ_VIEW_ACROSS; axis <= OZ_VIEW_DOWN; axis++) {
    const int along = oz_view_get_grid_axis(view, axis);
    const int first = self->box.first[along], last = self->box.last[along];
    const double pixels = oz_view_pixels_per_mm(view) * oz_view_get_spacing(view, axis);
    /* Both are positive inside. */
    const double to_first = (pointer->voxel[along] - first + 0.5) * pixels;
    const double to_last = (last + 0.5 - pointer->voxel[along]) * pixels;
    if (MIN(to_first, to_last) < -REACH)
      return FALSE;
    self->holds[axis] = MIN(to_first, to_last) < REACH ? HOLD_SIDE : HOLD_NOTHING;
    self->anchors[axis] = to_first < to_last ? last : first;
  }
  if (self->holds[0] == HOLD_NOTHING && self->holds[1] == HOLD_NOTHING)
    self->holds[0] = self->holds[1] = HOLD_BOTH;
  return TRUE;
}

static void press_cb(gpointer data, const OzPointer *pointer) {
  BoxTool *self = data;
  const OzView *view = pointer->view;
  self->plane = view->plane;
  self->pressed_at[0] = pointer->x;
  self->pressed_at[1] = pointer->y;
  memcpy(self->pressed_point, pointer->voxel, sizeof pointer->voxel);
  self->has_moved = FALSE;
  self->before = self->box;
  if (is_resliced(view)) {
    explain_planes(self);
    return;
  }
  if (self->has_box && !(pointer->modifiers & GDK_SHIFT_MASK) && take_hold(self, pointer))
    return;
  /* A new outline keeps the depth, unless that would put the box out of this slice. */
  if (!is_crossed(self, view))
    self->before = oz_box_of_grid(get_grid(self));
  for (OzViewAxis axis = OZ_VIEW_ACROSS; axis <= OZ_VIEW_DOWN; axis++) {
    self->holds[axis] = HOLD_SIDE;
    self->anchors[axis] =
        nearest_index(view, axis, pointer->voxel[oz_view_get_grid_axis(view, axis)]);
  }
}

static void drag_cb(gpointer data, const OzPointer *pointer) {
  BoxTool *self = data;
  const OzView *view = pointer->view;
  self->has_moved |=
      hypot(pointer->x - self->pressed_at[0], pointer->y - self->pressed_at[1]) >= REACH / 2.0;
  if (!self->has_moved || view->plane != self->plane || is_resliced(view))
    return;
  OzBox box = self->before;
  for (OzViewAxis axis = OZ_VIEW_ACROSS; axis <= OZ_VIEW_DOWN; axis++) {
    const int along = oz_view_get_grid_axis(view, axis);
    if (self->holds[axis] == HOLD_SIDE) {
      span(&box, along, self->anchors[axis], nearest_index(view, axis, pointer->voxel[along]));
    } else if (self->holds[axis] == HOLD_BOTH) {
      const int shift =
          (int)CLAMP(round(pointer->voxel[along] - self->pressed_point[along]), -box.first[along],
                     oz_view_count(view, axis) - 1 - box.last[along]);
      span(&box, along, box.first[along] + shift, box.last[along] + shift);
    }
  }
  set_box(self, &box);
}

/* A click brings the other panes to that place. */
static void release_cb(gpointer data, const OzPointer *pointer) {
  BoxTool *self = data;
  int voxel[3];
  add_step(self);
  if (!self->has_moved && oz_state_get_case(self->state) != NULL &&
      oz_view_screen_to_voxel(pointer->view, pointer->x, pointer->y, voxel))
    oz_state_set_crosshair_voxel(self->state, voxel);
}

static gboolean key_pressed_cb(gpointer data, guint key, GdkModifierType modifiers) {
  BoxTool *self = data;
  const OzPlane plane = oz_state_get_plane(self->state);
  const gboolean is_end = key == GDK_KEY_bracketleft || key == GDK_KEY_bracketright;
  if (key == GDK_KEY_Delete || key == GDK_KEY_BackSpace)
    remove_cb(self);
  else if (is_end && is_resliced(oz_state_get_view(self->state, plane)))
    explain_planes(self);
  else if (is_end)
    set_end(self, plane, key == GDK_KEY_bracketleft ? FIRST : LAST,
            oz_state_get_grid_view(self->state, plane).slice);
  else
    return FALSE;
  return TRUE;
}

static void set_active_cb(gpointer self, gboolean active) {
  ((BoxTool *)self)->is_active = active;
}

/* Drawing */

/* A place on the box's outline, by shares of its sides along the view's two axes. */
static void locate(const OzBox *box, const OzView *view, const double shares[2], double at[2]) {
  double point[3] = {0};
  for (OzViewAxis axis = OZ_VIEW_ACROSS; axis <= OZ_VIEW_DOWN; axis++) {
    const int along = oz_view_get_grid_axis(view, axis);
    point[along] =
        box->first[along] - 0.5 + shares[axis] * (box->last[along] - box->first[along] + 1);
  }
  oz_view_grid_to_screen(view, point, at);
}

static const double outline[][2] = {{0, 0}, {0.5, 0}, {1, 0}, {1, 0.5},
                                    {1, 1}, {0.5, 1}, {0, 1}, {0, 0.5}};

static void trace(const OzBox *box, const OzView *view, cairo_t *cr) {
  double corners[OZ_VIEW_MOST_CORNERS][2];
  cairo_new_sub_path(cr);
  for (int i = is_resliced(view) ? oz_view_cut_box(view, box, corners) : 0; i-- > 0;)
    cairo_line_to(cr, corners[i][0], corners[i][1]);
  for (size_t i = 0; !is_resliced(view) && i < G_N_ELEMENTS(outline); i += 2) {
    double at[2];
    locate(box, view, outline[i], at);
    cairo_line_to(cr, at[0], at[1]);
  }
  cairo_close_path(cr);
}

/* Dashed in the grid's slices that miss it. */
static void draw_cb(gpointer data, const OzView *view, cairo_t *cr) {
  BoxTool *self = data;
  if (!self->has_box || oz_state_get_presenting(self->state))
    return;
  const gboolean crossed = is_crossed(self, view);
  if (self->is_active) {
    cairo_rectangle(cr, 0, 0, view->size[0], view->size[1]);
    if (crossed)
      trace(&self->box, view, cr);
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_set_source_rgba(cr, 0, 0, 0, SHADE);
    cairo_fill(cr);
  }
  trace(&self->box, view, cr);
  cairo_set_dash(cr, (double[]){4, 4}, crossed ? 0 : 2, 0);
  oz_mark_stroke(cr, COLOR, crossed ? 1.5 : 1);
  cairo_set_dash(cr, NULL, 0, 0);
  for (size_t i = 0; self->is_active && !is_resliced(view) && i < G_N_ELEMENTS(outline); i++) {
    double at[2];
    locate(&self->box, view, outline[i], at);
    cairo_rectangle(cr, at[0] - HANDLE / 2.0, at[1] - HANDLE / 2.0, HANDLE, HANDLE);
  }
  oz_mark_stroke(cr, COLOR, HANDLE);
}

/* Its slices as numbers */

static void entry_changed_cb(BoxTool *self, GtkSpinButton *entry) {
  for (OzPlane plane = 0; !self->is_updating && plane < OZ_N_PLANES; plane++)
    for (int end = FIRST; end < N_ENDS; end++)
      if (entry == self->entries[plane][end] && oz_state_get_case(self->state) != NULL)
        set_end(self, plane, end, gtk_spin_button_get_value_as_int(entry) - 1);
}

static void entry_activated_cb(BoxTool *self) {
  oz_feature_host_focus_viewer(self->host);
}

/* Without its two buttons, since six with them would not fit a small screen. */
static GtkSpinButton *entry_new(BoxTool *self, const char *name) {
  GtkWidget *entry = gtk_spin_button_new_with_range(1, 1, 1);
  gtk_spin_button_set_increments(GTK_SPIN_BUTTON(entry), 1, 10);
  g_object_set(entry, "width-chars", 4, "xalign", 0.5, "tooltip-text", name, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  for (GtkWidget *part = gtk_widget_get_first_child(entry); part != NULL;
       part = gtk_widget_get_next_sibling(part))
    gtk_widget_set_visible(part, !GTK_IS_BUTTON(part));
  g_signal_connect_swapped(entry, "value-changed", G_CALLBACK(entry_changed_cb), self);
  g_signal_connect_swapped(gtk_editable_get_delegate(GTK_EDITABLE(entry)), "activate",
                           G_CALLBACK(entry_activated_cb), self);
  return GTK_SPIN_BUTTON(entry);
}

static GtkWidget *options_new(BoxTool *self) {
  const char *const names[OZ_N_PLANES][N_ENDS] = {
      {_("First axial slice"), _("Last axial slice")},
      {_("First coronal slice"), _("Last coronal slice")},
      {_("First sagittal slice"), _("Last sagittal slice")}};
  GtkBox *row = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    self->titles[plane] =
        g_object_new(GTK_TYPE_LABEL, "margin-start", 6, "ellipsize", PANGO_ELLIPSIZE_START, NULL);
    gtk_box_append(row, GTK_WIDGET(self->titles[plane]));
    for (int end = FIRST; end < N_ENDS; end++) {
      self->entries[plane][end] = entry_new(self, names[plane][end]);
      if (end == LAST)
        gtk_box_append(row, gtk_label_new("–"));
      gtk_box_append(row, GTK_WIDGET(self->entries[plane][end]));
    }
  }
  gtk_box_append(row, g_object_new(GTK_TYPE_BUTTON, "label", _("Remove the _Box"), "use-underline",
                                   TRUE, "action-name", "win.remove-box", "focus-on-click", FALSE,
                                   "hexpand", TRUE, "halign", GTK_ALIGN_END, NULL));
  return GTK_WIDGET(row);
}

static void case_changed_cb(BoxTool *self) {
  self->has_box = FALSE;
  remember(self);
  if (oz_state_get_case(self->state) == NULL)
    return;
  self->box = oz_box_of_grid(get_grid(self));
  remember(self);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const OzView view = oz_state_get_grid_view(self->state, plane);
    g_autofree char *name = oz_view_describe_plane(&view);
    gtk_label_set_label(self->titles[plane], name);
  }
  update_controls(self);
}

const OzBox *oz_box_tool_get_box(OzFeatureHost *host) {
  const BoxTool *self = g_object_get_data(G_OBJECT(host), KEY);
  return self->has_box ? &self->box : NULL;
}

void oz_box_tool_finish_typing(OzFeatureHost *host) {
  BoxTool *self = g_object_get_data(G_OBJECT(host), KEY);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    for (int end = FIRST; end < N_ENDS; end++)
      gtk_spin_button_update(self->entries[plane][end]);
}

void oz_box_tool_attach(OzFeatureHost *host) {
  static const OzTool tool = {
      .id = "box",
      .label = N_("Box to Segment"),
      .hint = N_("Drag to draw the box, move it or move a side  ·  [ and ]: start and end at this "
                 "slice"),
      .icon_name = "oz-box-symbolic",
      .key = "z",
      .only_looks = TRUE,
      .set_active = set_active_cb,
      .press = press_cb,
      .drag = drag_cb,
      .release = release_cb,
      .key_pressed = key_pressed_cb,
      .draw = draw_cb,
  };
  static const OzCommand command = {"remove-box", N_("Remove the _Box"), "<Shift>z",
                                    OZ_MENU_VIEW, .run = remove_cb,      has_box_cb};
  BoxTool *self = g_new0(BoxTool, 1);
  self->host = host;
  self->state = oz_feature_host_get_state(host);
  self->readout = g_object_new(GTK_TYPE_LABEL, "visible", FALSE, NULL);
  g_object_set_data_full(G_OBJECT(host), KEY, self, g_free);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(case_changed_cb), self);
  oz_feature_host_add_widget(host, OZ_PLACE_STATUS_BAR, self->readout);
  oz_feature_host_add_tool(host, &tool, options_new(self), self);
  oz_feature_host_add_commands(host, _("Tools"), &command, 1, self);
}
