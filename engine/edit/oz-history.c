#include "engine/edit/oz-history.h"

#include <isa-l/igzip_lib.h>

/* Generous, in bytes, for the allocations around a step and for one structure. */
#define STEP_OVERHEAD 512
#define STRUCTURE_SIZE 256

static void delta_clear(gpointer delta) {
  g_bytes_unref(((OzDelta *)delta)->code);
}

GArray *oz_deltas_new(void) {
  GArray *deltas = g_array_new(FALSE, FALSE, sizeof(OzDelta));
  g_array_set_clear_func(deltas, delta_clear);
  return deltas;
}

void oz_deltas_add(GArray *deltas, int frame, gboolean adds_frame, const GArray *runs) {
  g_array_append_vals(deltas, &(OzDelta){frame, adds_frame, oz_runs_encode(runs), 0}, 1);
}

/* Neighbouring slices of a stroke are much alike. A code that would not shrink stays as it is. */
static void deflate_delta(OzDelta *delta) {
  gsize size;
  const guint8 *code = g_bytes_get_data(delta->code, &size);
  if (size == 0)
    return;
  g_autofree struct isal_zstream *stream = g_new(struct isal_zstream, 1);
  g_autofree guint8 *deflated = g_malloc(size), *scratch = g_malloc(ISAL_DEF_LVL2_DEFAULT);
  isal_deflate_stateless_init(stream);
  stream->level = 2;
  stream->level_buf = scratch;
  stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream->next_in = (guint8 *)code;
  stream->next_out = deflated;
  stream->avail_in = stream->avail_out = size;
  if (isal_deflate_stateless(stream) != COMP_OK)
    return;
  g_bytes_unref(delta->code);
  delta->code = g_bytes_new(deflated, stream->total_out);
  delta->size = size;
}

GArray *oz_delta_get_runs(const OzDelta *delta) {
  if (delta->size == 0)
    return oz_runs_decode(delta->code);
  g_autofree struct inflate_state *state = g_new(struct inflate_state, 1);
  guint8 *inflated = g_malloc(delta->size);
  g_autoptr(GBytes) code = g_bytes_new_take(inflated, delta->size);
  isal_inflate_init(state);
  state->next_in = (guint8 *)g_bytes_get_data(delta->code, NULL);
  state->avail_in = g_bytes_get_size(delta->code);
  state->next_out = inflated;
  state->avail_out = delta->size;
  const int status = isal_inflate_stateless(state);
  g_assert_cmpint(status, ==, ISAL_DECOMP_OK);
  return oz_runs_decode(code);
}

OzEditStep *oz_edit_step_new(const char *title) {
  OzEditStep *step = g_new0(OzEditStep, 1);
  step->title = g_strdup(title);
  step->deltas = oz_deltas_new();
  step->axis = -1;
  return step;
}

void oz_edit_step_free(OzEditStep *step) {
  g_free(step->title);
  g_clear_pointer(&step->edited, oz_mask_layer_unref);
  g_array_unref(step->deltas);
  oz_description_clear(&step->description);
  g_clear_pointer(&step->own_grid, oz_own_grid_free);
  g_clear_pointer(&step->present, oz_mask_layer_unref);
  g_clear_pointer(&step->absent, oz_mask_layer_unref);
  if (step->free_data != NULL)
    step->free_data(step->data);
  g_free(step);
}

static size_t measure(const OzEditStep *step) {
  size_t size = STEP_OVERHEAD;
  for (guint i = 0; i < step->deltas->len; i++)
    size += g_bytes_get_size(g_array_index(step->deltas, OzDelta, i).code);
  if (step->description.structures != NULL)
    size += (size_t)step->description.structures->len * STRUCTURE_SIZE;
  if (step->own_grid != NULL)
    size += oz_own_grid_get_size(step->own_grid);
  return size + MAX(step->present != NULL ? oz_mask_layer_get_packed_size(step->present) : 0,
                    step->absent != NULL ? oz_mask_layer_get_packed_size(step->absent) : 0);
}

static void drop(OzHistory *self, OzEditStep *step) {
  self->size -= step->size;
  oz_edit_step_free(step);
}

void oz_history_clear(OzHistory *self) {
  oz_history_drop_undone(self);
  while (self->done.length > 0)
    drop(self, g_queue_pop_head(&self->done));
}

void oz_history_add(OzHistory *self, OzEditStep *step) {
  for (guint i = 0; i < step->deltas->len; i++)
    deflate_delta(&g_array_index(step->deltas, OzDelta, i));
  step->size = measure(step);
  self->size += step->size;
  g_queue_push_head(&self->done, step);
  while (self->size > self->budget && self->done.length > 1)
    drop(self, g_queue_pop_tail(&self->done));
}

void oz_history_drop_undone(OzHistory *self) {
  while (self->undone.length > 0)
    drop(self, g_queue_pop_head(&self->undone));
}

void oz_history_drop_undone_exchanges(OzHistory *self) {
  for (GList *link = self->undone.head, *next; link != NULL; link = next) {
    OzEditStep *step = link->data;
    next = link->next;
    if (step->exchange != NULL) {
      g_queue_delete_link(&self->undone, link);
      drop(self, step);
    }
  }
}

void oz_history_drop_orphans(OzHistory *self, GPtrArray *layers) {
  GQueue *queues[] = {&self->done, &self->undone};
  for (size_t i = 0; i < G_N_ELEMENTS(queues); i++) {
    for (GList *link = queues[i]->head, *next; link != NULL; link = next) {
      OzEditStep *step = link->data;
      next = link->next;
      if (step->edited != NULL && step->edited->role == OZ_ROLE_TRUTH &&
          !g_ptr_array_find(layers, step->edited, NULL)) {
        g_queue_delete_link(queues[i], link);
        drop(self, step);
      }
    }
  }
}
