/* What qualifies a mask's figures. The mask stores it: see docs/development/stored-formats.md. */
#pragma once

#include <json-glib/json-glib.h>

#include "engine/volume/oz-image.h"

/* How the mask was made. */
typedef enum {
  OZ_CAVEAT_BOX = 1 << 0,
  OZ_CAVEAT_FIELD_OF_VIEW = 1 << 1,
  OZ_CAVEAT_MISSING_SLICES = 1 << 2,
  OZ_CAVEAT_RESAMPLED_SLICES = 1 << 3,
  OZ_CAVEAT_FORCED = 1 << 4,
  OZ_CAVEAT_ASSUMED_ORIENTATION = 1 << 5,
  OZ_CAVEAT_DOUBTFUL_ORIENTATION = 1 << 6,
  OZ_CAVEAT_DROPPED_COMPONENTS = 1 << 7,
  OZ_CAVEAT_UNENHANCED = 1 << 8,
  OZ_CAVEAT_THICK_SLICES = 1 << 9,
} OzCaveat;

/* Those that say that the scan cannot show lesions. */
#define OZ_CAVEATS_OF_LESIONS (OZ_CAVEAT_UNENHANCED | OZ_CAVEAT_THICK_SLICES)

typedef enum {
  OZ_LIMIT_SCAN, /* nothing was seen outside it */
  OZ_LIMIT_BOX,  /* a model labelled nothing outside it */
  OZ_LIMIT_GAP,  /* nothing was seen in these slices */
  OZ_N_LIMIT_KINDS,
} OzLimitKind;

/* Voxels whose outer faces can cut a structure. They lie in patient space, and so hold for the mask
 * on any grid. */
typedef struct {
  OzLimitKind kind;
  OzGrid grid;
} OzLimit;

/* All zero is none. */
typedef struct {
  OzCaveat kinds;
  GArray *limits; /* OzLimit, or NULL */
} OzCaveats;

void oz_caveats_clear(OzCaveats *self);

/* None of these adds what is there already. The second adds the image's edges and gaps. */
void oz_caveats_add_limit(OzCaveats *self, OzLimitKind kind, const OzGrid *grid);
void oz_caveats_add_scan(OzCaveats *self, const OzImage *image);
void oz_caveats_add_all(OzCaveats *self, const OzCaveats *other);

static inline guint oz_caveats_count_limits(const OzCaveats *self) {
  return self->limits != NULL ? self->limits->len : 0;
}

static inline OzLimit *oz_caveats_get_limit(const OzCaveats *self, guint index) {
  return &g_array_index(self->limits, OzLimit, index);
}

/* For a mask that is given another geometry, voxel for voxel. Limits follow if its scan was `from`;
 * else it is the mask's header that had moved away from them. */
void oz_caveats_move(OzCaveats *self, const OzGrid *from, const OzGrid *to);

/* Those of any mask that is made from this image. */
OzCaveat oz_caveats_of_image(const OzImage *image);

/* Of one: a translated sentence that names nobody. */
const char *oz_caveat_describe(OzCaveat caveat);

/* As JSON spells them. The strings are static. */
GPtrArray *oz_caveats_list_keys(OzCaveat kinds);
/* The same with spaces between them, for CSV; and back. */
char *oz_caveats_join_keys(OzCaveat kinds);
OzCaveat oz_caveats_parse_keys(const char *text);

/* The members "caveats" and "limits" of a description of a mask. Reading passes over what it does
 * not understand. */
void oz_caveats_write(const OzCaveats *self, JsonObject *object);
OzCaveats oz_caveats_read(JsonObject *object);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCaveats, oz_caveats_clear)
