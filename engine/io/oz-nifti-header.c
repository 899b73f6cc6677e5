/* Reading and writing NIfTI's header. */
#include "engine/io/oz-nifti-private.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-unpacker.h"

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
  memcpy((to)->descrip, (from)->descrip, sizeof(to)->descrip);                                     \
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

/* A saved file repeats both forms, and says in its description which of them the user chose. */
static const char *const choices[] = {
    [OZ_FORM_SFORM] = "Organza: use the sform",
    [OZ_FORM_QFORM] = "Organza: use the qform",
};

/* Without the four closing bytes, which say whether extensions follow. */
static size_t header_size(int version) {
  return version == 1 ? sizeof(nifti_1_header) : sizeof(nifti_2_header);
}

/* 1 or 2 when a file that starts with these four bytes claims to be NIfTI, else 0. */
static int find_version(const void *start) {
  guint32 claimed;
  memcpy(&claimed, start, sizeof claimed);
  for (int version = 1; version <= 2; version++)
    if (claimed == header_size(version) || GUINT32_SWAP_LE_BE(claimed) == header_size(version))
      return version;
  return 0;
}

gboolean oz_nifti_recognise(const char *start) {
  return find_version(start) != 0;
}

/* Reads a header of either version and byte order into NIfTI-2's wider fields. */
static gboolean read_fields(OzVolumeHeader *header, OzReader *reader, nifti_2_header *fields,
                            GError **error) {
  union {
    nifti_1_header one;
    nifti_2_header two;
  } stored;
  const size_t first = sizeof stored.one.sizeof_hdr;
  if (!oz_reader_read(reader, &stored, first, error))
    return FALSE;
  int version = header->source.version = find_version(&stored);
  if (version == 0)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: it lacks NIfTI's signature"));
  if (!oz_reader_read(reader, (char *)&stored + first, header_size(version) - first, error))
    return FALSE;
  header->layout.swapped = (size_t)stored.one.sizeof_hdr != header_size(version);
  if (version == 1) {
    if (header->layout.swapped)
      nifti_swap_as_nifti1(&stored.one);
    COPY_FIELDS(fields, &stored.one);
    memcpy(fields->magic, stored.one.magic, sizeof stored.one.magic);
    float offset = stored.one.vox_offset;
    fields->vox_offset = offset >= 0 && offset < 1e18 ? (gint64)offset : -1;
  } else {
    if (header->layout.swapped)
      nifti_swap_as_nifti2(&stored.two);
    *fields = stored.two;
  }
  return TRUE;
}

typedef enum { SINGLE_FILE, PAIR, ANALYZE_PAIR, UNMARKED } Container;

static Container container_of(const nifti_2_header *fields, int version) {
  if (memcmp(fields->magic, version == 1 ? "n+1" : "n+2", 4) == 0)
    return SINGLE_FILE;
  if (memcmp(fields->magic, version == 1 ? "ni1" : "ni2", 4) == 0)
    return PAIR;
  return version == 1 && fields->magic[0] == '\0' ? ANALYZE_PAIR : UNMARKED;
}

static gboolean take_type(OzDataLayout *layout, const nifti_2_header *fields, GError **error) {
  /* The standard defines FLOAT128 as C's long double, whatever that is on the machine. */
  layout->long_doubles = fields->datatype == DT_FLOAT128;
  for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++) {
    if (scalars[i].datatype == fields->datatype) {
      layout->type = scalars[i].type;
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

static gboolean take_size(OzVolumeHeader *header, const nifti_2_header *fields, GError **error) {
  if (fields->dim[0] < 1 || fields->dim[0] > 7)
    return oz_fail(error, OZ_ERROR_CORRUPT,
                   _("The header is corrupt: its number of dimensions is not from 1 to 7"));
  double length[7];
  for (int axis = 0; axis < 7; axis++)
    length[axis] = axis < fields->dim[0] ? (double)fields->dim[axis + 1] : 1;
  /* ITK calls any channels a vector, and puts them on the fifth axis. */
  header->has_channels =
      length[4] > 1 || (length[3] > 1 && fields->intent_code == NIFTI_INTENT_VECTOR);
  if (length[3] == 1) {
    length[3] = length[4];
    length[4] = 1;
  }
  if (length[4] != 1 || length[5] != 1 || length[6] != 1 ||
      (length[3] > 1 && is_vector_intent(fields->intent_code) &&
       fields->intent_code != NIFTI_INTENT_VECTOR))
    return oz_volume_header_refuse_vectors(error);
  return oz_volume_header_set_size(header, length, error);
}

/* The other half of a pair, with or without ".gz", preferring what `path` has. NULL when the name
 * does not end in `own`, or there is no such file. */
static char *find_partner(const char *path, const char *own, const char *other) {
  g_autofree char *lower = g_ascii_strdown(path, -1);
  const gboolean packed = g_str_has_suffix(lower, ".gz");
  lower[strlen(lower) - (packed ? strlen(".gz") : 0)] = '\0';
  if (!g_str_has_suffix(lower, own))
    return NULL;
  const int stem = (int)(strlen(lower) - strlen(own));
  for (int attempt = 0; attempt < 4; attempt++) {
    g_autofree char *suffix = g_strconcat(other, packed != attempt / 2 ? ".gz" : "", NULL);
    const gboolean upper = g_ascii_isupper(path[stem + 1]) != attempt % 2;
    g_autofree char *cased = upper ? g_ascii_strup(suffix, -1) : g_strdup(suffix);
    g_autofree char *partner = g_strdup_printf("%.*s%s", stem, path, cased);
    if (oz_unpacker_has_file(partner))
      return g_steal_pointer(&partner);
  }
  return NULL;
}

char *oz_nifti_find_header(const char *path) {
  return find_partner(path, ".img", ".hdr");
}

static gboolean take_layout(OzDataLayout *layout, const nifti_2_header *fields, gint64 header_end,
                            const char *path, GError **error) {
  if (fields->vox_offset < 0 || fields->vox_offset > header_end + OZ_NIFTI_MOST_EXTENSION_BYTES)
    return oz_fail(error, OZ_ERROR_CORRUPT,
                   _("The header is corrupt: the offset of its voxels is out of range"));
  char *data = layout->detached ? find_partner(path, ".hdr", ".img") : g_strdup(path);
  if (data == NULL)
    return oz_fail(
        error, OZ_ERROR_CORRUPT,
        _("This is the header of a .hdr and .img pair, but no .img file of the same name "
          "lies beside it"));
  g_ptr_array_add(layout->paths, data);
  /* The voxels of a plain .img file could start as gzip does. */
  gboolean is_plain = layout->detached && g_ascii_tolower(data[strlen(data) - 1]) != 'z';
  layout->compression = is_plain ? OZ_COMPRESSION_NONE : OZ_COMPRESSION_MAYBE_GZIP;
  /* The standard reads an offset inside the header as the header's end. */
  layout->skip = MAX(fields->vox_offset, layout->detached ? 0 : header_end);
  return TRUE;
}

/* They reach up to the voxels, or to the end of a pair's header. */
static gboolean read_extensions(OzVolumeHeader *header, OzReader *reader, gint64 header_end,
                                GError **error) {
  nifti1_extender extender = {0};
  if (oz_reader_read_up_to(reader, &extender, sizeof extender, error) < 0)
    return FALSE;
  if (extender.extension[0] == 0)
    return TRUE;
  guint64 most =
      header->layout.detached ? OZ_NIFTI_MOST_EXTENSION_BYTES : header->layout.skip - header_end;
  most = MIN(most, oz_reader_get_capacity(reader));
  g_autofree char *bytes = oz_try_alloc(most, 1, error);
  gssize count = bytes != NULL ? oz_reader_read_up_to(reader, bytes, most, error) : -1;
  if (count >= 0)
    header->extensions = g_bytes_new_take(g_steal_pointer(&bytes), count);
  return count >= 0;
}

static void take_meaning(OzVolumeHeader *header, const nifti_2_header *fields) {
  gboolean scaled = isfinite(fields->scl_slope) && fields->scl_slope != 0;
  header->slope = scaled ? fields->scl_slope : 1;
  header->intercept = scaled && isfinite(fields->scl_inter) ? fields->scl_inter : 0;
  header->is_labels = fields->intent_code == NIFTI_INTENT_LABEL;
  /* Many programs write a step of one second where they know none. */
  const int unit = XYZT_TO_TIME(fields->xyzt_units);
  if (fields->pixdim[4] != 1)
    header->frame_ms =
        fields->pixdim[4] * (unit == NIFTI_UNITS_SEC ? 1e3 : unit == NIFTI_UNITS_MSEC);
}

static OzSourceGeometry geometry_of(const nifti_2_header *fields, int version) {
  OzSourceGeometry source = {
      .version = version,
      .is_flat = fields->dim[0] == 2,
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
  for (OzForm form = OZ_FORM_SFORM; form <= OZ_FORM_QFORM; form++)
    if (strncmp(fields->descrip, choices[form], sizeof fields->descrip) == 0)
      source.form = form;
  source.is_chosen = source.form != OZ_FORM_EITHER;
  return source;
}

/* Analyze 7.5 keeps other things where NIfTI has these. SPM's scaling is in the same place. */
static void forget_nifti_fields(nifti_2_header *fields) {
  fields->qform_code = fields->sform_code = fields->intent_code = fields->xyzt_units = 0;
}

OzVolumeHeader *oz_nifti_read_header(const char *path, GError **error) {
  g_autoptr(OzReader) reader = oz_reader_open(path, 0, OZ_COMPRESSION_MAYBE_GZIP, NULL, error);
  g_autoptr(OzVolumeHeader) header = oz_volume_header_new();
  nifti_2_header fields = {0};
  if (reader == NULL || !read_fields(header, reader, &fields, error))
    return NULL;
  const int version = header->source.version;
  const gint64 header_end = (gint64)(header_size(version) + sizeof(nifti1_extender));
  const Container container = container_of(&fields, version);
  if (container == UNMARKED) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: it lacks NIfTI's signature"));
    return NULL;
  }
  if (container == ANALYZE_PAIR)
    forget_nifti_fields(&fields);
  header->layout.detached = container != SINGLE_FILE;
  header->source = geometry_of(&fields, version);
  take_meaning(header, &fields);
  return take_type(&header->layout, &fields, error) && take_size(header, &fields, error) &&
                 take_layout(&header->layout, &fields, header_end, path, error) &&
                 read_extensions(header, reader, header_end, error) &&
                 oz_nifti_geometry_place(header, error)
             ? g_steal_pointer(&header)
             : NULL;
}

static int datatype_of(OzScalar type) {
  size_t i = 0;
  while (scalars[i].type != type)
    i++;
  return scalars[i].datatype;
}

/* No text field is copied: in a scan they can name the patient. */
static nifti_2_header fields_of(const OzVolumeHeader *header) {
  const OzSourceGeometry *source = &header->source;
  const int *size = header->grid.size;
  const int dimensions = header->n_frames > 1 ? 4 : source->is_flat && size[2] == 1 ? 2 : 3;
  nifti_2_header fields = {
      .sizeof_hdr = sizeof fields,
      .magic = "n+2\0\r\n\032\n",
      .datatype = datatype_of(header->layout.type),
      .bitpix = 8 * oz_scalar_size(header->layout.type),
      .intent_code = header->is_labels ? NIFTI_INTENT_LABEL : NIFTI_INTENT_NONE,
      .dim = {dimensions, size[0], size[1], size[2], header->n_frames, 1, 1, 1},
      .scl_slope = header->slope,
      .scl_inter = header->intercept,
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
  if (source->is_chosen)
    g_strlcpy(fields.descrip, choices[source->form], sizeof fields.descrip);
  return fields;
}

gboolean oz_nifti_header_write(const OzVolumeHeader *header, GBytes *extension, OzWriter *writer,
                               GError **error) {
  nifti_2_header two = fields_of(header);
  int version = header->source.version;
  for (int axis = 1; axis <= 4; axis++)
    if (two.dim[axis] > G_MAXINT16)
      version = 2;
  gsize extension_bytes = 0;
  const void *extension_data =
      extension != NULL ? g_bytes_get_data(extension, &extension_bytes) : NULL;
  nifti1_extender extender = {{(char)(extension != NULL)}};
  two.vox_offset = (gint64)(header_size(version) + sizeof extender + extension_bytes);

  nifti_1_header one = {.sizeof_hdr = sizeof one, .magic = "n+1", .vox_offset = two.vox_offset};
  COPY_FIELDS(&one, &two);
  const void *stored = version == 1 ? (const void *)&one : &two;
  return oz_writer_write(writer, stored, header_size(version), error) &&
         oz_writer_write(writer, &extender, sizeof extender, error) &&
         oz_writer_write(writer, extension_data, extension_bytes, error);
}
