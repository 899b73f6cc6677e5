/* From nnU-Net's plans.json and dataset.json to the preprocessing and the structures of a model
 * file. `settings` is one of the plans' configurations. */
#pragma once

#include <json-glib/json-glib.h>

/* With all that it inherits. */
JsonObject *oz_plans_import_settings(JsonObject *plans, const char *configuration, GError **error);

/* Whether its reader handed over the training scans as they were stored. Others turn them to RAS.
 */
gboolean oz_plans_import_needs_orientation(JsonObject *plans);

/* `letters` say towards where a training file's three axes ran, as in "LPS". */
JsonObject *oz_plans_import_preprocessing(JsonObject *plans, JsonObject *settings,
                                          JsonObject *dataset, const char *letters,
                                          guint mirror_axes, GError **error);

/* For a network whose inputs are prepared elsewhere: nothing is scaled, resampled or mirrored. */
JsonObject *oz_plans_import_patch_only(JsonObject *settings, int n_channels, GError **error);

/* Also sets the number of the network's classes, and adds any regions to `preprocessing`. */
JsonArray *oz_plans_import_structures(JsonObject *dataset, JsonObject *preprocessing, int *classes,
                                      GError **error);

/* The names of the input channels, between commas. */
char *oz_plans_import_list_channels(JsonObject *dataset);

/* `count` numbers along a network's axes, with `depth` before them if it has only two. */
JsonArray *oz_plans_import_three(const int *values, int count, int depth);
