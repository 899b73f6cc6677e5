/* What evaluate and merge print. */
#pragma once

#include "app/cli/oz-cli.h"
#include "engine/cohort/oz-shard.h"

/* The summary, or for a part of the shards only how many there are. */
void oz_cli_print_merged_results(const OzMergedResults *merged, gboolean as_json);

/* Names those of these OzResult that failed, and gives the exit status. */
OzExit oz_cli_tell_failures(const GPtrArray *results);
