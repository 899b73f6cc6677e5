/* From a configuration of nnU-Net's plans, and its checkpoints, to the network of a model file.
 * oz-nnunet.c alone knows the limits of a network and which tensors it takes, so whoever writes the
 * file finds the remaining faults with oz_model_check_file(). */
#pragma once

#include "engine/models/import/oz-checkpoint.h"
#include "engine/models/import/oz-model-writer.h"

/* Sets "architecture" and "config" in `out`. */
gboolean oz_network_import_describe(JsonObject *settings, int classes, int folds, JsonObject *out,
                                    GError **error);

/* Adds one fold's tensors, with `prefix` before their names. `settings` has been described. */
gboolean oz_network_import_weights(JsonObject *settings, OzCheckpoint *checkpoint,
                                   const char *prefix, OzModelWriter *writer,
                                   GCancellable *cancellable, GError **error);

/* The channels that the network's first layer takes, or 0. */
int oz_network_import_count_inputs(const OzCheckpoint *checkpoint);
