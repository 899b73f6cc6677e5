#include "engine/segment/slices/oz-coarse-pass.h"

#include <math.h>

#include "engine/segment/oz-postprocess.h"

/* Between probes, however large the organs are. */
#define MAX_STEP_MM 12.5
/* A score within so much of the background's, which is a seventh as likely, is a sign. */
#define DOUBT 2.0f

enum { AWAITED = 1, WANTED = 2, DONE = 4 };

struct _OzCoarsePass {
  const OzModel *model;
  double plane_mm;
  int n_planes, step;
  guint8 planes[];
};

static OzCleanUp rule_of(const OzModel *model, guint structure) {
  return model->clean_up[((OzStructure *)model->structures->pdata[structure])->number];
}

/* The diameter of the smallest ball that must not be missed. A structure that lies beside an organ
 * is found through that organ. */
static double find_step_mm(const OzModel *model) {
  double mm = MAX_STEP_MM;
  for (guint i = 0; i < model->structures->len; i++) {
    const OzCleanUp rule = rule_of(model, i);
    const guint16 organ = rule.beside != 0 ? rule.beside : rule.whole;
    mm = fmin(mm, organ != 0 ? 10 * cbrt(6 / G_PI * model->clean_up[organ].min_ml) : 0);
  }
  return mm;
}

OzCoarsePass *oz_coarse_pass_new(const OzModel *model, const OzSampling *sampling) {
  const double plane_mm = sampling->axes.spacing[2] * sampling->plane_step;
  const int step = (int)(find_step_mm(model) / plane_mm), n_planes = sampling->n_planes;
  if (step < 2)
    return NULL;
  OzCoarsePass *self = g_malloc0(sizeof *self + n_planes);
  self->model = model;
  self->plane_mm = plane_mm;
  self->n_planes = n_planes;
  self->step = step;
  for (int plane = 0; plane < n_planes; plane += step)
    self->planes[plane] = AWAITED;
  self->planes[n_planes - 1] = AWAITED;
  return self;
}

void oz_coarse_pass_free(OzCoarsePass *self) {
  g_free(self);
}

int oz_coarse_pass_get_step(const OzCoarsePass *self) {
  return self->step;
}

gboolean oz_coarse_pass_awaits(const OzCoarsePass *self, int plane) {
  return plane < self->n_planes && self->planes[plane] & AWAITED;
}

static gboolean is_a_neighbour(const OzModel *model, guint16 whole) {
  for (guint i = 0; i < model->structures->len && whole != 0; i++)
    if (rule_of(model, i).beside == whole)
      return TRUE;
  return FALSE;
}

static float best_but_background(const float *scores, int classes) {
  float best = -G_MAXFLOAT;
  for (int c = 1; c < classes; c++)
    best = MAX(scores[c], best);
  return best;
}

/* How many planes on either side a probe's scores ask for, or -1 if not even its own. */
static int find_reach(const OzCoarsePass *self, const float *scores) {
  const OzTensorShape shape = oz_graph_output_shape(self->model->graph);
  const int classes = (int)self->model->structures->len + 1;
  int reach = -1;
  for (size_t p = 0; p < oz_shape_positions(shape); p++, scores += shape.channels) {
    const float best = best_but_background(scores, classes);
    if (best > scores[0] - DOUBT)
      reach = 2 * self->step;
    for (int c = 1; best > scores[0] && c < classes; c++)
      if (scores[c] == best && is_a_neighbour(self->model, rule_of(self->model, c - 1).whole))
        return self->step + (int)ceil(OZ_BESIDE_MM / self->plane_mm);
  }
  return reach;
}

void oz_coarse_pass_add_probe(OzCoarsePass *self, int plane, const float *scores) {
  const int reach = find_reach(self, scores);
  self->planes[plane] &= ~AWAITED;
  for (int i = MAX(plane - reach, 0); i <= MIN(plane + reach, self->n_planes - 1); i++)
    self->planes[i] |= WANTED;
}

gboolean oz_coarse_pass_wants(const OzCoarsePass *self, int plane) {
  return plane < self->n_planes && (self->planes[plane] & (WANTED | DONE)) == WANTED;
}

void oz_coarse_pass_set_done(OzCoarsePass *self, int plane) {
  self->planes[plane] |= DONE;
}
