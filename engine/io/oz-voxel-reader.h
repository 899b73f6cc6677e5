/* The voxels that a header points to, as numbers in the machine's byte order. */
#pragma once

#include "engine/io/oz-reader.h"
#include "engine/volume/oz-scalar.h"

#define OZ_OFFSET_FROM_END (-1)

typedef enum { OZ_ENCODING_BINARY, OZ_ENCODING_DECIMAL, OZ_ENCODING_HEX } OzEncoding;

typedef struct {
  GPtrArray *paths;  /* each file holds an equal share */
  gboolean detached; /* they are not the header's own file, so errors name them */

  /* In each file, in this order. */
  gint64 offset; /* bytes, or OZ_OFFSET_FROM_END where the voxels close a plain file */
  gint64 lines;  /* to pass over */
  OzCompression compression;
  gint64 skip; /* unpacked bytes to pass over */
  OzEncoding encoding;

  OzScalar type;
  gboolean swapped;      /* the byte order is not the machine's */
  gboolean long_doubles; /* stored so, and narrowed to `type`, which is OZ_FLOAT64 */
} OzDataLayout;

typedef struct _OzVoxelReader OzVoxelReader;

/* Fails at once when the files cannot hold `count` voxels. `layout` and `cancellable` must outlive
 * the reader. */
OzVoxelReader *oz_voxel_reader_open(const OzDataLayout *layout, size_t count,
                                    GCancellable *cancellable, GError **error);
void oz_voxel_reader_free(OzVoxelReader *self);

gboolean oz_voxel_reader_read(OzVoxelReader *self, void *voxels, size_t count, GError **error);

/* Reads the current file to its end, which checks its checksum. */
gboolean oz_voxel_reader_finish(OzVoxelReader *self, GError **error);

/* Whether a finished file held more than was read. */
gboolean oz_voxel_reader_had_surplus(const OzVoxelReader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzVoxelReader, oz_voxel_reader_free)
