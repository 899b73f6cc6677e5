#include "engine/phantom/oz-solid.h"

#include "engine/phantom/oz-noise.h"

#define SEGMENT_MM 7.0F /* tubes are straight over about this length */
#define FOLD_SEGMENTS 3

/* A blob, a column, or one straight segment of a tube. */
typedef struct {
  OzPhantomShapeKind kind;
  float low[3], high[3]; /* bounds of its influence */
  float origin[3];
  union {
    struct {
      float axes[3][3], radii[3];
      float blend, sign; /* the sign is -1 for a cut */
    } round;
    struct {
      float along[3]; /* from the origin to the other end */
      float radius, growth, height;
    } segment;
  };
} Primitive;

struct _OzSolid {
  GArray *primitives;
  float reach;
  guint32 draws; /* random numbers used so far */
};

static float draw(OzSolid *solid) {
  return oz_noise_at(0, ++solid->draws);
}

static float length(float x, float y, float z) {
  return sqrtf(x * x + y * y + z * z);
}

static float knot_distance(const OzKnot *a, const OzKnot *b) {
  return length(b->at[0] - a->at[0], b->at[1] - a->at[1], b->at[2] - a->at[2]);
}

static void rotate(float tilt, float turn, float v[3]) {
  float a = tilt * (float)G_PI / 180, b = turn * (float)G_PI / 180;
  float x = v[0] * cosf(a) + v[2] * sinf(a), y = v[1];
  v[2] = v[2] * cosf(a) - v[0] * sinf(a);
  v[0] = x * cosf(b) - y * sinf(b);
  v[1] = x * sinf(b) + y * cosf(b);
}

/* `side` is -1 for the second of a pair, else 1. */
static void place_direction(const OzPlacement *placement, float side, float v[3]) {
  v[0] *= side;
  rotate(placement->tilt, placement->turn, v);
  if (placement->mirrored)
    v[0] = -v[0];
}

static void place_point(const OzPlacement *placement, float side, float point[3]) {
  place_direction(placement, side, point);
  for (int axis = 0; axis < 3; axis++)
    point[axis] = placement->origin[axis] + placement->scale * point[axis];
}

static void add_round(OzSolid *solid, const OzPhantomShape *shape, const OzPlacement *placement,
                      float side) {
  Primitive primitive = {.kind = shape->kind,
                         .round = {.blend = shape->blend, .sign = shape->cut ? -1 : 1}};
  memcpy(primitive.origin, shape->centre, sizeof primitive.origin);
  place_point(placement, side, primitive.origin);

  float spans[3][3];
  for (int own = 0; own < 3; own++) {
    float *direction = primitive.round.axes[own];
    direction[own] = 1;
    rotate(shape->tilt, shape->turn, direction);
    place_direction(placement, side, direction);
    primitive.round.radii[own] = shape->radii[own] * placement->scale;
    for (int axis = 0; axis < 3; axis++)
      spans[axis][own] = direction[axis] * primitive.round.radii[own];
  }
  for (int axis = 0; axis < 3; axis++) {
    const float *span = spans[axis];
    float extent = shape->kind == OZ_PHANTOM_SHAPE_BLOB ? length(span[0], span[1], span[2])
                                                        : hypotf(span[0], span[1]) + fabsf(span[2]);
    primitive.low[axis] = primitive.origin[axis] - extent - shape->blend - solid->reach;
    primitive.high[axis] = primitive.origin[axis] + extent + shape->blend + solid->reach;
  }
  g_array_append_val(solid->primitives, primitive);
}

static void add_segment(OzSolid *solid, const OzKnot *from, const OzKnot *to, float height) {
  Primitive primitive = {
      .kind = OZ_PHANTOM_SHAPE_TUBE,
      .segment = {.radius = from->radius, .growth = to->radius - from->radius, .height = height},
  };
  for (int axis = 0; axis < 3; axis++) {
    float extent = (MAX(from->radius, to->radius) + solid->reach) * (axis == 2 ? height : 1);
    primitive.origin[axis] = from->at[axis];
    primitive.segment.along[axis] = to->at[axis] - from->at[axis];
    primitive.low[axis] = MIN(from->at[axis], to->at[axis]) - extent;
    primitive.high[axis] = MAX(from->at[axis], to->at[axis]) + extent;
  }
  g_array_append_val(solid->primitives, primitive);
}

/* A thinner vessel that leaves `fork` at an angle to the way from `before`, and forks in turn. */
static void add_branch(OzSolid *solid, const OzKnot *before, const OzKnot *fork, int generations) {
  OzKnot from = *fork;
  from.radius *= 0.7F;
  float heading[3], run = knot_distance(before, fork);
  for (int axis = 0; axis < 3; axis++)
    heading[axis] = (fork->at[axis] - before->at[axis]) / run + 1.2F * draw(solid);

  for (int bend = 0; bend < 3; bend++) {
    OzKnot to = {.radius = from.radius * 0.8F};
    float norm = length(heading[0], heading[1], heading[2]);
    for (int axis = 0; axis < 3; axis++) {
      heading[axis] = heading[axis] / norm + 0.3F * draw(solid);
      to.at[axis] = from.at[axis] + heading[axis] * (8 + 2 * from.radius);
    }
    add_segment(solid, &from, &to, 1);
    if (generations > 1 && bend < 2)
      add_branch(solid, &from, &to, generations - 1);
    from = to;
  }
}

static float catmull_rom(float a, float b, float c, float d, float t) {
  return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

/* The point a share `t` of the way from knot `span` to the next. */
static OzKnot point_on_curve(const OzKnot *knots, int span, float t) {
  const OzKnot *b = &knots[span], *c = b + 1;
  const OzKnot *a = span > 0 ? b - 1 : b, *d = c[1].radius > 0 ? c + 1 : c;
  OzKnot point = {.radius = catmull_rom(a->radius, b->radius, c->radius, d->radius, t)};
  for (int axis = 0; axis < 3; axis++)
    point.at[axis] = catmull_rom(a->at[axis], b->at[axis], c->at[axis], d->at[axis], t);
  return point;
}

static void add_tube(OzSolid *solid, const OzPhantomShape *shape, const OzPlacement *placement,
                     float side) {
  const OzKnot *knots = shape->knots;
  OzKnot from = {0};
  int count = 0;
  for (int span = 0; knots[span + 1].radius > 0; span++) {
    int steps = (int)ceilf(knot_distance(&knots[span], &knots[span + 1]) / SEGMENT_MM);
    for (int step = span > 0; step <= steps; step++, count++) {
      OzKnot to = point_on_curve(knots, span, (float)step / steps);
      place_point(placement, side, to.at);
      to.radius *= placement->scale * (count % FOLD_SEGMENTS ? 1 : 1 - shape->pinch);
      if (count > 0)
        add_segment(solid, &from, &to, 1 + shape->taller);
      if (count > 1 && count % 2 == 0 && shape->branches > 0)
        add_branch(solid, &from, &to, shape->branches);
      from = to;
    }
  }
}

static void add_shape(OzSolid *solid, const OzPhantomShape *shape, const OzPlacement *placement,
                      float side) {
  if (shape->kind == OZ_PHANTOM_SHAPE_TUBE)
    add_tube(solid, shape, placement, side);
  else
    add_round(solid, shape, placement, side);
}

OzSolid *oz_solid_new(const OzPhantomShape *shapes, const OzPlacement *placements, float reach) {
  static const OzPlacement as_given[] = {{.scale = 1}, {.scale = 0}};
  OzSolid *solid = g_new0(OzSolid, 1);
  solid->primitives = g_array_new(FALSE, FALSE, sizeof(Primitive));
  solid->reach = reach;
  for (const OzPlacement *at = placements != NULL ? placements : as_given; at->scale > 0; at++)
    for (const OzPhantomShape *shape = shapes; shape->kind != OZ_PHANTOM_SHAPE_END; shape++)
      for (int side = 1; side >= (shape->paired ? -1 : 1); side -= 2)
        add_shape(solid, shape, at, side);
  return solid;
}

void oz_solid_free(OzSolid *solid) {
  g_array_unref(solid->primitives);
  g_free(solid);
}

static int pixel_at(const OzSamples *samples, int axis, float position) {
  int pixel = (int)((position - samples->origin[axis]) / samples->step[axis] + 1);
  return CLAMP(pixel, 0, OZ_PHANTOM_SLICE_SIZE);
}

/* FALSE when the primitive has no influence on this slice. */
static gboolean find_area(const Primitive *primitive, const OzSamples *samples,
                          OzPhantomSliceArea *area) {
  float slack = samples->slack, z = samples->origin[2];
  if (z + slack < primitive->low[2] || z - slack > primitive->high[2])
    return FALSE;
  *area = (OzPhantomSliceArea){
      pixel_at(samples, 0, primitive->low[0] - slack),
      pixel_at(samples, 0, primitive->high[0] + slack),
      pixel_at(samples, 1, primitive->low[1] - slack),
      pixel_at(samples, 1, primitive->high[1] + slack),
  };
  return TRUE;
}

/* To first order, which is exact on the surface and for a sphere. */
static inline float ellipsoid_distance(float u, float v, float w, const float inverse_radii[3]) {
  float a = u * inverse_radii[0], b = v * inverse_radii[1], c = w * inverse_radii[2];
  float level = length(a, b, c) + 1e-6F;
  float slope = length(a * inverse_radii[0], b * inverse_radii[1], c * inverse_radii[2]) + 1e-7F;
  return level * (level - 1) / slope;
}

static inline void join_round(Primitive primitive, OzPhantomShapeKind kind,
                              const OzSamples *samples, OzPhantomSliceArea area,
                              OzPhantomSlice distance) {
  const float *radii = primitive.round.radii, sign = primitive.round.sign;
  const float inverse_radii[3] = {1 / radii[0], 1 / radii[1], 1 / radii[2]};
  const float *a = primitive.round.axes[0], *b = primitive.round.axes[1],
              *c = primitive.round.axes[2];
  for (int j = area.y0; j < area.y1; j++)
    for (int i = area.x0; i < area.x1; i++) {
      float x = samples->x[j][i] - primitive.origin[0], y = samples->y[j][i] - primitive.origin[1],
            z = samples->z[j][i] - primitive.origin[2];
      float u = a[0] * x + a[1] * y + a[2] * z, v = b[0] * x + b[1] * y + b[2] * z,
            w = c[0] * x + c[1] * y + c[2] * z;
      float own =
          kind == OZ_PHANTOM_SHAPE_BLOB
              ? ellipsoid_distance(u, v, w, inverse_radii)
              : oz_smooth_max(ellipsoid_distance(u, v, 0, inverse_radii), fabsf(w) - radii[2], 2);
      distance[j][i] = -sign * oz_smooth_max(-sign * distance[j][i], -own, primitive.round.blend);
    }
}

static void join_segment(Primitive primitive, const OzSamples *samples, OzPhantomSliceArea area,
                         OzPhantomSlice distance) {
  const float squash = 1 / primitive.segment.height;
  const float dx = primitive.segment.along[0], dy = primitive.segment.along[1],
              dz = primitive.segment.along[2] * squash;
  const float inverse_square = 1 / (dx * dx + dy * dy + dz * dz);
  for (int j = area.y0; j < area.y1; j++)
    for (int i = area.x0; i < area.x1; i++) {
      float x = samples->x[j][i] - primitive.origin[0], y = samples->y[j][i] - primitive.origin[1],
            z = (samples->z[j][i] - primitive.origin[2]) * squash;
      float t = oz_saturate((x * dx + y * dy + z * dz) * inverse_square);
      float own = length(x - t * dx, y - t * dy, z - t * dz) - primitive.segment.radius -
                  t * primitive.segment.growth;
      distance[j][i] = MIN(distance[j][i], own);
    }
}

OzPhantomSliceArea oz_solid_measure(const OzSolid *solid, const OzSamples *samples,
                                    OzPhantomSlice distance) {
  const Primitive *primitives = (const Primitive *)solid->primitives->data;
  OzPhantomSliceArea all = {OZ_PHANTOM_SLICE_SIZE, 0, OZ_PHANTOM_SLICE_SIZE, 0}, own;
  for (guint i = 0; i < solid->primitives->len; i++)
    if (find_area(&primitives[i], samples, &own))
      all = (OzPhantomSliceArea){MIN(all.x0, own.x0), MAX(all.x1, own.x1), MIN(all.y0, own.y0),
                                 MAX(all.y1, own.y1)};
  oz_phantom_slice_fill(distance, all, OZ_FAR);

  for (guint i = 0; i < solid->primitives->len; i++) {
    if (!find_area(&primitives[i], samples, &own))
      continue;
    if (primitives[i].kind == OZ_PHANTOM_SHAPE_TUBE)
      join_segment(primitives[i], samples, own, distance);
    else if (primitives[i].kind == OZ_PHANTOM_SHAPE_BLOB)
      join_round(primitives[i], OZ_PHANTOM_SHAPE_BLOB, samples, own, distance);
    else
      join_round(primitives[i], OZ_PHANTOM_SHAPE_COLUMN, samples, own, distance);
  }
  return all;
}
