#include "io/oz-nifti-private.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"

#define LONGEST_AXIS 100000
#define MOST_VOXELS 8e9 /* in all frames together */

/* The fields that we use and that both versions have under one name, in types of their own. */
#define COPY_FIELDS(to, from)                                                                      \
  for (int i = 0; i < 8; i++) {                                                                    \
    (to)->dim[i] = (from)->dim[i];                                                                 \
    (to)->pixdim[i] = (from)->pixdim[i];                                                           \
  }                                                                                                \
  for (int i = 0; i < 4; i++) {                                                                    \
    (to)->srow_x[i] = (from)->srow_x[i];                                                           \
    (to)->srow_y[i] = (from)->srow_y[i];                                                           \
    (to)->srow_z[i] = (from)->srow_z[i];                                                           \
  }                                                                                                \
  (to)->datatype = (from)->datatype;                                                               \
  (to)->bitpix = (from)->bitpix;                                                                   \
  (to)->intent_code = (from)->intent_code;                                                         \
  (to)->scl_slope = (from)->scl_slope;                                                             \
  (to)->scl_inter = (from)->scl_inter;                                                             \
  (to)->xyzt_units = (guint8)(from)->xyzt_units;                                                   \
  (to)->qform_code = (from)->qform_code;                                                           \
  (to)->sform_code = (from)->sform_code;                                                           \
  (to)->quatern_b = (from)->quatern_b;                                                             \
  (to)->quatern_c = (from)->quatern_c;                                                             \
  (to)->quatern_d = (from)->quatern_d;                                                             \
  (to)->qoffset_x = (from)->qoffset_x;                                                             \
  (to)->qoffset_y = (from)->qoffset_y;                                                             \
  (to)->qoffset_z = (from)->qoffset_z

static const struct {
  int datatype;
  OzScalar type;
} scalars[] = {
    {DT_UINT8, OZ_UINT8},     {DT_INT8, OZ_INT8},        {DT_UINT16, OZ_UINT16},
    {DT_INT16, OZ_INT16},     {DT_UINT32, OZ_UINT32},    {DT_INT32, OZ_INT32},
    {DT_UINT64, OZ_UINT64},   {DT_INT64, OZ_INT64},      {DT_FLOAT32, OZ_FLOAT32},
    {DT_FLOAT64, OZ_FLOAT64}, {DT_FLOAT128, OZ_FLOAT64},
};

/* Without the four closing bytes, which say whether extensions follow. */
static size_t header_size(int version) {
  return version == 1 ? sizeof(nifti_1_header) : sizeof(nifti_2_header);
}

int oz_nifti_version(const void *start) {
  guint32 claimed;
  memcpy(&claimed, start, sizeof claimed);
  for (int version = 1; version <= 2; version++)
    if (claimed == header_size(version) || GUINT32_SWAP_LE_BE(claimed) == header_size(version))
      return version;
  return 0;
}

/* Reads a header of either version and byte order into NIfTI-2's wider fields. */
static gboolean read_fields(OzNiftiHeader *header, OzReader *reader, nifti_2_header *fields,
                            GError **error) {
  union {
    nifti_1_header one;
    nifti_2_header two;
  } stored;
  const size_t first = sizeof stored.one.sizeof_hdr;
  if (!oz_reader_read(reader, &stored, first, error))
    return FALSE;
  int version = header->source.version = oz_nifti_version(&stored);
  if (!oz_reader_read(reader, (char *)&stored + first, header_size(version) - first, error))
    return FALSE;
  header->swapped = (size_t)stored.one.sizeof_hdr != header_size(version);
  if (version == 1) {
    if (header->swapped)
      nifti_swap_as_nifti1(&stored.one);
    COPY_FIELDS(fields, &stored.one);
    memcpy(fields->magic, stored.one.magic, sizeof stored.one.magic);
    float offset = stored.one.vox_offset;
    fields->vox_offset = offset >= 0 && offset < 1e18 ? (gint64)offset : -1;
  } else {
    if (header->swapped)
      nifti_swap_as_nifti2(&stored.two);
    *fields = stored.two;
  }
  return TRUE;
}

static gboolean check_magic(const nifti_2_header *fields, int version, GError **error) {
  if (memcmp(fields->magic, version == 1 ? "n+1" : "n+2", 4) == 0)
    return TRUE;
  if (fields->magic[0] == '\0' || memcmp(fields->magic, "ni", 2) == 0)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("This is the header of a .hdr and .img pair; convert the pair to one NIfTI "
                     "file (.nii or .nii.gz)"));
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: it lacks NIfTI's signature"));
}

static gboolean take_type(OzNiftiHeader *header, const nifti_2_header *fields, GError **error) {
  header->datatype = fields->datatype;
  for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++) {
    if (scalars[i].datatype == fields->datatype) {
      header->type = scalars[i].type;
      return TRUE;
    }
  }
  if (fields->datatype == DT_RGB24 || fields->datatype == DT_RGBA32)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("This is a colour (RGB) picture, not a volume with one number in each voxel"));
  if (fields->datatype == DT_COMPLEX64 || fields->datatype == DT_COMPLEX128 ||
      fields->datatype == DT_COMPLEX256)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("Its voxels are complex numbers; save their magnitude and open that"));
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: voxel type %d is unknown"),
                 fields->datatype);
}

static gboolean is_vector_intent(int intent) {
  return (intent >= NIFTI_INTENT_GENMATRIX && intent <= NIFTI_INTENT_QUATERNION) ||
         intent == NIFTI_INTENT_RGB_VECTOR || intent == NIFTI_INTENT_RGBA_VECTOR ||
         intent == NIFTI_INTENT_FSL_FNIRT_DISPLACEMENT_FIELD;
}

static gboolean take_size(OzNiftiHeader *header, const nifti_2_header *fields, GError **error) {
  if (fields->dim[0] < 1 || fields->dim[0] > 7)
    return oz_fail(error, OZ_ERROR_CORRUPT,
                   _("The header is corrupt: its number of dimensions is not from 1 to 7"));
  double length[7], voxels = 1;
  gboolean too_long = FALSE;
  for (int axis = 0; axis < 7; axis++) {
    length[axis] = axis < fields->dim[0] ? (double)fields->dim[axis + 1] : 1;
    if (length[axis] < 1)
      return oz_fail(error, OZ_ERROR_CORRUPT,
                     _("The header is corrupt: dimension %d has a length of %.0f"), axis + 1,
                     length[axis]);
    too_long |= length[axis] > LONGEST_AXIS;
    voxels *= length[axis];
  }
  if (length[4] * length[5] * length[6] > 1 ||
      (length[3] > 1 && is_vector_intent(fields->intent_code)))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("This is a vector image, not a volume with one number in each voxel"));
  if (too_long || voxels > MOST_VOXELS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The header claims %.0f × %.0f × %.0f × %.0f voxels, which is too large: the "
                     "limits are %d along an axis and %.0f billion in all"),
                   length[0], length[1], length[2], length[3], LONGEST_AXIS, MOST_VOXELS / 1e9);
  for (int axis = 0; axis < 3; axis++)
    header->size[axis] = (int)length[axis];
  header->n_frames = (int)length[3];
  return TRUE;
}

static gboolean take_layout(OzNiftiHeader *header, const nifti_2_header *fields, guint64 capacity,
                            GError **error) {
  gint64 start = (gint64)(header_size(header->source.version) + sizeof(nifti1_extender));
  if (fields->vox_offset < 0 || fields->vox_offset > start + OZ_NIFTI_MOST_EXTENSION_BYTES)
    return oz_fail(error, OZ_ERROR_CORRUPT,
                   _("The header is corrupt: the offset of its voxels is out of range"));
  /* The standard reads an offset inside the header as the header's end. */
  header->extension_bytes = MAX(fields->vox_offset - start, 0);

  int voxel_bytes;
  nifti_datatype_sizes(header->datatype, &voxel_bytes, NULL);
  guint64 needed = (guint64)voxel_bytes * header->n_frames;
  for (int axis = 0; axis < 3; axis++)
    needed *= header->size[axis];
  if (start + header->extension_bytes + needed <= capacity)
    return TRUE;
  g_autofree char *amount = g_format_size(needed);
  return oz_fail(error, OZ_ERROR_CORRUPT,
                 _("The file is truncated, or its header is wrong: it is too short for %s of "
                   "voxels"),
                 amount);
}

static void take_scaling(OzNiftiHeader *header, const nifti_2_header *fields) {
  gboolean scaled = isfinite(fields->scl_slope) && fields->scl_slope != 0;
  header->slope = scaled ? fields->scl_slope : 1;
  header->intercept = scaled && isfinite(fields->scl_inter) ? fields->scl_inter : 0;
}

static OzSourceGeometry geometry_of(const nifti_2_header *fields, int version) {
  OzSourceGeometry source = {
      .version = version,
      .qform_code = fields->qform_code,
      .sform_code = fields->sform_code,
      .units = fields->xyzt_units,
      .quaternion = {fields->quatern_b, fields->quatern_c, fields->quatern_d},
      .offset = {fields->qoffset_x, fields->qoffset_y, fields->qoffset_z},
  };
  memcpy(source.pixdim, fields->pixdim, sizeof source.pixdim);
  memcpy(source.sform[0], fields->srow_x, sizeof source.sform[0]);
  memcpy(source.sform[1], fields->srow_y, sizeof source.sform[1]);
  memcpy(source.sform[2], fields->srow_z, sizeof source.sform[2]);
  return source;
}

gboolean oz_nifti_header_read(OzNiftiHeader *header, OzReader *reader, GError **error) {
  nifti_2_header fields = {0};
  nifti1_extender extender;
  if (!read_fields(header, reader, &fields, error) ||
      !check_magic(&fields, header->source.version, error) || !take_type(header, &fields, error) ||
      !take_size(header, &fields, error) ||
      !take_layout(header, &fields, oz_reader_get_capacity(reader), error) ||
      !oz_reader_read(reader, &extender, sizeof extender, error))
    return FALSE;
  take_scaling(header, &fields);
  header->intent = fields.intent_code;
  header->has_extensions = extender.extension[0] != 0;
  header->source = geometry_of(&fields, header->source.version);
  return TRUE;
}

/* Every text field stays empty: in a scan they can name the patient. */
static nifti_2_header fields_of(const OzNiftiHeader *header) {
  const OzSourceGeometry *source = &header->source;
  nifti_2_header fields = {
      .sizeof_hdr = sizeof fields,
      .magic = "n+2\0\r\n\032\n",
      .datatype = header->datatype,
      .bitpix = 8 * oz_scalar_size(header->type),
      .intent_code = header->intent,
      .dim = {header->n_frames > 1 ? 4 : 3, header->size[0], header->size[1], header->size[2],
              header->n_frames, 1, 1, 1},
      .scl_slope = 1,
      .xyzt_units = source->units,
      .qform_code = source->qform_code,
      .sform_code = source->sform_code,
      .quatern_b = source->quaternion[0],
      .quatern_c = source->quaternion[1],
      .quatern_d = source->quaternion[2],
      .qoffset_x = source->offset[0],
      .qoffset_y = source->offset[1],
      .qoffset_z = source->offset[2],
  };
  memcpy(fields.pixdim, source->pixdim, sizeof source->pixdim);
  memcpy(fields.srow_x, source->sform[0], sizeof source->sform[0]);
  memcpy(fields.srow_y, source->sform[1], sizeof source->sform[1]);
  memcpy(fields.srow_z, source->sform[2], sizeof source->sform[2]);
  return fields;
}

gboolean oz_nifti_header_write(const OzNiftiHeader *header, OzWriter *writer, GError **error) {
  nifti_2_header two = fields_of(header);
  int version = header->source.version;
  for (int axis = 1; axis <= 4; axis++)
    if (two.dim[axis] > G_MAXINT16)
      version = 2;
  nifti1_extender extender = {{(char)header->has_extensions}};
  two.vox_offset = (gint64)(header_size(version) + sizeof extender + header->extension_bytes);

  nifti_1_header one = {.sizeof_hdr = sizeof one, .magic = "n+1", .vox_offset = two.vox_offset};
  COPY_FIELDS(&one, &two);
  const void *stored = version == 1 ? (const void *)&one : &two;
  return oz_writer_write(writer, stored, header_size(version), error) &&
         oz_writer_write(writer, &extender, sizeof extender, error);
}
