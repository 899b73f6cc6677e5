/* Remembers surface distances from one comparison to the next, so that after an edit only the
 * structures that have changed are measured again. Those are known by their voxels, so nobody has
 * to say what has changed. Threads can share a cache. */
#pragma once

#include "engine/metrics/oz-compare.h"

typedef struct _OzDistanceCache OzDistanceCache;

OzDistanceCache *oz_distance_cache_new(void);
OzDistanceCache *oz_distance_cache_ref(OzDistanceCache *self);
void oz_distance_cache_unref(OzDistanceCache *self);

/* As oz_compare(), with the same result. `cache` can be NULL. */
OzComparison *oz_compare_with_cache(OzMask *mask, OzMask *truth, const OzCompareOptions *options,
                                    OzDistanceCache *cache, OzPairing **proposal,
                                    GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzDistanceCache, oz_distance_cache_unref)
