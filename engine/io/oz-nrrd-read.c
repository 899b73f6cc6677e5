/* Teem reads the fields that describe the array. It sees only those, and only short ones: it
 * formats its errors into a fixed buffer, and would open whatever data file a header names. The
 * voxels come through our own reader, which can be cancelled and needs no second copy. */
#include "engine/io/oz-nrrd.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <teem/nrrd.h>

#include "engine/io/oz-data-files.h"
#include "engine/io/oz-header-text.h"
#include "engine/os/oz-thread.h"

#define LONGEST_FIELD 440

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nrrd, nrrdNuke)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NrrdIoState, nrrdIoStateNix)

static const int array_fields[] = {
    nrrdField_type,         nrrdField_dimension,       nrrdField_sizes,
    nrrdField_kinds,        nrrdField_spacings,        nrrdField_units,
    nrrdField_space,        nrrdField_space_dimension, nrrdField_space_directions,
    nrrdField_space_origin, nrrdField_space_units,     nrrdField_endian,
    nrrdField_encoding,     nrrdField_line_skip,       nrrdField_byte_skip,
};

static const OzScalar scalars[] = {
    [nrrdTypeChar] = OZ_INT8,      [nrrdTypeUChar] = OZ_UINT8,   [nrrdTypeShort] = OZ_INT16,
    [nrrdTypeUShort] = OZ_UINT16,  [nrrdTypeInt] = OZ_INT32,     [nrrdTypeUInt] = OZ_UINT32,
    [nrrdTypeLLong] = OZ_INT64,    [nrrdTypeULLong] = OZ_UINT64, [nrrdTypeFloat] = OZ_FLOAT32,
    [nrrdTypeDouble] = OZ_FLOAT64,
};

/* The header's text */

static char *unescape(const char *value) {
  GString *plain = g_string_new(NULL);
  for (; *value != '\0'; value++) {
    gboolean escaped = value[0] == '\\' && (value[1] == 'n' || value[1] == '\\');
    value += escaped;
    g_string_append_c(plain, escaped && *value == 'n' ? '\n' : *value);
  }
  return g_string_free(plain, FALSE);
}

static gboolean is_array_field(int field) {
  for (size_t i = 0; i < G_N_ELEMENTS(array_fields); i++)
    if (array_fields[i] == field)
      return TRUE;
  return FALSE;
}

static gboolean add_field(GString *fields, const char *name, const char *value, GError **error) {
  if (strlen(value) > LONGEST_FIELD)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: its field “%s” is too long"),
                   name);
  g_string_append_printf(fields, "%s: %s\n", name, value);
  return TRUE;
}

/* Sorts the lines into `fields` for Teem, the header's pairs and its data files. */
static gboolean split_header(OzVolumeHeader *header, const char *path, GString *fields,
                             GError **error) {
  g_auto(OzHeaderText) text = {0};
  if (!oz_header_text_read(&text, path, error))
    return FALSE;
  for (;;) {
    g_autofree char *line = oz_header_text_next_line(&text);
    if (line == NULL && !header->layout.detached)
      return oz_fail(error, OZ_ERROR_CORRUPT,
                     _("The file is truncated, or its header is too long: no voxels follow it"));
    if (line == NULL || *line == '\0')
      break;
    char *pair = strstr(line, ":="), *colon = strstr(line, ": ");
    if (*line != '#' && pair != NULL && (colon == NULL || pair < colon))
      g_hash_table_insert(header->pairs, g_strndup(line, pair - line), unescape(pair + 2));
    if (colon == NULL || colon - line > LONGEST_FIELD)
      continue;
    *colon = '\0';
    const char *value = g_strstrip(colon + 1);
    int field = airEnumVal(nrrdField, line);
    if (field == nrrdField_data_file && !header->layout.detached &&
        !oz_data_files_add(&header->layout, path, value, oz_header_text_get_rest(&text), error))
      return FALSE;
    if (is_array_field(field) && !add_field(fields, line, value, error))
      return FALSE;
  }
  if (!header->layout.detached) {
    header->layout.offset = (gint64)text.position;
    g_ptr_array_add(header->layout.paths, g_strdup(path));
  }
  return TRUE;
}

/* Teem lists its callers' complaints first, each as "[nrrd] function: text". */
static gboolean fail_as_teem(GError **error) {
  g_autofree char *messages = biffGetDone(NRRD);
  const char *last = strrchr(g_strchomp(messages), '\n');
  const char *text = strstr(last != NULL ? last : messages, ": ");
  g_autofree char *cause = g_utf8_make_valid(text != NULL ? text + 2 : messages, -1);
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: %s"), cause);
}

/* Teem keeps its errors in a global, and reads numbers by the locale. These are the steps of
 * nrrdStringRead(), which leaks when it fails. */
static gboolean parse_fields(const char *fields, Nrrd *nrrd, NrrdIoState *state, GError **error) {
  static GMutex lock;
  g_mutex_lock(&lock);
  oz_thread_enter_c_locale();
  nrrdStateVerboseIO = 0;
  state->skipData = AIR_TRUE;
  state->headerStringRead = fields;
  guint length;
  const gboolean parsed =
      (_nrrdOneLine(&length, state, NULL) == 0 && nrrdFormatNRRD->read(NULL, nrrd, state) == 0) ||
      fail_as_teem(error);
  oz_thread_leave_c_locale();
  g_mutex_unlock(&lock);
  return parsed;
}

/* Axes */

static gboolean is_component_kind(int kind) {
  return kind != nrrdKindUnknown && kind != nrrdKindList && kind != nrrdKindStub &&
         kind != nrrdKindScalar && !nrrdKindIsDomain(kind);
}

static gboolean has_directions(const Nrrd *nrrd) {
  for (guint i = 0; nrrd->spaceDim > 0 && i < nrrd->dim; i++)
    if (!isnan(nrrd->axis[i].spaceDirection[0]))
      return TRUE;
  return FALSE;
}

static gboolean lies_in_space(const Nrrd *nrrd, const NrrdAxisInfo *axis) {
  if (has_directions(nrrd))
    return !isnan(axis->spaceDirection[0]) && axis->kind != nrrdKindTime;
  return axis->kind == nrrdKindUnknown || axis->kind == nrrdKindDomain ||
         axis->kind == nrrdKindSpace;
}

/* Fills `spatial` with the axes in space, and returns their count, or 0. */
static int take_axes(OzVolumeHeader *header, const Nrrd *nrrd, NrrdAxisInfo spatial[3],
                     GError **error) {
  double lengths[4] = {1, 1, 1, 1};
  int n = 0, before_frames = 0;
  for (guint i = 0; i < nrrd->dim; i++) {
    const NrrdAxisInfo *axis = &nrrd->axis[i];
    if (n < 3 && lies_in_space(nrrd, axis)) {
      spatial[n] = *axis;
      lengths[n++] = (double)axis->size;
    } else if (axis->size > 1) {
      /* ITK calls any channels a vector. */
      header->has_channels = axis->kind == nrrdKindVector;
      if (lengths[3] > 1 ||
          (is_component_kind(axis->kind) && !header->has_channels && !header->is_labels))
        return oz_volume_header_refuse_vectors(error);
      lengths[3] = (double)axis->size;
      before_frames = n;
    }
  }
  if (n == 0 || (before_frames != 0 && before_frames != n))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("Its axes in space are missing, or another axis lies between them"));
  header->interleaved = before_frames == 0;
  return oz_volume_header_set_size(header, lengths, error) ? n : 0;
}

/* Geometry */

static double millimetres_in(OzVolumeHeader *header, const char *unit) {
  static const struct {
    const char *names;
    double millimetres;
  } units[] = {
      {" mm millimeter millimetre ", 1},  {" cm centimeter centimetre ", 10},
      {" m meter metre ", 1e3},           {" um µm μm micron micrometer micrometre ", 1e-3},
      {" nm nanometer nanometre ", 1e-6},
  };
  if (unit == NULL || *unit == '\0')
    return 1;
  g_autofree char *lower = g_ascii_strdown(unit, -1);
  g_autofree char *word =
      g_strdup_printf(" %.*s ", (int)strlen(lower) - g_str_has_suffix(lower, "s"), lower);
  for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
    if (strstr(units[i].names, word) != NULL)
      return units[i].millimetres;
  const char *warning = _("The header’s unit of length is unknown, and was taken as millimetres.");
  if (!g_ptr_array_find_with_equal_func(header->warnings, warning, g_str_equal, NULL))
    oz_volume_header_warn(header, warning);
  return 1;
}

static double spacing_of(OzVolumeHeader *header, const NrrdAxisInfo *axis, gboolean *missing) {
  gboolean given = isfinite(axis->spacing) && axis->spacing != 0;
  *missing |= !given && axis->size > 1;
  return given ? axis->spacing * millimetres_in(header, axis->units) : 1;
}

static gboolean take_geometry(OzVolumeHeader *header, const Nrrd *nrrd,
                              const NrrdAxisInfo spatial[3], int n, GError **error) {
  const int space = nrrd->space;
  const gboolean ras =
      space == nrrdSpaceRightAnteriorSuperior || space == nrrdSpaceRightAnteriorSuperiorTime;
  const gboolean las =
      space == nrrdSpaceLeftAnteriorSuperior || space == nrrdSpaceLeftAnteriorSuperiorTime;
  const gboolean lps =
      space == nrrdSpaceLeftPosteriorSuperior || space == nrrdSpaceLeftPosteriorSuperiorTime;
  /* Any other space is laid out as LPS too, as ITK does. */
  const double to_ras[3] = {ras ? 1 : -1, ras || las ? 1 : -1, 1};
  const gboolean directed = n > 1 && has_directions(nrrd);
  gboolean missing = FALSE;
  memset(header->grid.affine, 0, sizeof header->grid.affine);
  for (int row = 0; row < 3; row++) {
    double *affine = header->grid.affine[row];
    const gboolean in_space = (guint)row < nrrd->spaceDim;
    const double scale =
        to_ras[row] * (in_space ? millimetres_in(header, nrrd->spaceUnits[row]) : 1);
    for (int axis = 0; directed && in_space && axis < n; axis++)
      affine[axis] = scale * spatial[axis].spaceDirection[row];
    if (!directed)
      affine[row] = to_ras[row] * (row < n ? spacing_of(header, &spatial[row], &missing) : 1);
    affine[3] = in_space && !isnan(nrrd->spaceOrigin[row]) ? scale * nrrd->spaceOrigin[row] : 0;
  }
  if (directed && n == 2)
    oz_grid_set_normal(&header->grid, 1);
  if (missing)
    oz_volume_header_warn(header,
                          _("The header gives no voxel spacing along an axis. It was taken as 1, "
                            "so volumes and distances may be wrong."));
  /* ITK names a space only for three dimensions, and means LPS all the same. */
  const gboolean from_itk = space == nrrdSpaceUnknown && nrrd->spaceDim == 4 && nrrd->dim == 4;
  if (directed && from_itk)
    oz_volume_header_warn(header,
                          _("The header names no space. It was taken as LPS, in which ITK writes "
                            "such files."));
  header->oriented = directed && (ras || las || lps || from_itk);
  return oz_volume_header_check_grid(header, error);
}

static gboolean take_layout(OzDataLayout *layout, const Nrrd *nrrd, const NrrdIoState *state,
                            GError **error) {
  const NrrdEncoding *encoding = state->encoding;
  layout->type = scalars[nrrd->type];
  layout->swapped = state->endian != airEndianUnknown && state->endian != airMyEndian();
  layout->lines = state->lineSkip;
  layout->skip = MAX(state->byteSkip, 0);
  layout->compression = encoding == nrrdEncodingGzip    ? OZ_COMPRESSION_DEFLATE
                        : encoding == nrrdEncodingBzip2 ? OZ_COMPRESSION_BZIP2
                                                        : OZ_COMPRESSION_NONE;
  layout->encoding = encoding == nrrdEncodingAscii ? OZ_ENCODING_DECIMAL
                     : encoding == nrrdEncodingHex ? OZ_ENCODING_HEX
                                                   : OZ_ENCODING_BINARY;
  if (state->byteSkip == -1 && layout->detached && encoding == nrrdEncodingRaw)
    layout->offset = OZ_OFFSET_FROM_END;
  else if (state->byteSkip < 0 && encoding != nrrdEncodingRaw)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("Its voxels are counted from the end of encoded data; give “byte skip” a "
                     "number of bytes instead"));
  return TRUE;
}

gboolean oz_nrrd_recognise(const char *start) {
  return g_str_has_prefix(start, "NRRD0");
}

OzVolumeHeader *oz_nrrd_read_header(const char *path, GError **error) {
  g_autoptr(OzVolumeHeader) header = oz_volume_header_new();
  g_autoptr(GString) fields = g_string_new("NRRD0005\n");
  g_autoptr(Nrrd) nrrd = nrrdNew();
  g_autoptr(NrrdIoState) state = nrrdIoStateNew();
  header->pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  if (!split_header(header, path, fields, error) || !parse_fields(fields->str, nrrd, state, error))
    return NULL;
  if (nrrd->type == nrrdTypeBlock) {
    oz_volume_header_refuse_vectors(error);
    return NULL;
  }
  header->is_labels = oz_nrrd_has_segments(header->pairs) || oz_nrrd_has_groups(header->pairs);
  NrrdAxisInfo spatial[3] = {0};
  int n = take_axes(header, nrrd, spatial, error);
  return n > 0 && take_geometry(header, nrrd, spatial, n, error) &&
                 take_layout(&header->layout, nrrd, state, error)
             ? g_steal_pointer(&header)
             : NULL;
}
