#include "engine/metrics/oz-distance-cache.h"

#include "engine/labels/oz-row-runs.h"
#include "engine/metrics/oz-compare-private.h"

/* It is emptied beyond so many, which is far more than a case has structures in all its frames. */
#define MOST_ENTRIES 50000

typedef struct {
  OzDistanceKey key;
  OzDistances distances;
} Entry;

struct _OzDistanceCache {
  GMutex lock;
  GHashTable *entries; /* a set of Entry, by their keys */
};

static guint hash_key(gconstpointer key) {
  return (guint)((const OzDistanceKey *)key)->sums[OZ_ROLE_MASK];
}

static gboolean equal_keys(gconstpointer a, gconstpointer b) {
  return memcmp(a, b, sizeof(OzDistanceKey)) == 0;
}

OzDistanceCache *oz_distance_cache_new(void) {
  OzDistanceCache *self = g_atomic_rc_box_new0(OzDistanceCache);
  g_mutex_init(&self->lock);
  self->entries = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
  return self;
}

OzDistanceCache *oz_distance_cache_ref(OzDistanceCache *self) {
  return g_atomic_rc_box_acquire(self);
}

static void cache_clear(gpointer data) {
  OzDistanceCache *self = data;
  g_mutex_clear(&self->lock);
  g_hash_table_unref(self->entries);
}

void oz_distance_cache_unref(OzDistanceCache *self) {
  g_atomic_rc_box_release_full(self, cache_clear);
}

/* Keys */

/* Each bit of the result depends on each bit of both. */
static guint64 mix(guint64 so_far, guint64 number) {
  guint64 bits = so_far + number + 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static guint64 mix_grid(const OzGrid *grid) {
  guint64 words[sizeof grid->affine / sizeof(guint64)], seed = 0;
  memcpy(words, grid->affine, sizeof words);
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
    seed = mix(seed, words[i]);
  for (int axis = 0; axis < 3; axis++)
    seed = mix(seed, grid->size[axis]);
  return seed;
}

typedef struct {
  guint64 seed;
  const guint16 *slot_of;
  guint64 *sums; /* by slot */
} Summing;

static void add_run_cb(guint16 label, OzRowRun run, gpointer data) {
  const Summing *summing = data;
  const guint64 row = mix(summing->seed, (guint64)run.z << 32 | (guint64)run.y);
  summing->sums[summing->slot_of[label]] += mix(row, (guint64)run.x << 32 | (guint64)run.length);
}

OzDistanceKey *oz_distance_keys_new(const OzLabelMaps *maps, const OzGrouping *grouping) {
  const guint n_slots = grouping->slots->len;
  const OzBox box = oz_box_of_grid(maps->grid);
  OzDistanceKey *keys = g_new(OzDistanceKey, n_slots);
#pragma omp parallel for
  for (int role = 0; role < OZ_N_ROLES; role++) {
    g_autofree guint64 *sums = g_new0(guint64, n_slots);
    Summing summing = {mix_grid(maps->grid), grouping->slot_of[role], sums};
    oz_row_runs_scan(maps->labels[role], maps->grid, &box, add_run_cb, &summing);
    for (guint slot = 0; slot < n_slots; slot++)
      keys[slot].sums[role] = sums[slot];
  }
  return keys;
}

/* Entries */

gboolean oz_distance_cache_find(OzDistanceCache *self, OzDistanceKey key, OzDistances *distances) {
  g_mutex_lock(&self->lock);
  const Entry *entry = g_hash_table_lookup(self->entries, &key);
  if (entry != NULL)
    *distances = entry->distances;
  g_mutex_unlock(&self->lock);
  return entry != NULL;
}

void oz_distance_cache_add(OzDistanceCache *self, OzDistanceKey key, OzDistances distances) {
  g_mutex_lock(&self->lock);
  if (g_hash_table_size(self->entries) >= MOST_ENTRIES)
    g_hash_table_remove_all(self->entries);
  g_hash_table_add(self->entries, g_memdup2(&(Entry){key, distances}, sizeof(Entry)));
  g_mutex_unlock(&self->lock);
}
