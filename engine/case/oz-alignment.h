/* How one scan, the moving one, is laid on another, the fixed one: a prior on the current scan, or
 * a fused image on the scan under it. It is a plain value. */
#pragma once

#include <json-glib/json-glib.h>

#include "engine/volume/oz-transform.h"
#include "engine/volume/oz-vec3.h"

typedef enum {
  OZ_ALIGNED_BY_POSITION, /* as the two files place them */
  OZ_ALIGNED_RIGID,
  OZ_ALIGNED_AFFINE,
} OzAlignmentMethod;

typedef struct {
  OzTransform transform; /* from the moving scan's patient space to the fixed one's */
  OzAlignmentMethod method;
  gboolean is_poor;   /* the registration does not trust its result */
  gboolean is_nudged; /* the user has moved it since */
} OzAlignment;

OzAlignment oz_alignment_by_position(void);

OzVec3 oz_alignment_to_fixed(const OzAlignment *self, OzVec3 moving);
OzVec3 oz_alignment_to_moving(const OzAlignment *self, OzVec3 fixed);

/* Both nudge the moving scan within the fixed one's patient space. A turn follows the right-hand
 * rule around `axis`, which is a unit vector. */
void oz_alignment_shift(OzAlignment *self, OzVec3 shift);
void oz_alignment_turn(OzAlignment *self, OzVec3 centre, OzVec3 axis, double degrees);

/* Such as "Registered, rigid", translated. */
const char *oz_alignment_describe(const OzAlignment *self);

/* As reviews and journals store it. Reading takes NULL, and refuses a transform that mirrors. */
JsonObject *oz_alignment_to_json(const OzAlignment *self);
gboolean oz_alignment_from_json(JsonObject *object, OzAlignment *self);
