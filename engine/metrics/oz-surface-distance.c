/* Exact distances between two surfaces. Each goes into a tree of nested boxes, and the points of a
 * leaf search the other tree together. Unlike a distance transform this holds on a sheared grid,
 * and a stray voxel far from its organ adds no work. */
#include <math.h>

#include "engine/base/oz-statistics.h"
#include "engine/metrics/oz-compare-private.h"

#define LEAF_POINTS 32
#define NODES_PER_TASK 256

/* A spacing stored in single precision must not push a whole layer of voxels past the tolerance. */
#define TOLERANCE_SLACK 1e-5

typedef struct {
  double low[3], high[3];
} Box;

/* A node's first child follows it in the array. */
typedef struct {
  Box box;
  size_t first, count; /* its points */
  size_t second_child;
} Node;

typedef struct {
  double (*points)[3];
  Node *nodes;
  size_t n_nodes;
} Tree;

static gboolean is_leaf(const Node *node) {
  return node->count <= LEAF_POINTS;
}

static Box box_around(double (*points)[3], size_t count) {
  Box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  for (size_t i = 0; i < count; i++) {
    for (int axis = 0; axis < 3; axis++) {
      box.low[axis] = MIN(box.low[axis], points[i][axis]);
      box.high[axis] = MAX(box.high[axis], points[i][axis]);
    }
  }
  return box;
}

/* Cuts the box in half across its longest side. Moves the lower half's points to the front, and
 * returns their number. */
static size_t split(double (*points)[3], size_t count, const Box *box) {
  int axis = 0;
  for (int i = 1; i < 3; i++)
    if (box->high[i] - box->low[i] > box->high[axis] - box->low[axis])
      axis = i;
  const double middle = (box->low[axis] + box->high[axis]) / 2;
  size_t lower = 0;
  for (size_t i = 0; i < count; i++) {
    /* Swapping every point is quicker than branching. */
    gboolean is_lower = points[i][axis] < middle;
    for (int n = 0; n < 3; n++) {
      double value = points[i][n];
      points[i][n] = points[lower][n];
      points[lower][n] = value;
    }
    lower += is_lower;
  }
  return lower;
}

static void add_node(Tree *tree, size_t first, size_t count) {
  Node *node = &tree->nodes[tree->n_nodes++];
  *node = (Node){box_around(tree->points + first, count), first, count, 0};
  if (is_leaf(node))
    return;
  size_t lower = split(tree->points + first, count, &node->box);
  add_node(tree, first, lower);
  node->second_child = tree->n_nodes;
  add_node(tree, first + lower, count - lower);
}

static double squared_gap(const Box *box, const double low[3], const double high[3]) {
  double sum = 0;
  for (int axis = 0; axis < 3; axis++) {
    double gap = MAX(box->low[axis] - high[axis], low[axis] - box->high[axis]);
    /* Twice the gap where it is positive, without a branch. */
    double twice = gap + fabs(gap);
    sum += twice * twice;
  }
  return sum / 4;
}

/* The points of one leaf, looking for their nearest in another tree. */
typedef struct {
  const Node *leaf;
  double (*points)[3];
  double *nearest; /* squared distance so far, for each point */
  double reach;    /* the largest of those */
} Search;

static double nearest_of(double (*points)[3], size_t count, const double to[3], double nearest) {
  for (size_t i = 0; i < count; i++) {
    double x = points[i][0] - to[0], y = points[i][1] - to[1], z = points[i][2] - to[2];
    double squared = x * x + y * y + z * z;
    nearest = MIN(nearest, squared);
  }
  return nearest;
}

static void search_leaf(Search *search, const Tree *tree, const Node *node) {
  double *nearest = search->nearest, reach = 0;
  for (size_t i = 0; i < search->leaf->count; i++) {
    const double *point = search->points[i];
    if (squared_gap(&node->box, point, point) < nearest[i])
      nearest[i] = nearest_of(tree->points + node->first, node->count, point, nearest[i]);
    reach = MAX(reach, nearest[i]);
  }
  search->reach = reach;
}

static void search_node(Search *search, const Tree *tree, const Node *node) {
  if (is_leaf(node)) {
    search_leaf(search, tree, node);
    return;
  }
  const Box *box = &search->leaf->box;
  const Node *children[2] = {node + 1, &tree->nodes[node->second_child]};
  const double gaps[2] = {squared_gap(&children[0]->box, box->low, box->high),
                          squared_gap(&children[1]->box, box->low, box->high)};
  const int nearer = gaps[1] < gaps[0];
  if (gaps[nearer] < search->reach)
    search_node(search, tree, children[nearer]);
  if (gaps[!nearer] < search->reach)
    search_node(search, tree, children[!nearer]);
}

/* For each point of `from`, the distance to the nearest of `to`. */
static void find_distances(const Tree *from, const Tree *to, double *distances,
                           GCancellable *cancellable) {
#pragma omp taskloop grainsize(NODES_PER_TASK)
  for (size_t n = 0; n < from->n_nodes; n++) {
    const Node *leaf = &from->nodes[n];
    if (!is_leaf(leaf) || g_cancellable_is_cancelled(cancellable))
      continue;
    Search search = {leaf, from->points + leaf->first, distances + leaf->first, INFINITY};
    for (size_t i = 0; i < leaf->count; i++)
      search.nearest[i] = INFINITY;
    search_node(&search, to, to->nodes);
    for (size_t i = 0; i < leaf->count; i++)
      search.nearest[i] = sqrt(search.nearest[i]);
  }
}

static void summarise(double *distances, size_t count, OzDistances *result) {
  double sum = 0, largest = 0;
  size_t near = 0;
  for (size_t i = 0; i < count; i++) {
    sum += distances[i];
    largest = MAX(largest, distances[i]);
    near += distances[i] <= OZ_SURFACE_TOLERANCE_MM + TOLERANCE_SLACK;
  }
  result->hd_mm = largest;
  result->assd_mm = sum / (double)count;
  result->surface_dice = (double)near / (double)count;
  result->hd95_mm = oz_quantile(distances, count, 0.95);
}

gboolean oz_distance_measure(OzBoundary *a, OzBoundary *b, OzDistances *result,
                             GCancellable *cancellable) {
  /* Room for a leaf to each point. Little of it is ever touched. */
  const size_t count = a->count + b->count;
  g_autofree Node *nodes = g_try_new(Node, 2 * count);
  g_autofree double *distances = g_try_new0(double, count);
  if (nodes == NULL || distances == NULL)
    return FALSE;

  Tree tree_a = {a->points, nodes, 0}, tree_b = {b->points, nodes + 2 * a->count, 0};
  add_node(&tree_a, 0, a->count);
  add_node(&tree_b, 0, b->count);
  find_distances(&tree_a, &tree_b, distances, cancellable);
  find_distances(&tree_b, &tree_a, distances + a->count, cancellable);
  summarise(distances, count, result);
  return TRUE;
}
