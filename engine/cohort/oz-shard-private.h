/* What running a shard and merging shards share. */
#pragma once

#include "engine/cohort/oz-shard.h"

/* What a finished shard leaves behind. */
typedef struct {
  OzShard shard;
  OzDigest settings, cohort;
  GPtrArray *ids;
  const char *folder;
} OzShardMark;

void oz_shard_mark_free(gpointer data);
gboolean oz_shard_mark_save(const OzShardMark *mark, const char *folder, GError **error);

/* Adds those of a folder of results to `marks`. They borrow `folder`. */
void oz_shard_marks_load(const char *folder, GPtrArray *marks);

gboolean oz_shard_mark_is_same_run(const OzShardMark *a, const OzShardMark *b);

/* For the next two, the caller holds the folder's lock where others may be at work there. */

/* Removes the tables, this shard's mark and the marks of other runs. */
void oz_shard_remove_outdated(const OzShardMark *own, const char *folder);

/* Loads the results of the finished shards of the same run as `like`, and writes their tables. */
gboolean oz_shard_gather_results(const OzShardMark *like, const OzWorklist *worklist,
                                 OzMergedResults *merged, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzShardMark, oz_shard_mark_free)
