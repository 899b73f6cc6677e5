/* Which nodes a back end can run. Every back end is built with this file. */
#pragma once

#include "engine/nn/oz-graph.h"

typedef gboolean (*OzSupportsFunc)(const OzNode *node);

/* An OZ_ERROR_UNSUPPORTED that names the first operation that is not supported. */
gboolean oz_graph_check_support(const OzGraph *graph, OzSupportsFunc supports, GError **error);

/* The operations of the architectures that work on slices. */
gboolean oz_node_is_for_slices(const OzNode *node);

/* Those of the architectures that work on patches: pools, instance norms that are plain or end in a
 * leaky ReLU, and convolutions that fit panels and have no dilation. A transposed one has neither
 * residual nor padding, and its stride is its kernel. */
gboolean oz_node_is_for_patches(const OzNode *node);
