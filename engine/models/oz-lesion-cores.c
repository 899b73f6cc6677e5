#include "engine/models/oz-lesion-cores.h"

/* A core's score passes the lesion's by this share of what exceeds the threshold. More would take
 * voxels from other classes too, and less would be lost in half precision. */
#define SLOPE 0.1f

/* `rows` has `length` values for each class, in each of `blocks` pixels. */
static float *add_rows(float *rows, size_t blocks, size_t classes, size_t length,
                       OzLesionCores cores) {
  float *more = g_new(float, blocks *(classes + 1) * length);
  for (size_t block = 0; block < blocks; block++) {
    float *to = memcpy(more + block * (classes + 1) * length, rows + block * classes * length,
                       classes * length * sizeof *rows);
    for (size_t i = 0; i < length; i++) {
      float *lesion = &to[cores.lesion * length + i];
      const float excess = *lesion - to[cores.organ * length + i] - (float)cores.core;
      *lesion -= (float)cores.edge;
      to[classes * length + i] = *lesion + SLOPE * excess;
    }
  }
  g_free(rows);
  return more;
}

void oz_lesion_cores_add_class(OzGraph *graph, OzLesionCores cores) {
  OzNode *last = &graph->nodes[graph->n_nodes - 1];
  OzNode *classifier = last->op == OZ_OP_DEPTH_TO_SPACE ? &graph->nodes[last->a] : last;
  const size_t classes = last->shape.channels, blocks = classifier->shape.channels / classes;
  const size_t inputs = classifier->n_weights / classifier->n_biases;
  classifier->weight = add_rows(classifier->weight, blocks, classes, inputs,
                                (OzLesionCores){.lesion = cores.lesion, .organ = cores.organ});
  classifier->bias = add_rows(classifier->bias, blocks, classes, 1, cores);
  classifier->n_biases += blocks;
  classifier->n_weights += blocks * inputs;
  classifier->shape.channels = (int)classifier->n_biases;
  last->shape.channels = (int)classes + 1;
}
