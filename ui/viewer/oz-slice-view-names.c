/* The names of the structures in a slice. None covers a lesion, a small structure that it names, or
 * another name. */
#include "ui/viewer/oz-slice-view-private.h"

#include "engine/labels/oz-label-set.h"
#include "engine/render/oz-slice-labels.h"
#include "ui/core/oz-annotations.h"

#define MOST_NAMES 40
#define CLEARANCE 4 /* pixels around a name */
#define STEP 6      /* pixels from one place that is tried to the next */
#define FARTHEST 90 /* pixels from its anchor, unless it is a lesion's */

typedef struct {
  OzSliceView *slice_view;
  const OzView *view;
  const guint16 *labels;
  const guint32 *palette;
  OzLabelSet lesions;
  cairo_region_t *taken;
} Naming;

/* What a name may lie on, besides the background. A lesion is never among that. */
typedef struct {
  guint16 label;
  gboolean on_own, on_others;
} Rule;

static gboolean allows(const Naming *naming, Rule rule, guint16 label) {
  return naming->palette[label] >> 24 == 0 ||
         (!oz_label_set_has(&naming->lesions, label) &&
          (label == rule.label ? rule.on_own : rule.on_others));
}

/* Whether the box, or its clearance, lies on something that it must not. */
static gboolean covers(const Naming *naming, const GdkRectangle *box, Rule rule) {
  const OzView *view = naming->view;
  const int step = oz_label_set_has(&naming->lesions, rule.label) ? 1 : 2;
  const double left = box->x - CLEARANCE + 0.5, width = box->width + 2 * CLEARANCE;
  for (int y = box->y - CLEARANCE; y < box->y + box->height + CLEARANCE; y += step) {
    double first[3], last[3];
    oz_view_screen_to_grid(view, left, y + 0.5, first);
    oz_view_screen_to_grid(view, left + width, y + 0.5, last);
    for (int x = 0; x < width; x += step) {
      int voxel[3];
      for (int axis = 0; axis < 3; axis++)
        voxel[axis] = (int)(first[axis] + x * (last[axis] - first[axis]) / width + 1.5) - 1;
      const guint16 label = oz_grid_contains(&view->grid, voxel)
                                ? naming->labels[oz_grid_index(&view->grid, voxel)]
                                : 0;
      if (!allows(naming, rule, label))
        return TRUE;
    }
  }
  return FALSE;
}

/* Tries the anchor itself, and then places ever further above, below and beside it. */
static gboolean find_place(const Naming *naming, PangoLayout *text, const double at[2], Rule rule,
                           int farthest, GdkRectangle *box) {
  static const int directions[][2] = {{0, -1}, {0, 1}, {1, 0}, {-1, 0}};
  for (int distance = 0; distance <= farthest; distance += STEP + distance / 8) {
    for (size_t i = 0; i < (distance > 0 ? G_N_ELEMENTS(directions) : 1); i++) {
      *box = oz_mark_text_box(text, at[0] + distance * directions[i][0],
                              at[1] + distance * directions[i][1], naming->view->size);
      if (cairo_region_contains_rectangle(naming->taken, box) == CAIRO_REGION_OVERLAP_OUT &&
          !covers(naming, box, rule))
        return TRUE;
    }
  }
  return FALSE;
}

/* Unless it is out of sight or finds no room. One that stands apart points to its structure, with a
 * line that stops at the edge of a lesion. */
static void draw_name(const Naming *naming, const OzAnchor *anchor, const char *name, cairo_t *cr) {
  const OzView *view = naming->view;
  double at[2];
  oz_view_voxel_to_screen(view, anchor->voxel, at);
  if (at[0] < 0 || at[0] >= view->size[0] || at[1] < 0 || at[1] >= view->size[1])
    return;
  g_autoptr(PangoLayout) text = oz_mark_name_new(GTK_WIDGET(naming->slice_view));
  pango_layout_set_text(text, name, -1);
  GdkRectangle box = oz_mark_text_box(text, at[0], at[1], view->size);
  const double radius =
      oz_view_pixels_per_mm(view) * sqrt(anchor->area * oz_view_get_cell_area(view) / G_PI);
  const gboolean is_lesion = oz_label_set_has(&naming->lesions, anchor->label);
  const gboolean on_own = !is_lesion && radius >= 2 * box.height;
  const int farthest = is_lesion ? MAX(view->size[0], view->size[1]) : FARTHEST;
  /* On another structure it could be taken for that one's. A lesion's has to lie on its organ. */
  if ((is_lesion ||
       !find_place(naming, text, at, (Rule){anchor->label, on_own, FALSE}, farthest, &box)) &&
      !find_place(naming, text, at, (Rule){anchor->label, on_own, TRUE}, farthest, &box))
    return;
  cairo_region_union_rectangle(naming->taken, &box);
  const double x = CLAMP(at[0], box.x, box.x + box.width);
  const double y = CLAMP(at[1], box.y, box.y + box.height);
  const double length = hypot(at[0] - x, at[1] - y);
  if (length > CLEARANCE) {
    const double share = is_lesion ? MAX(length - radius, CLEARANCE) / length : 1;
    cairo_move_to(cr, x, y);
    cairo_line_to(cr, x + share * (at[0] - x), y + share * (at[1] - y));
    oz_mark_stroke(cr, 0xffffff, 1);
  }
  oz_mark_text(cr, text, &box, 0xffffff);
}

static void find_lesions(Naming *naming, const OzMask *mask, const GArray *anchors) {
  for (guint i = 0; i < anchors->len; i++) {
    const OzStructure *structure =
        oz_mask_find_structure(mask, g_array_index(anchors, OzAnchor, i).label);
    if (structure != NULL && oz_structure_is_lesion(structure))
      oz_label_set_add(&naming->lesions, structure->number);
  }
}

/* Marks the pane's own letters and figures as taken. */
static void take_labels(Naming *naming, GtkWidget *widget) {
  graphene_rect_t at;
  if (!gtk_widget_get_visible(widget))
    return;
  if (GTK_IS_LABEL(widget) &&
      gtk_widget_compute_bounds(widget, GTK_WIDGET(naming->slice_view), &at))
    cairo_region_union_rectangle(naming->taken,
                                 &(GdkRectangle){(int)at.origin.x, (int)at.origin.y,
                                                 (int)at.size.width, (int)at.size.height});
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    take_labels(naming, child);
}

/* The selected structure's comes first, and is there even when the others' are not wanted. */
void oz_slice_view_draw_names(OzSliceView *self, const OzView *view, cairo_t *cr) {
  OzRole role;
  const OzOverlay overlay = oz_slice_view_leading_overlay(self, &role);
  const guint16 selected = oz_state_get_selected(self->state, role);
  const gboolean all = oz_state_get_display(self->state)->show_names;
  const gboolean reading = oz_toolbox_get_active(oz_state_get_toolbox(self->state))->only_looks;
  if (overlay.labels == NULL || !(all || (selected != 0 && reading)))
    return;
  if (self->anchors == NULL)
    self->anchors = oz_slice_labels_find_anchors(&overlay, view);

  Naming naming = {self, view, overlay.labels, overlay.palette, .taken = cairo_region_create()};
  take_labels(&naming, GTK_WIDGET(self));
  find_lesions(&naming, oz_state_get_layer(self->state, role)->on_image, self->anchors);
  for (int pass = 0; pass < (all ? 2 : 1); pass++) {
    for (guint i = 0; i < self->anchors->len; i++) {
      const OzAnchor *anchor = &g_array_index(self->anchors, OzAnchor, i);
      const gboolean wanted =
          pass == 0 ? anchor->label == selected : anchor->label != selected && i < MOST_NAMES;
      const OzStructureTableRow *row =
          wanted ? oz_state_find_row(self->state, role, anchor->label) : NULL;
      if (row != NULL)
        draw_name(&naming, anchor, row->name, cr);
    }
  }
  cairo_region_destroy(naming.taken);
}
