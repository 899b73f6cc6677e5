/* All numbers are big-endian, and positions are RAS. Notes on the scan follow the voxels. */
#include "engine/io/oz-mgh.h"

#include <glib/gi18n-lib.h>

/* Where the header has its fields, in bytes. */
enum { SIZES = 4, TYPE = 20, IS_PLACED = 28, SPACING = 30, AXES = 42, CENTRE = 78, VOXELS = 284 };

static guint32 integer_at(const char *bytes, int offset) {
  guint32 stored;
  memcpy(&stored, bytes + offset, sizeof stored);
  return GUINT32_FROM_BE(stored);
}

static double float_at(const char *bytes, int offset) {
  const guint32 bits = integer_at(bytes, offset);
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static gboolean find_type(const char *bytes, OzScalar *type) {
  static const struct {
    guint32 code;
    OzScalar type;
  } types[] = {{0, OZ_UINT8}, {1, OZ_INT32}, {3, OZ_FLOAT32}, {4, OZ_INT16}, {10, OZ_UINT16}};
  for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
    if (types[i].code == integer_at(bytes, TYPE)) {
      *type = types[i].type;
      return TRUE;
    }
  }
  return FALSE;
}

/* It has no signature but its version. */
gboolean oz_mgh_recognise(const char *start) {
  for (int axis = 0; axis < 4; axis++)
    if (integer_at(start, SIZES + 4 * axis) - 1 >= OZ_LONGEST_AXIS)
      return FALSE;
  OzScalar type;
  return integer_at(start, 0) == 1 && find_type(start, &type);
}

static void place(OzGrid *grid, const char *bytes) {
  for (int row = 0; row < 3; row++) {
    double *affine = grid->affine[row];
    affine[3] = float_at(bytes, CENTRE + 4 * row);
    for (int axis = 0; axis < 3; axis++) {
      affine[axis] =
          float_at(bytes, AXES + 12 * axis + 4 * row) * float_at(bytes, SPACING + 4 * axis);
      affine[3] -= affine[axis] * grid->size[axis] / 2;
    }
  }
}

OzVolumeHeader *oz_mgh_read_header(const char *path, GError **error) {
  g_autoptr(OzReader) reader = oz_reader_open(path, 0, OZ_COMPRESSION_MAYBE_GZIP, NULL, error);
  g_autoptr(OzVolumeHeader) header = oz_volume_header_new();
  char bytes[VOXELS];
  if (reader == NULL || !oz_reader_read(reader, bytes, sizeof bytes, error))
    return NULL;
  double lengths[4];
  for (int axis = 0; axis < 4; axis++)
    lengths[axis] = integer_at(bytes, SIZES + 4 * axis);
  if (!oz_volume_header_set_size(header, lengths, error))
    return NULL;
  find_type(bytes, &header->layout.type);
  g_ptr_array_add(header->layout.paths, g_strdup(path));
  header->layout.compression = OZ_COMPRESSION_MAYBE_GZIP;
  header->layout.skip = VOXELS;
  header->layout.swapped = G_BYTE_ORDER != G_BIG_ENDIAN;
  header->has_trailer = TRUE;
  header->oriented = bytes[IS_PLACED] != 0 || bytes[IS_PLACED + 1] != 0;
  if (header->oriented)
    place(&header->grid, bytes);
  else
    oz_volume_header_warn(header,
                          _("The header gives no voxel spacing along an axis. It was taken as 1, "
                            "so volumes and distances may be wrong."));
  return oz_volume_header_check_grid(header, error) ? g_steal_pointer(&header) : NULL;
}
