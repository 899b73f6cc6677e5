#include "engine/segment/prompt/oz-interactive-marks.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/labels/oz-row-runs-geometry.h"

gboolean oz_interactive_marks_is_click(const OzPrompt *prompt) {
  return prompt->kind != OZ_PROMPT_ENCLOSURE && oz_row_runs_count(prompt->runs) == 1;
}

static gboolean fills_its_box(const GArray *runs) {
  const OzBox box = oz_row_runs_find_box(runs);
  return oz_row_runs_count(runs) ==
         (size_t)oz_box_size(&box, 0) * oz_box_size(&box, 1) * oz_box_size(&box, 2);
}

static int choose_channel(const OzPromptEncoding *encoding, const OzPrompt *prompt) {
  if (prompt->kind == OZ_PROMPT_ENCLOSURE)
    return encoding->box_channel != 0 && fills_its_box(prompt->runs) ? encoding->box_channel
                                                                     : encoding->lasso_channel;
  const int side = prompt->kind == OZ_PROMPT_OUTSIDE;
  return oz_interactive_marks_is_click(prompt) ? encoding->click_channels[side]
                                               : encoding->scribble_channels[side];
}

static GArray *clip_to_scan(const GArray *runs, const OzAxes *axes) {
  const OzBox scan = {{0, 0, 0}, {axes->size[0] - 1, axes->size[1] - 1, axes->size[2] - 1}};
  return oz_row_runs_clip(runs, &scan);
}

/* A scribble is thickened within its slice, which lies across the axis that it spreads along least.
 * A straight one leaves that open, and is taken to be axial if it can be. */
static GArray *draw(const OzPromptEncoding *encoding, const OzAxes *axes, const OzPrompt *prompt) {
  g_autoptr(GArray) runs = oz_row_runs_to_axes(prompt->runs, axes);
  if (prompt->kind == OZ_PROMPT_ENCLOSURE || oz_interactive_marks_is_click(prompt))
    return g_steal_pointer(&runs);
  const OzBox box = oz_row_runs_find_box(runs);
  int across = 2;
  for (int axis = 1; axis >= 0; axis--)
    if (oz_box_size(&box, axis) < oz_box_size(&box, across))
      across = axis;
  const int thickness = encoding->scribble_thickness[2 - across];
  OzBox pen = {0};
  for (int axis = 0; axis < 3; axis++) {
    pen.first[axis] = axis != across ? -((thickness - 1) / 2) : 0;
    pen.last[axis] = axis != across ? thickness / 2 : 0;
  }
  g_autoptr(GArray) thick = oz_row_runs_dilate(runs, &pen);
  return clip_to_scan(thick, axes);
}

OzBox oz_interactive_marks_find_box(const OzPromptEncoding *encoding, const OzAxes *axes,
                                    const OzPrompt *prompt) {
  g_autoptr(GArray) runs = draw(encoding, axes, prompt);
  return oz_row_runs_find_box(runs);
}

static int square(int value) {
  return value * value;
}

/* The squared distance from an offset to the nearest one beyond the ball. By symmetry, that lies in
 * the same octant. */
static int measure_depth(int radius, int x, int y, int z) {
  int least = G_MAXINT;
  for (int k = 0; k <= radius; k++)
    for (int j = 0; j <= radius; j++)
      for (int i = 0; i <= radius; i++)
        if (square(i) + square(j) + square(k) > square(radius))
          least = MIN(least, square(i - abs(x)) + square(j - abs(y)) + square(k - abs(z)));
  return least;
}

/* A click is a ball whose values rise with the distance from its outside, to that of `whole` at its
 * centre. It gives a mark for each distance. */
static void add_ball(GArray *marks, OzInteractiveMark whole, int radius, const OzAxes *axes) {
  const OzRowRun centre = g_array_index(whole.runs, OzRowRun, 0);
  const int deepest = measure_depth(radius, 0, 0, 0);
  g_autoptr(GPtrArray) shells = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (int depth = 0; depth <= deepest; depth++)
    g_ptr_array_add(shells, oz_row_runs_new());
  for (int z = -radius; z <= radius; z++)
    for (int y = -radius; y <= radius; y++)
      for (int x = -radius; x <= radius; x++)
        oz_row_runs_add(shells->pdata[measure_depth(radius, x, y, z)],
                        (OzRowRun){centre.x + x, centre.y + y, centre.z + z, 1});
  for (int depth = 1; depth <= deepest; depth++) {
    OzInteractiveMark mark = whole;
    mark.value *= sqrtf((float)depth / (float)deepest);
    mark.runs = clip_to_scan(shells->pdata[depth], axes);
    g_array_append_val(marks, mark);
  }
}

static void mark_clear(gpointer mark) {
  g_array_unref(((OzInteractiveMark *)mark)->runs);
}

static int order_marks_cb(gconstpointer first, gconstpointer second) {
  const OzInteractiveMark *a = first, *b = second;
  if (a->channel != b->channel)
    return a->channel - b->channel;
  return (a->value < b->value) - (a->value > b->value);
}

GArray *oz_interactive_marks_new(const OzPromptEncoding *encoding, const OzAxes *axes,
                                 OzPrompt *const *prompts, guint n_prompts, GError **error) {
  g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(OzInteractiveMark));
  g_array_set_clear_func(marks, mark_clear);
  for (guint i = 0; i < n_prompts; i++) {
    g_autoptr(GArray) runs = draw(encoding, axes, prompts[i]);
    const OzInteractiveMark mark = {.channel = choose_channel(encoding, prompts[i]),
                                    .value = (float)pow(encoding->decay, n_prompts - 1 - i),
                                    .is_thin = prompts[i]->kind != OZ_PROMPT_ENCLOSURE,
                                    .runs = runs};
    if (mark.channel == 0) {
      oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This model does not take this kind of prompt"));
      return NULL;
    }
    if (oz_interactive_marks_is_click(prompts[i])) {
      add_ball(marks, mark, encoding->click_radius, axes);
    } else {
      g_array_ref(runs);
      g_array_append_val(marks, mark);
    }
  }
  g_array_sort(marks, order_marks_cb);
  return g_steal_pointer(&marks);
}
