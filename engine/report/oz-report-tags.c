/* The tables say what the tags stand for, so colour is not the only cue. */
#include "engine/report/oz-report-tags.h"

#include <glib/gi18n-lib.h>

#include "engine/mesh/oz-callouts.h"
#include "engine/render/oz-scene.h"
#include "engine/render/oz-slice-labels.h"

#define MAX_TAGS 24       /* of structures, and of lesions, in one picture */
#define MAX_LESIONS 99    /* of one structure */
#define MAX_NAMES 16      /* with more structures, their labels stand for them */
#define LONGEST_NAME 0.36 /* of a tile's side */

#define MIN_NUMBERED_AREA 250 /* in pixels; a number would hide less */
#define LESION_POINTS 2000    /* of a mesh that only finds where a lesion shows */
#define SLICE_STEP 2          /* pixels */

typedef struct {
  const OzLesion *lesion;
  char *text;
} Lesion;

struct _OzReportTags {
  const OzReportInput *input;
  GArray *lesions; /* Lesion, in the order of the tables */
  guint n_lesion_structures;
};

static void lesion_clear(gpointer data) {
  Lesion *lesion = data;
  g_free(lesion->text);
}

static const OzStructureFigures *find_measurement(const OzReportTags *tags, guint16 label) {
  const GArray *measurements = tags->input->measurements;
  for (guint i = 0; i < measurements->len; i++)
    if (g_array_index(measurements, OzStructureFigures, i).label == label)
      return &g_array_index(measurements, OzStructureFigures, i);
  return NULL;
}

static const GArray *find_lesions(const OzReportTags *tags, guint16 label) {
  const OzStructureFigures *measurement = find_measurement(tags, label);
  return measurement != NULL ? measurement->lesions : NULL;
}

static void add_lesions(OzReportTags *tags, const OzRegion *region, const GArray *rows) {
  for (guint i = 0; i < MIN(rows->len, MAX_LESIONS); i++) {
    /* Translators: short for "Lesion 1". */
    g_autofree char *number = g_strdup_printf(_("L%u"), i + 1);
    Lesion lesion = {&g_array_index(rows, OzLesion, i),
                     tags->n_lesion_structures > 1
                         ? g_strdup_printf("%s (%d)", number, region->label)
                         : g_strdup(number)};
    g_array_append_val(tags->lesions, lesion);
  }
}

OzReportTags *oz_report_tags_new(const OzReportInput *input, const GArray *meshes) {
  OzReportTags *tags = g_new0(OzReportTags, 1);
  tags->input = input;
  tags->lesions = g_array_new(FALSE, FALSE, sizeof(Lesion));
  g_array_set_clear_func(tags->lesions, lesion_clear);
  for (guint i = 0; i < input->measurements->len; i++)
    tags->n_lesion_structures +=
        g_array_index(input->measurements, OzStructureFigures, i).lesions != NULL;
  for (guint i = 0; i < meshes->len; i++) {
    const OzRegion *region = g_array_index(meshes, OzStructureMesh, i).region;
    const GArray *rows = find_lesions(tags, region->label);
    if (rows != NULL && tags->lesions->len + MAX_LESIONS < G_MAXINT16)
      add_lesions(tags, region, rows);
  }
  return tags;
}

void oz_report_tags_free(OzReportTags *tags) {
  g_array_unref(tags->lesions);
  g_free(tags);
}

const char *oz_report_tags_explain(const OzReportTags *tags) {
  if (tags->n_lesion_structures > 1)
    return _("L1 is Lesion 1 in the table of the structure whose label follows in brackets.");
  return tags->n_lesion_structures == 1 ? _("L1 is Lesion 1 in the table below.") : NULL;
}

/* Callouts */

typedef struct {
  OzCallout callouts[2 * MAX_TAGS];
  const char *texts[2 * MAX_TAGS];
  gboolean is_name[2 * MAX_TAGS];
  guint count;
  double side, scale;
  PangoLayout *layout;
} Callouts;

static cairo_rectangle_t measure_plate(PangoLayout *layout, const char *text) {
  int width, height;
  pango_layout_set_text(layout, text, -1);
  pango_layout_get_size(layout, &width, &height);
  return (cairo_rectangle_t){0, 0, pango_units_to_double(width + 2 * height / 5),
                             pango_units_to_double(height)};
}

static void add_callout(Callouts *all, const OzCaptionAnchor *tag, const char *text,
                        gboolean is_name) {
  all->callouts[all->count] = (OzCallout){.target = {tag->x * all->scale, tag->y * all->scale},
                                          .box = measure_plate(all->layout, text)};
  all->is_name[all->count] = is_name;
  all->texts[all->count++] = text;
}

static void draw_leader(const OzCallout *callout, cairo_t *cr) {
  const double width = callout->box.height / 20;
  cairo_move_to(cr, callout->start[0], callout->start[1]);
  cairo_line_to(cr, callout->target[0], callout->target[1]);
  cairo_new_sub_path(cr);
  cairo_arc(cr, callout->target[0], callout->target[1], width / 2, 0, 2 * G_PI);
  oz_draw_set_color(cr, 0x000000, 0.55);
  cairo_set_line_width(cr, 2.5 * width);
  cairo_stroke_preserve(cr);
  oz_draw_set_color(cr, 0xffffff, 1);
  cairo_set_line_width(cr, width);
  cairo_stroke(cr);
}

/* As outlines, so that a search of the text finds a name in the tables, beside its figures. */
static void draw_name(const cairo_rectangle_t *box, const char *name, cairo_t *cr,
                      PangoLayout *layout) {
  cairo_rectangle(cr, box->x, box->y, box->width, box->height);
  oz_draw_set_color(cr, 0x000000, 0.55);
  cairo_fill(cr);
  pango_layout_set_text(layout, name, -1);
  cairo_move_to(cr, box->x + box->height / 5, box->y);
  pango_cairo_layout_path(cr, layout);
  oz_draw_set_color(cr, 0xffffff, 1);
  cairo_fill(cr);
}

static void draw_callouts(Callouts *all, const OzCaptionMap *actors, const GArray *taken,
                          cairo_t *cr) {
  const OzCalloutArea area = {actors,
                              all->scale,
                              {all->side, all->side},
                              (const cairo_rectangle_t *)taken->data,
                              taken->len};
  oz_callouts_place(all->callouts, all->count, &area);
  cairo_save(cr);
  for (guint i = 0; i < all->count; i++)
    if (all->callouts[i].is_placed)
      draw_leader(&all->callouts[i], cr);
  for (guint i = 0; i < all->count; i++) {
    const cairo_rectangle_t *box = &all->callouts[i].box;
    if (all->callouts[i].is_placed && all->is_name[i])
      draw_name(box, all->texts[i], cr, all->layout);
    else if (all->callouts[i].is_placed)
      oz_draw_text_box(cr, all->layout, all->texts[i], 0xffffff, box->x + box->width / 2, box->y,
                       0.5, 0);
  }
  cairo_restore(cr);
}

/* Surfaces */

/* The scene with an actor for each lesion, whose label is its place among the lesions from 1. The
 * structures' labels are 0. */
static GArray *find_lesions_in_sight(const OzReportTags *tags, const GArray *scene,
                                     const OzCamera *camera) {
  g_autoptr(GPtrArray) meshes = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mesh_unref);
  g_autoptr(GArray) split = g_array_new(FALSE, FALSE, sizeof(OzActor));
  for (guint i = 0; i < scene->len; i++) {
    OzActor actor = g_array_index(scene, OzActor, i);
    const guint16 label = actor.label;
    actor.label = 0;
    if (find_lesions(tags, label) == NULL)
      g_array_append_val(split, actor);
    for (guint j = 0; j < tags->lesions->len; j++) {
      actor.region = g_array_index(tags->lesions, Lesion, j).lesion->region;
      if (actor.region->label != label)
        continue;
      actor.label = j + 1;
      actor.mesh = oz_mesh_new(actor.region, LESION_POINTS, OZ_FINISH_POLISHED);
      g_ptr_array_add(meshes, actor.mesh);
      g_array_append_val(split, actor);
    }
  }
  g_autoptr(OzPicture3d) picture = oz_render_3d_new(split, camera, 1);
  return g_array_ref(picture->anchors);
}

static void add_lesion_callouts(Callouts *all, const OzReportTags *tags, const GArray *found) {
  for (guint i = 0; i < found->len && all->count < MAX_TAGS; i++) {
    const OzCaptionAnchor *tag = &g_array_index(found, OzCaptionAnchor, i);
    if (tag->label != 0)
      add_callout(all, tag, g_array_index(tags->lesions, Lesion, tag->label - 1).text, FALSE);
  }
}

static int compare_areas(gconstpointer a, gconstpointer b) {
  const float first = ((const OzCaptionAnchor *)a)->area,
              second = ((const OzCaptionAnchor *)b)->area;
  return (first < second) - (first > second);
}

void oz_report_tags_draw_surfaces(const OzReportTags *tags, const GArray *scene,
                                  const OzPicture3d *picture, double side, const GArray *taken,
                                  cairo_t *cr, PangoLayout *layout) {
  Callouts all = {.side = side, .scale = side / picture->camera.size[0], .layout = layout};
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  pango_layout_set_width(layout, pango_units_from_double(LONGEST_NAME * side));
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_MIDDLE);
  if (tags->lesions->len > 0) {
    g_autoptr(GArray) found = find_lesions_in_sight(tags, scene, &picture->camera);
    add_lesion_callouts(&all, tags, found);
  }

  char numbers[MAX_TAGS][8];
  g_autoptr(GArray) largest = g_array_copy(picture->anchors);
  g_array_sort(largest, compare_areas);
  for (guint i = 0; i < MIN(largest->len, MAX_TAGS); i++) {
    const OzCaptionAnchor *tag = &g_array_index(largest, OzCaptionAnchor, i);
    const OzStructureFigures *structure = find_measurement(tags, tag->label);
    if (structure == NULL || structure->lesions != NULL)
      continue;
    g_snprintf(numbers[i], sizeof numbers[i], "%d", tag->label);
    const gboolean by_name = largest->len <= MAX_NAMES;
    add_callout(&all, tag, by_name ? structure->name : numbers[i], by_name);
  }
  draw_callouts(&all, &picture->actors, taken, cr);
  pango_layout_set_single_paragraph_mode(layout, FALSE);
}

/* Slices */

/* On the structures themselves, where they are large enough. Adds each number's box to `taken`. */
static void draw_numbers(const OzReportTags *tags, const OzOverlay *mask, const OzView *view,
                         double scale, GArray *taken, cairo_t *cr, PangoLayout *layout) {
  g_autoptr(GArray) anchors = oz_slice_labels_find_anchors(mask, view);
  const double pixels_per_mm = oz_view_pixels_per_mm(view);
  const double voxel_area = oz_view_get_cell_area(view) * pixels_per_mm * pixels_per_mm;
  for (guint i = 0; i < MIN(anchors->len, MAX_TAGS); i++) {
    const OzAnchor *anchor = &g_array_index(anchors, OzAnchor, i);
    if (anchor->area * voxel_area < MIN_NUMBERED_AREA || find_lesions(tags, anchor->label) != NULL)
      continue;
    double pixel[2];
    oz_view_voxel_to_screen(view, anchor->voxel, pixel);
    g_autofree char *number = g_strdup_printf("%d", anchor->label);
    cairo_rectangle_t box = measure_plate(layout, number);
    box.x = scale * pixel[0] - box.width / 2;
    box.y = scale * pixel[1] - box.height / 2;
    if (!oz_callouts_is_free(&box, (const cairo_rectangle_t *)taken->data, taken->len))
      continue;
    g_array_append_val(taken, box);
    oz_draw_text_box(cr, layout, number, 0xffffff, box.x + box.width / 2, box.y, 0.5, 0);
  }
}

/* The place, from 1, of the lesion that holds a voxel of the image; or 0. */
static guint find_lesion_at(const OzReportTags *tags, double to_mask[3][4], const int voxel[3]) {
  int own[3];
  for (int axis = 0; axis < 3; axis++) {
    const double *row = to_mask[axis];
    const double place = row[0] * voxel[0] + row[1] * voxel[1] + row[2] * voxel[2] + row[3];
    own[axis] = (int)CLAMP(floor(place + 0.5), -1, G_MAXUINT16);
  }
  for (guint i = 0; i < tags->lesions->len; i++)
    if (oz_lesion_has_voxel(g_array_index(tags->lesions, Lesion, i).lesion, own))
      return i + 1;
  return 0;
}

static OzCaptionMap map_lesions(const OzReportTags *tags, const guint16 *labels,
                                const OzView *view) {
  OzCaptionMap map = oz_caption_map_new(view->size, SLICE_STEP);
  const int *size = view->grid.size;
  double to_mask[3][4];
  oz_grid_map(&view->grid, &tags->input->mask->grid, to_mask);
  g_autofree guint8 *is_lesion = g_new0(guint8, G_MAXUINT16 + 1);
  for (guint i = 0; i < tags->lesions->len; i++)
    is_lesion[g_array_index(tags->lesions, Lesion, i).lesion->region->label] = TRUE;
  guint16 *cell = map.cells;
  for (int y = 0; y < map.size[1]; y++) {
    for (int x = 0; x < map.size[0]; x++, cell++) {
      int voxel[3];
      if (oz_view_screen_to_voxel(view, x * SLICE_STEP + 0.5, y * SLICE_STEP + 0.5, voxel) &&
          is_lesion[labels[((size_t)voxel[2] * size[1] + voxel[1]) * size[0] + voxel[0]]])
        *cell = find_lesion_at(tags, to_mask, voxel);
    }
  }
  return map;
}

/* Where oz_draw_diameter() writes the length, with room to spare. */
static cairo_rectangle_t find_length_box(const OzLesion *lesion, const OzView *view, double scale) {
  double ends[2][2];
  for (int end = 0; end < 2; end++)
    oz_view_grid_to_screen(view, lesion->ends[end], ends[end]);
  const double radius = hypot(ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]) / 2;
  return (cairo_rectangle_t){scale * (ends[0][0] + ends[1][0]) / 2 - 36,
                             scale * ((ends[0][1] + ends[1][1]) / 2 + radius), 72, 14};
}

void oz_report_tags_draw_slice(const OzReportTags *tags, const OzKeySlice *slice, double side,
                               const GArray *taken, cairo_t *cr, PangoLayout *layout) {
  const OzReportInput *input = tags->input;
  const OzView *view = &slice->view;
  const OzOverlay mask = {input->on_image[OZ_ROLE_MASK]->labels[slice->frame],
                          input->report->palettes[OZ_ROLE_MASK], NULL};
  Callouts all = {.side = side, .scale = side / view->size[0], .layout = layout};
  g_autoptr(GArray) boxes = g_array_copy((GArray *)taken);
  if (slice->lesion != NULL) {
    const cairo_rectangle_t length = find_length_box(slice->lesion, view, all.scale);
    g_array_append_val(boxes, length);
  } else {
    draw_numbers(tags, &mask, view, all.scale, boxes, cr, layout);
  }
  /* The tables are of one frame. */
  if (tags->lesions->len == 0 || slice->frame != input->report->frame)
    return;
  g_auto(OzCaptionMap) map = map_lesions(tags, mask.labels, view);
  g_autoptr(GArray) found = oz_caption_anchors_find(&map, NULL);
  add_lesion_callouts(&all, tags, found);
  draw_callouts(&all, &map, boxes, cr);
}
