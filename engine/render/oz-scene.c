#include "engine/render/oz-scene.h"

#include "engine/metrics/oz-compare.h"

#define LINE_WIDTH 2       /* in the interface's pixels */
#define READ_AHEAD 32      /* voxels */
#define LARGE_SLICE 100000 /* voxels */
#define WHITE 0xffffffffU
#define SWATCH_GREY 0xff505050U
#define SWATCH_OPACITY 0.4

/* Across the order of storage every voxel is a cache miss, so each label map is read only once,
 * into a slice of its own. This is the view for such slices. */
static OzView flatten(const OzView *view) {
  OzView flat = *view;
  flat.axes.origin = flat.axes.stride[2] = 0;
  flat.axes.stride[0] = 1;
  flat.axes.stride[1] = view->axes.size[0];
  return flat;
}

static size_t slice_area(const OzView *view) {
  return (size_t)view->axes.size[0] * view->axes.size[1];
}

guint16 *oz_scene_copy_slice(const guint16 *labels, const OzView *view) {
  if (labels == NULL)
    return NULL;
  const OzAxes axes = view->axes;
  guint16 *slice = g_new0(guint16, slice_area(view));
  for (int y = 0; y < axes.size[1]; y++) {
    const guint16 *from = labels + oz_axes_index(&axes, 0, y, view->slice);
    guint16 *to = slice + (size_t)y * axes.size[0];
    for (int x = 0; x < axes.size[0]; x++) {
      if (x + READ_AHEAD < axes.size[0])
        __builtin_prefetch(from + (x + READ_AHEAD) * axes.stride[0], 0, 0);
      to[x] = from[x * axes.stride[0]];
    }
  }
  return slice;
}

void oz_scene_update_slice(guint16 *slice, const guint16 *labels, const OzView *view,
                           const OzBox *box) {
  const OzAxes *axes = &view->axes;
  int from[2], to[2];
  for (int i = 0; i < 2; i++) {
    const int along = axes->grid_axis[i], end = axes->size[i] - 1;
    from[i] = axes->stride[i] < 0 ? end - box->last[along] : box->first[along];
    to[i] = axes->stride[i] < 0 ? end - box->first[along] : box->last[along];
  }
  for (int y = from[1]; y <= to[1]; y++)
    for (int x = from[0]; x <= to[0]; x++)
      slice[(size_t)y * axes->size[0] + x] = labels[oz_axes_index(axes, x, y, view->slice)];
}

static guint16 *read_slice(const guint16 *labels, const guint16 *copy, const OzView *view) {
  return labels != NULL && copy != NULL ? g_memdup2(copy, slice_area(view) * sizeof *copy)
                                        : oz_scene_copy_slice(labels, view);
}

typedef struct {
  const OzScene *scene;
  const OzView *view;
  guint16 *mask, *truth;
} Reading;

static gpointer read_worker(gpointer data) {
  Reading *reading = data;
  reading->mask =
      read_slice(reading->scene->mask.labels, reading->scene->mask_slice, reading->view);
  reading->truth =
      read_slice(reading->scene->truth.labels, reading->scene->truth_slice, reading->view);
  return NULL;
}

/* A large slice across the order of storage waits on memory, and a second core waits on it just as
 * fast. */
static void render_image_and_read(Reading *reading, guint32 *pixels) {
  const OzScene *scene = reading->scene;
  const OzView *view = reading->view;
  gboolean slow = scene->grey == NULL && ABS(view->axes.stride[0]) > 1 &&
                  slice_area(view) > LARGE_SLICE &&
                  (scene->mask.labels != NULL || scene->truth.labels != NULL);
  GThread *reader = slow ? g_thread_try_new("read-labels", read_worker, reading, NULL) : NULL;
  if (scene->grey != NULL)
    memcpy(pixels, scene->grey, sizeof *pixels * view->size[0] * view->size[1]);
  else
    oz_render_image(view, &scene->frame, scene->contrast, pixels);
  if (reader != NULL)
    g_thread_join(reader);
  else
    read_worker(reading);
}

/* What a voxel counts as in an error map, where a hidden structure is background. */
static inline guint16 counts_as(const OzOverlay *overlay, const guint16 *slice, size_t index) {
  guint16 label = slice != NULL ? slice[index] : 0;
  return label != 0 && overlay->palette[label] >> 24 != 0 ? overlay->paired[label] : 0;
}

static inline gboolean is_ignored(const OzOverlay *truth, const guint16 *slice, size_t index) {
  return slice != NULL && slice[index] != 0 && truth->paired[slice[index]] == OZ_PAIRED_IGNORED;
}

static OzErrorColor judge(guint16 mask, guint16 truth) {
  if (mask == truth)
    return mask != 0 ? OZ_VERDICT_AGREED : OZ_VERDICT_NONE;
  if (mask != 0 && truth != 0)
    return OZ_VERDICT_CONFUSED;
  return mask != 0 ? OZ_VERDICT_EXTRA : OZ_VERDICT_MISSED;
}

static void render_errors(const OzScene *scene, const OzView *flat, const guint16 *mask,
                          const guint16 *truth, guint32 *pixels) {
  size_t area = slice_area(flat);
  g_autofree guint16 *verdicts = g_new0(guint16, area);
  for (size_t i = 0; i < area; i++)
    verdicts[i] = is_ignored(&scene->truth, truth, i)
                      ? OZ_VERDICT_NONE
                      : judge(counts_as(&scene->mask, mask, i), counts_as(&scene->truth, truth, i));
  oz_render_verdicts(flat, verdicts, scene->opacity, LINE_WIDTH * scene->scale, pixels);
}

/* Uses the slice up. */
static void render_selection(const OzScene *scene, const OzView *flat, guint16 *mask,
                             guint32 *pixels) {
  size_t area = slice_area(flat);
  guint16 selected = scene->selected;
  for (size_t i = 0; i < area; i++)
    mask[i] = mask[i] == selected;
  oz_render_outline(flat, mask, (guint32[]){0, WHITE}, scene->scale, pixels);
}

void oz_scene_render(const OzScene *scene, const OzView *view, guint32 *pixels) {
  Reading reading = {.scene = scene, .view = view};
  render_image_and_read(&reading, pixels);
  OzView flat = flatten(view);
  g_autofree guint16 *mask = reading.mask, *truth = reading.truth;
  if (scene->error_map) {
    render_errors(scene, &flat, mask, truth, pixels);
    return;
  }

  int thickness = LINE_WIDTH * scene->scale;
  gboolean outlined = scene->style != OZ_STYLE_FILL;
  if (mask != NULL && scene->style != OZ_STYLE_OUTLINE)
    oz_render_fill(&flat, mask, scene->mask.palette, scene->opacity, pixels);
  if (mask != NULL && outlined)
    oz_render_outline(&flat, mask, scene->mask.palette, thickness, pixels);
  if (truth != NULL)
    (outlined ? oz_render_dashes : oz_render_outline)(&flat, truth, scene->truth.palette, thickness,
                                                      pixels);
  if (mask != NULL && scene->selected != 0 && scene->mask.palette[scene->selected] >> 24 != 0)
    render_selection(scene, &flat, mask, pixels);
}

void oz_scene_render_swatch(OzErrorColor verdict, int side, int scale, guint32 *pixels) {
  const OzView one_voxel = {.axes = {.size = {1, 1, 1}},
                            .count = {1, 1, 1},
                            .spacing = {1, 1, 1},
                            .size = {side, side},
                            .zoom = 1,
                            .centre = {0.5, 0.5}};
  for (int i = 0; i < side * side; i++)
    pixels[i] = SWATCH_GREY;
  oz_render_verdicts(&one_voxel, (guint16[]){verdict}, SWATCH_OPACITY, LINE_WIDTH * scale, pixels);
}

gboolean oz_scene_shows_any(const OzOverlay *overlay, const OzView *view) {
  for (int y = 0; overlay->labels != NULL && y < view->axes.size[1]; y++)
    for (int x = 0; x < view->axes.size[0]; x++)
      if (overlay->palette[overlay->labels[oz_axes_index(&view->axes, x, y, view->slice)]] >> 24)
        return TRUE;
  return FALSE;
}

/* Names */

typedef struct {
  int label, row, first, count;
} Run;

static GArray *list_runs(const OzOverlay *overlay, const OzView *view) {
  GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
  g_autofree guint16 *slice = oz_scene_copy_slice(overlay->labels, view);
  int width = view->axes.size[0];
  for (int y = 0; slice != NULL && y < view->axes.size[1]; y++) {
    const guint16 *row = slice + (size_t)y * width;
    for (int x = 0, end; x < width; x = end) {
      for (end = x + 1; end < width && row[end] == row[x];)
        end++;
      if (overlay->palette[row[x]] >> 24 != 0)
        g_array_append_vals(runs, &(Run){row[x], y, x, end - x}, 1);
    }
  }
  return runs;
}

static int compare_labels(gconstpointer a, gconstpointer b) {
  return ((const Run *)a)->label - ((const Run *)b)->label;
}

static int compare_areas(gconstpointer a, gconstpointer b) {
  return ((const OzAnchor *)b)->area - ((const OzAnchor *)a)->area;
}

/* The middle of the longest run in the median row, which is inside even a ring or a crescent. */
static OzAnchor anchor_for(const Run *runs, guint count, const OzView *view) {
  OzAnchor anchor = {.label = runs->label};
  for (guint i = 0; i < count; i++)
    anchor.area += runs[i].count;
  const Run *best = runs;
  for (int before = best->count; 2 * before < anchor.area; before += best->count)
    best++;
  for (guint i = 0; i < count; i++)
    if (runs[i].row == best->row && runs[i].count > best->count)
      best = &runs[i];
  oz_axes_to_voxel(&view->axes, (int[]){best->first + best->count / 2, best->row, view->slice},
                   anchor.voxel);
  return anchor;
}

GArray *oz_scene_find_anchors(const OzOverlay *overlay, const OzView *view) {
  g_autoptr(GArray) all = list_runs(overlay, view);
  g_array_sort(all, compare_labels); /* stable, so rows stay in order */
  const Run *runs = (const Run *)all->data;
  GArray *anchors = g_array_new(FALSE, FALSE, sizeof(OzAnchor));
  for (guint first = 0, end; first < all->len; first = end) {
    for (end = first + 1; end < all->len && runs[end].label == runs[first].label;)
      end++;
    OzAnchor anchor = anchor_for(runs + first, end - first, view);
    g_array_append_val(anchors, anchor);
  }
  g_array_sort(anchors, compare_areas);
  return anchors;
}
