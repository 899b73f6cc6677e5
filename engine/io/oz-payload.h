/* The voxels that a header points to, as numbers in the machine's byte order. */
#pragma once

#include "io/oz-reader.h"
#include "volume/oz-scalar.h"

#define OZ_OFFSET_FROM_END (-1)

typedef enum { OZ_NOTATION_BINARY, OZ_NOTATION_DECIMAL, OZ_NOTATION_HEX } OzNotation;

typedef struct {
  GPtrArray *paths;  /* each file holds an equal share */
  gboolean detached; /* they are not the header's own file, so errors name them */

  /* In each file, in this order. */
  gint64 offset; /* bytes, or OZ_OFFSET_FROM_END where the voxels close a plain file */
  gint64 lines;  /* to pass over */
  OzPacking packing;
  gint64 skip; /* unpacked bytes to pass over */
  OzNotation notation;

  OzScalar type;
  gboolean swapped;      /* the byte order is not the machine's */
  gboolean long_doubles; /* stored so, and narrowed to `type`, which is OZ_FLOAT64 */
} OzLayout;

typedef struct _OzPayload OzPayload;

/* Fails at once when the files cannot hold `count` voxels. `layout` and `cancellable` must outlive
 * the payload. */
OzPayload *oz_payload_open(const OzLayout *layout, size_t count, GCancellable *cancellable,
                           GError **error);
void oz_payload_free(OzPayload *payload);

gboolean oz_payload_read(OzPayload *payload, void *voxels, size_t count, GError **error);

/* Reads the current file to its end, which checks its checksum. */
gboolean oz_payload_finish(OzPayload *payload, GError **error);

/* Whether a finished file held more than was read. */
gboolean oz_payload_had_surplus(const OzPayload *payload);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPayload, oz_payload_free)
