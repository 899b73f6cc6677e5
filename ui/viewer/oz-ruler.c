/* Straight distances within a slice. They last as long as the case, and are not saved. */
#include "ui/viewer/oz-reading-tools.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/core/oz-annotations.h"

#define COLOR 0xf9d84b
#define REACH 8 /* pixels within which a press takes hold of an end, and a line is too short */
#define TICK 5
#define TEXT_DISTANCE 16

typedef struct {
  OzPlane plane;
  int slice, frame;
  OzVec3 ends[2];
} Line;

typedef struct {
  OzFeatureHost *host;
  OzState *state;
  GtkWidget *readout; /* the last line's length, for those who cannot see the picture */
  GArray *lines;      /* the one being dragged is the last, by its second end */
  GArray *before;     /* the lines at the press, until the release */
} Ruler;

/* The lines on the other side of a step that can be undone. */
typedef struct {
  Ruler *ruler;
  GArray *lines;
} Step;

static Line *line_at(Ruler *self, guint index) {
  return &g_array_index(self->lines, Line, index);
}

static gboolean is_on_view(Ruler *self, const Line *line, const OzView *view) {
  return line->plane == view->plane && line->slice == view->slice &&
         line->frame == oz_state_get_frame(self->state);
}

static gboolean is_near(const OzPointer *pointer, OzVec3 point) {
  double at[2];
  oz_view_point_to_screen(pointer->view, point, at);
  return hypot(at[0] - pointer->x, at[1] - pointer->y) < REACH;
}

/* Takes the line with an end under the pointer out of the list, and gives its other end. */
static gboolean pick_up(Ruler *self, const OzPointer *pointer, OzVec3 *other_end) {
  for (guint i = 0; i < self->lines->len; i++) {
    const Line *line = line_at(self, i);
    for (int end = 0; end < 2 && is_on_view(self, line, pointer->view); end++) {
      if (!is_near(pointer, line->ends[end]))
        continue;
      *other_end = line->ends[!end];
      g_array_remove_index(self->lines, i);
      return TRUE;
    }
  }
  return FALSE;
}

static void press_cb(gpointer data, const OzPointer *pointer) {
  Ruler *self = data;
  Line line = {.plane = pointer->view->plane,
               .slice = pointer->view->slice,
               .frame = oz_state_get_frame(self->state)};
  self->before = g_array_copy(self->lines);
  if (!pick_up(self, pointer, &line.ends[0]))
    line.ends[0] = pointer->point;
  line.ends[1] = pointer->point;
  g_array_append_val(self->lines, line);
}

static void drag_cb(gpointer data, const OzPointer *pointer) {
  Ruler *self = data;
  Line *line = line_at(self, self->lines->len - 1);
  /* A key may have changed the slice meanwhile. */
  if (is_on_view(self, line, pointer->view))
    line->ends[1] = pointer->point;
}

static char *describe(const Line *line) {
  return g_strdup_printf(_("%.1f mm"), oz_vec3_distance(line->ends[0], line->ends[1]));
}

static void lines_changed(Ruler *self) {
  gtk_widget_set_visible(self->readout, self->lines->len > 0);
  if (self->lines->len > 0) {
    g_autofree char *length = describe(line_at(self, self->lines->len - 1));
    g_autofree char *text = g_strdup_printf(_("Ruler: %s"), length);
    gtk_label_set_label(GTK_LABEL(self->readout), text);
  }
  oz_feature_host_redraw_tools(self->host);
  oz_feature_host_update(self->host);
}

static void exchange_cb(gpointer data) {
  Step *step = data;
  GArray *lines = step->ruler->lines;
  step->ruler->lines = step->lines;
  step->lines = lines;
  lines_changed(step->ruler);
}

static void step_free(gpointer step) {
  g_array_unref(((Step *)step)->lines);
  g_free(step);
}

static void add_step(Ruler *self, const char *title, GArray *before) {
  Step *step = g_new(Step, 1);
  *step = (Step){self, g_array_ref(before)};
  oz_feature_host_add_undo_step(self->host, title, exchange_cb, step, step_free);
}

static void release_cb(gpointer data, const OzPointer *pointer) {
  Ruler *self = data;
  g_autoptr(GArray) before = g_steal_pointer(&self->before);
  const gboolean is_new = self->lines->len > before->len;
  const gboolean is_short = is_near(pointer, line_at(self, self->lines->len - 1)->ends[0]);
  if (is_short)
    g_array_set_size(self->lines, self->lines->len - 1);
  if (!is_new || !is_short)
    add_step(self, _("Ruler"), before);
  lines_changed(self);
}

static gboolean can_remove_cb(gpointer data) {
  Ruler *self = data;
  return self->lines->len > 0 && !oz_toolbox_is_pressed(oz_state_get_toolbox(self->state));
}

static void keep_first(Ruler *self, guint count) {
  oz_toolbox_release(oz_state_get_toolbox(self->state));
  g_autoptr(GArray) before = g_array_copy(self->lines);
  g_array_set_size(self->lines, MIN(count, self->lines->len));
  if (self->lines->len < before->len)
    add_step(self, _("Remove Ruler"), before);
  lines_changed(self);
}

static gboolean key_pressed_cb(gpointer data, guint key, GdkModifierType modifiers) {
  Ruler *self = data;
  if ((key != GDK_KEY_Delete && key != GDK_KEY_BackSpace) || (modifiers & GDK_SHIFT_MASK))
    return FALSE;
  if (self->lines->len > 0)
    keep_first(self, self->lines->len - 1);
  return TRUE;
}

static void clear_cb(gpointer data) {
  keep_first(data, 0);
}

static void draw_line(Ruler *self, const Line *line, const OzView *view, cairo_t *cr) {
  double a[2], b[2];
  oz_view_point_to_screen(view, line->ends[0], a);
  oz_view_point_to_screen(view, line->ends[1], b);
  double length = hypot(b[0] - a[0], b[1] - a[1]);
  if (length == 0)
    return;
  double along[2] = {(b[0] - a[0]) / length, (b[1] - a[1]) / length};
  cairo_move_to(cr, a[0], a[1]);
  cairo_line_to(cr, b[0], b[1]);
  for (const double *end = a; end != NULL; end = end == a ? b : NULL) {
    cairo_move_to(cr, end[0] - TICK * along[1], end[1] + TICK * along[0]);
    cairo_line_to(cr, end[0] + TICK * along[1], end[1] - TICK * along[0]);
  }
  oz_mark_stroke(cr, COLOR, 1.5);

  g_autofree char *figure = describe(line);
  g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(GTK_WIDGET(self->host), figure);
  int width;
  pango_layout_get_pixel_size(text, &width, NULL);
  GdkRectangle box = oz_mark_text_box(text, b[0] + along[0] * (width / 2.0 + REACH),
                                      b[1] + along[1] * TEXT_DISTANCE, view->size);
  oz_mark_text(cr, text, &box, COLOR);
}

static void draw_cb(gpointer data, const OzView *view, cairo_t *cr) {
  Ruler *self = data;
  for (guint i = 0; i < self->lines->len; i++)
    if (is_on_view(self, line_at(self, i), view))
      draw_line(self, line_at(self, i), view, cr);
}

static void case_changed_cb(Ruler *self) {
  g_array_set_size(self->lines, 0);
  gtk_widget_set_visible(self->readout, FALSE);
}

static void ruler_free(gpointer data) {
  g_array_unref(((Ruler *)data)->lines);
  g_clear_pointer(&((Ruler *)data)->before, g_array_unref);
  g_free(data);
}

void oz_ruler_attach(OzFeatureHost *host, GtkWidget *options) {
  static const OzTool tool = {
      .id = "ruler",
      .label = N_("Ruler"),
      .hint = N_("Drag to measure  ·  Drag an end to move it  ·  Delete: remove the last"),
      .icon_name = "oz-ruler-symbolic",
      .key = "m",
      .only_looks = TRUE,
      .press = press_cb,
      .drag = drag_cb,
      .release = release_cb,
      .key_pressed = key_pressed_cb,
      .draw = draw_cb,
  };
  static const OzCommand clear = {"clear-rulers", N_("Remove All _Rulers"), "<Shift>m",
                                  OZ_MENU_VIEW,   .run = clear_cb,          can_remove_cb};
  Ruler *self = g_new(Ruler, 1);
  *self = (Ruler){host, oz_feature_host_get_state(host),
                  g_object_new(GTK_TYPE_LABEL, "visible", FALSE, NULL),
                  g_array_new(FALSE, FALSE, sizeof(Line)), NULL};
  g_object_set_data_full(G_OBJECT(host), "oz-ruler", self, ruler_free);
  oz_state_connect(self->state, "notify::case", G_CALLBACK(case_changed_cb), self);
  oz_feature_host_add_widget(host, OZ_PLACE_STATUS_BAR, self->readout);
  oz_feature_host_add_tool(host, &tool, options, self);
  oz_feature_host_add_commands(host, _("Tools"), &clear, 1, self);
}
