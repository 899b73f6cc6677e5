#include "ui/measure/oz-measure-tool.h"

#include <glib/gi18n.h>

#include "engine/measure/oz-key-image.h"
#include "engine/report/oz-draw-measurement.h"
#include "ui/core/oz-annotations.h"
#include "ui/core/oz-state-scans.h"
#include "ui/measure/oz-findings-edit.h"

#define KEY "oz-measure-tool"
#define TOOL "ruler"
#define SELECTED_COLOR 0x7de8ff

/* In pixels */
#define REACH 8 /* within which a press takes hold of a point, and a drag is too short */
#define LINE_REACH 4
#define SLIP 3 /* that a click can move without moving anything */
#define HANDLE 2.5

/* What a drag moves, unless it is one of the points. */
enum { GRIP_WHOLE = -1, GRIP_NEW = -2 };

/* The measurements of one state's case, with their figures, which take a while for an ellipse. */
typedef struct {
  OzFeatureHost *host;
  OzState *state;
  OzFindings *findings; /* or NULL */
  GPtrArray *figures;
} Shown;

typedef struct {
  OzFeatureHost *host;
  OzState *state;
  Shown own, other;
  GtkWidget *readout; /* for those who cannot see the picture */
  GtkToggleButton *buttons[OZ_N_MEASUREMENT_KINDS];
  OzMeasurementKind kind;
  int selected;

  /* The one that is being drawn or moved. A new one has the number 0. */
  gboolean has_draft;
  OzMeasurement draft;
  int grip;
  OzVec3 pressed, last;
  gboolean has_moved, is_double_click;
  gboolean awaits_arm; /* an angle's second, which the next click ends */
} Tool;

static Tool *get_tool(gpointer host) {
  return g_object_get_data(host, KEY);
}

static const OzMeasurement *measurement_at(const OzFindings *findings, guint index) {
  return &g_array_index(findings->measurements, OzMeasurement, index);
}

static void shown_update(Shown *shown) {
  const OzCase *open_case = oz_state_get_case(shown->state);
  if ((open_case != NULL ? open_case->findings : NULL) == shown->findings)
    return;
  g_clear_pointer(&shown->findings, oz_findings_unref);
  g_ptr_array_set_size(shown->figures, 0);
  if (open_case == NULL)
    return;
  shown->findings = oz_findings_ref(open_case->findings);
  for (guint i = 0; i < shown->findings->measurements->len; i++)
    g_ptr_array_add(shown->figures,
                    oz_measurement_format(measurement_at(shown->findings, i), open_case->image));
}

static gboolean is_on_view(OzState *state, const OzMeasurement *measurement, const OzView *view) {
  return measurement->frame == oz_state_get_frame(state) &&
         oz_measurement_is_in_slice(measurement, view);
}

/* The selection */

int oz_measure_tool_get_selected(OzFeatureHost *host) {
  return get_tool(host)->selected;
}

void oz_measure_tool_select(OzFeatureHost *host, int number) {
  get_tool(host)->selected = number;
  oz_feature_host_redraw_tools(host);
  oz_feature_host_update(host);
}

const char *oz_measure_tool_get_figures(OzFeatureHost *host, guint index) {
  shown_update(&get_tool(host)->own);
  return get_tool(host)->own.figures->pdata[index];
}

/* The place of the selected one, or else of the last; -1 without any. */
static int find_subject(Tool *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  if (open_case == NULL)
    return -1;
  const int index = oz_findings_find_measurement(open_case->findings, self->selected);
  return index >= 0 ? index : (int)open_case->findings->measurements->len - 1;
}

/* Steps */

static void drop_draft(Tool *self) {
  g_clear_pointer(&self->draft.name, g_free);
  self->has_draft = self->awaits_arm = FALSE;
}

/* Adds a new one, or replaces that of its number. */
static void store(OzFeatureHost *host, const OzMeasurement *measurement, const char *name) {
  OzFindings *findings = oz_findings_edit_begin(host);
  int index = oz_findings_find_measurement(findings, measurement->number);
  OzMeasurement copy = *measurement;
  copy.name = NULL;
  oz_findings_set_text(&copy.name, name);
  if (index >= 0) {
    g_array_remove_index(findings->measurements, index);
  } else {
    index = (int)findings->measurements->len;
    copy.number = oz_findings_suggest_number(findings);
  }
  /* A text that says nothing could not be seen. */
  if (copy.kind != OZ_MEASUREMENT_TEXT || copy.name != NULL)
    g_array_insert_val(findings->measurements, index, copy);
  get_tool(host)->selected = copy.number;
  oz_findings_edit_commit(host, oz_measurement_kind_name(copy.kind), findings);
}

static void named_cb(OzFeatureHost *host, GtkBuilder *form, gpointer measurement) {
  store(host, measurement, oz_findings_edit_read_entry(form, "name"));
}

static void ask_name(Tool *self, const OzMeasurement *measurement) {
  OzMeasurement *copy = g_memdup2(measurement, sizeof *measurement);
  copy->name = NULL;
  oz_findings_edit_ask_name(
      self->host, copy->kind == OZ_MEASUREMENT_TEXT ? _("Text") : _("Name the Measurement"),
      measurement->name, named_cb, copy);
}

static void remove_range(Tool *self, guint first, guint count) {
  OzFindings *findings = oz_findings_edit_begin(self->host);
  g_array_remove_range(findings->measurements, first, count);
  self->selected = 0;
  oz_findings_edit_commit(self->host, _("Remove Measurement"), findings);
}

/* The pointer */

static double pixels_to(const OzPointer *pointer, OzVec3 point) {
  double at[2];
  oz_view_point_to_screen(pointer->view, point, at);
  return hypot(at[0] - pointer->x, at[1] - pointer->y);
}

/* The nearest point within reach, or else the newest measurement under the pointer. */
static const OzMeasurement *pick(Tool *self, const OzPointer *pointer, int *grip) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self->host), NULL);
  const OzMeasurement *picked = NULL;
  double nearest = REACH;
  shown_update(&self->own);
  for (guint i = 0; i < self->own.findings->measurements->len; i++) {
    const OzMeasurement *measurement = measurement_at(self->own.findings, i);
    if (!is_on_view(self->state, measurement, pointer->view))
      continue;
    if (nearest >= REACH &&
        oz_draw_measurement_is_at(layout, measurement, self->own.figures->pdata[i], pointer->view,
                                  pointer->x, pointer->y, LINE_REACH)) {
      picked = measurement;
      *grip = GRIP_WHOLE;
    }
    for (int point = 0; point < oz_measurement_count_points(measurement->kind); point++) {
      if (pixels_to(pointer, measurement->points[point]) >= nearest)
        continue;
      nearest = pixels_to(pointer, measurement->points[point]);
      picked = measurement;
      *grip = point;
    }
  }
  return picked;
}

static void press_cb(gpointer data, const OzPointer *pointer) {
  Tool *self = data;
  self->pressed = self->last = pointer->point;
  self->is_double_click = pointer->n_press == 2;
  self->has_moved = self->awaits_arm && is_on_view(self->state, &self->draft, pointer->view);
  if (self->has_moved) {
    self->grip = 2;
    oz_measurement_move_point(&self->draft, self->grip, pointer->point);
    return;
  }
  drop_draft(self);
  self->has_draft = TRUE;
  const OzMeasurement *picked = pick(self, pointer, &self->grip);
  if (picked != NULL) {
    self->draft = *picked;
    self->draft.name = g_strdup(picked->name);
  } else {
    self->grip = GRIP_NEW;
    self->draft = (OzMeasurement){.kind = self->kind,
                                  .frame = oz_state_get_frame(self->state),
                                  .axes = oz_plane_axes_of_view(pointer->view)};
    oz_measurement_span(&self->draft, pointer->point, pointer->point);
  }
  oz_measure_tool_select(self->host, self->draft.number);
}

static void drag_cb(gpointer data, const OzPointer *pointer) {
  Tool *self = data;
  /* A key may have changed the slice meanwhile. */
  if (!self->has_draft || !is_on_view(self->state, &self->draft, pointer->view))
    return;
  self->has_moved |= pixels_to(pointer, self->pressed) > SLIP;
  if (!self->has_moved)
    return;
  if (self->grip == GRIP_NEW)
    oz_measurement_span(&self->draft, self->pressed, pointer->point);
  else if (self->grip == GRIP_WHOLE)
    oz_measurement_shift(&self->draft, oz_vec3_add(pointer->point, -1, self->last));
  else
    oz_measurement_move_point(&self->draft, self->grip, pointer->point);
  self->last = pointer->point;
}

static void hover_cb(gpointer data, const OzPointer *pointer) {
  Tool *self = data;
  if (self->awaits_arm && pointer != NULL && is_on_view(self->state, &self->draft, pointer->view))
    oz_measurement_move_point(&self->draft, 2, pointer->point);
}

static gboolean is_too_small(const OzMeasurement *measurement, const OzView *view) {
  const OzVec3 *points = measurement->points;
  const double pixels_per_mm = oz_view_pixels_per_mm(view);
  const double first = pixels_per_mm * oz_vec3_distance(points[0], points[1]);
  if (measurement->kind == OZ_MEASUREMENT_ELLIPSE)
    return fmin(first, pixels_per_mm * oz_vec3_distance(points[2], points[3])) < SLIP;
  return measurement->kind != OZ_MEASUREMENT_TEXT && first < REACH;
}

static void release_cb(gpointer data, const OzPointer *pointer) {
  Tool *self = data;
  const OzMeasurement *draft = &self->draft;
  if (!self->has_draft)
    return;
  const int index = oz_findings_find_measurement(oz_findings_edit_get(self->host), draft->number);
  if (index >= 0 ? !self->has_moved : draft->kind == OZ_MEASUREMENT_TEXT) {
    if (index < 0 || self->is_double_click)
      ask_name(self, draft);
  } else if (self->grip != GRIP_WHOLE && is_too_small(draft, pointer->view)) {
    if (index >= 0)
      remove_range(self, index, 1);
  } else if (index < 0 && draft->kind == OZ_MEASUREMENT_ANGLE &&
             pixels_to(pointer, draft->points[1]) < REACH) {
    self->awaits_arm = TRUE;
    return;
  } else {
    store(self->host, draft, draft->name);
  }
  drop_draft(self);
  oz_feature_host_update(self->host);
}

/* Drawing */

static void draw_one(Tool *self, const OzMeasurement *measurement, const char *figures,
                     gboolean is_selected, const OzView *view, cairo_t *cr) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self->host), NULL);
  oz_draw_measurement(cr, layout, measurement, figures, view, 1,
                      is_selected ? SELECTED_COLOR : OZ_MEASUREMENT_COLOR);
  if (!is_selected || measurement->kind != OZ_MEASUREMENT_ELLIPSE)
    return;
  /* Nothing else shows where an ellipse can be taken hold of. */
  for (int i = 0; i < oz_measurement_count_points(measurement->kind); i++) {
    double at[2];
    oz_view_point_to_screen(view, measurement->points[i], at);
    cairo_rectangle(cr, at[0] - HANDLE, at[1] - HANDLE, 2 * HANDLE, 2 * HANDLE);
  }
  oz_mark_stroke(cr, SELECTED_COLOR, 1);
}

static void draw_shown_cb(gpointer data, const OzView *view, cairo_t *cr) {
  Shown *shown = data;
  Tool *self = get_tool(shown->host);
  const gboolean is_own = shown == &self->own;
  shown_update(shown);
  for (guint i = 0; shown->findings != NULL && i < shown->figures->len; i++) {
    const OzMeasurement *measurement = measurement_at(shown->findings, i);
    if (is_on_view(shown->state, measurement, view) &&
        !(is_own && self->has_draft && measurement->number == self->draft.number))
      draw_one(self, measurement, shown->figures->pdata[i],
               is_own && measurement->number == self->selected, view, cr);
  }
}

static void draw_cb(gpointer data, const OzView *view, cairo_t *cr) {
  Tool *self = data;
  draw_shown_cb(&self->own, view, cr);
  if (!self->has_draft || !is_on_view(self->state, &self->draft, view))
    return;
  g_autofree char *figures =
      oz_measurement_format(&self->draft, oz_state_get_case(self->state)->image);
  draw_one(self, &self->draft, figures, TRUE, view, cr);
}

/* Commands */

static gboolean has_subject_cb(gpointer data) {
  return find_subject(data) >= 0 && !((Tool *)data)->has_draft;
}

static void rename_cb(gpointer data) {
  Tool *self = data;
  ask_name(self, measurement_at(oz_findings_edit_get(self->host), find_subject(self)));
}

static void remove_cb(gpointer self) {
  remove_range(self, find_subject(self), 1);
}

static void clear_cb(gpointer data) {
  Tool *self = data;
  remove_range(self, 0, oz_findings_edit_get(self->host)->measurements->len);
}

static gboolean key_pressed_cb(gpointer data, guint key, GdkModifierType modifiers) {
  Tool *self = data;
  const gboolean deletes =
      (key == GDK_KEY_Delete || key == GDK_KEY_BackSpace) && !(modifiers & GDK_SHIFT_MASK);
  if (self->has_draft && (key == GDK_KEY_Escape || deletes)) {
    drop_draft(self);
    oz_feature_host_update(self->host);
  } else if (key == GDK_KEY_F2 && self->selected != 0 && has_subject_cb(self)) {
    rename_cb(self);
  } else if (deletes && has_subject_cb(self)) {
    remove_cb(self);
  } else {
    return deletes;
  }
  return TRUE;
}

static void set_active_cb(gpointer data, gboolean active) {
  drop_draft(data);
  oz_measure_tool_select(((Tool *)data)->host, 0);
}

static void kind_toggled_cb(Tool *self) {
  for (OzMeasurementKind kind = 0; kind < OZ_N_MEASUREMENT_KINDS; kind++)
    if (gtk_toggle_button_get_active(self->buttons[kind]))
      self->kind = kind;
  drop_draft(self);
  oz_feature_host_redraw_tools(self->host);
  oz_feature_host_update(self->host);
}

static void choose_kind(Tool *self, OzMeasurementKind kind) {
  oz_feature_host_choose_tool(self->host, TOOL);
  gtk_toggle_button_set_active(self->buttons[kind], TRUE);
}

#define DEFINE_CHOICE(name, kind)                                                                  \
  static void name(gpointer self) {                                                                \
    choose_kind(self, kind);                                                                       \
  }
DEFINE_CHOICE(ruler_cb, OZ_MEASUREMENT_RULER)
DEFINE_CHOICE(caliper_cb, OZ_MEASUREMENT_CALIPER)
DEFINE_CHOICE(angle_cb, OZ_MEASUREMENT_ANGLE)
DEFINE_CHOICE(ellipse_cb, OZ_MEASUREMENT_ELLIPSE)
DEFINE_CHOICE(arrow_cb, OZ_MEASUREMENT_ARROW)
DEFINE_CHOICE(text_cb, OZ_MEASUREMENT_TEXT)

static const OzCommand commands[] = {
    {"measure-ruler", N_("Ruler"), "<Alt>1", .run = ruler_cb},
    {"measure-caliper", N_("Caliper"), "<Alt>2", .run = caliper_cb},
    {"measure-angle", N_("Angle"), "<Alt>3", .run = angle_cb},
    {"measure-ellipse", N_("Ellipse"), "<Alt>4", .run = ellipse_cb},
    {"measure-arrow", N_("Arrow"), "<Alt>5", .run = arrow_cb},
    {"measure-text", N_("Text"), "<Alt>6", .run = text_cb},
    {"name-measurement", N_("Name the Measurement…"), NULL, .run = rename_cb, has_subject_cb},
    {"remove-measurement", N_("Remove the Measurement"), NULL, .run = remove_cb, has_subject_cb},
    {"clear-rulers", N_("Remove All _Measurements"), "<Shift>m", OZ_MENU_VIEW, .run = clear_cb,
     has_subject_cb},
};

static GtkWidget *options_new(Tool *self) {
  static const char *const tips[OZ_N_MEASUREMENT_KINDS] = {
      N_("Drag for a length (Alt+1)"),
      N_("Drag the long axis, then the ends of the short one (Alt+2)"),
      N_("Drag to the vertex, then click the other end (Alt+3)"),
      N_("Drag for the mean and SD within (Alt+4)"),
      N_("Drag away from what it points at (Alt+5)"),
      N_("Click to write (Alt+6)")};
  GtkWidget *options = g_object_new(GTK_TYPE_BOX, "halign", GTK_ALIGN_START, NULL);
  gtk_widget_add_css_class(options, "linked");
  for (OzMeasurementKind kind = 0; kind < OZ_N_MEASUREMENT_KINDS; kind++) {
    self->buttons[kind] =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", oz_measurement_kind_name(kind),
                     "tooltip-text", _(tips[kind]), "focus-on-click", FALSE, "group",
                     self->buttons[0], "active", kind == 0, NULL);
    g_signal_connect_swapped(self->buttons[kind], "toggled", G_CALLBACK(kind_toggled_cb), self);
    gtk_box_append(GTK_BOX(options), GTK_WIDGET(self->buttons[kind]));
  }
  return options;
}

/* Following the window */

static void updated_cb(Tool *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  if (open_case != NULL && open_case->findings != self->own.findings)
    oz_feature_host_redraw_tools(self->host);
  shown_update(&self->own);
  const int index = find_subject(self);
  gtk_widget_set_visible(self->readout,
                         index >= 0 && *(char *)self->own.figures->pdata[index] != '\0');
  if (index < 0 || self->own.findings == NULL)
    return;
  g_autofree char *text = g_strdup_printf(
      _("%s: %s"), oz_measurement_kind_name(measurement_at(self->own.findings, index)->kind),
      (char *)self->own.figures->pdata[index]);
  gtk_label_set_label(GTK_LABEL(self->readout), text);
}

static void case_changed_cb(Tool *self) {
  drop_draft(self);
  self->selected = 0;
}

static void tool_free(gpointer data) {
  Tool *self = data;
  Shown *both[] = {&self->own, &self->other};
  for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
    g_clear_pointer(&both[i]->findings, oz_findings_unref);
    g_ptr_array_unref(both[i]->figures);
  }
  drop_draft(self);
  g_free(self);
}

void oz_measure_tool_attach(OzFeatureHost *host) {
  static const OzTool tool = {
      .id = TOOL,
      .label = N_("Measure"),
      .hint = N_("Drag to measure or to move  ·  Double-click: name  ·  Delete: remove"),
      .icon_name = "oz-ruler-symbolic",
      .key = "m",
      .only_looks = TRUE,
      .set_active = set_active_cb,
      .press = press_cb,
      .drag = drag_cb,
      .release = release_cb,
      .hover = hover_cb,
      .key_pressed = key_pressed_cb,
      .draw = draw_cb,
  };
  Tool *self = g_new0(Tool, 1);
  self->host = host;
  self->state = oz_feature_host_get_state(host);
  self->own = (Shown){host, self->state, NULL, g_ptr_array_new_with_free_func(g_free)};
  self->other =
      (Shown){host, oz_state_get_other(self->state), NULL, g_ptr_array_new_with_free_func(g_free)};
  self->readout = g_object_new(GTK_TYPE_LABEL, "visible", FALSE, NULL);
  g_object_set_data_full(G_OBJECT(host), KEY, self, tool_free);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(case_changed_cb), self);
  g_signal_connect_swapped(host, "updated", G_CALLBACK(updated_cb), self);
  oz_toolbox_add_drawing(oz_state_get_toolbox(self->other.state), draw_shown_cb, &self->other);
  oz_feature_host_add_widget(host, OZ_PLACE_STATUS_BAR, self->readout);
  oz_feature_host_add_tool(host, &tool, options_new(self), self);
  oz_feature_host_add_commands(host, _("Measuring"), commands, G_N_ELEMENTS(commands), self);
}
