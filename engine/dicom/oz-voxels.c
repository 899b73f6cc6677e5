/* The helpers write each plane straight to its slice of the shared memory, whose mapping becomes
 * the image. Planes that lie between slices go behind the volume, and are freed as they are used.
 */
#include "engine/dicom/oz-voxels.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/os/oz-memory.h"

typedef struct {
  const OzStack *stack;
  const OzDicomPlane **table;
  const OzGridFit *fit;
  const char *opened;
  guint n_places, n_planes;
  gboolean as_floats;
  OzScalar type;
  size_t slice_size, volume_size; /* in bytes */
  size_t *offsets;                /* of each of the table's planes in the shared memory */
  OzPixelRange *ranges;           /* of each of those */
  char *memory;
  gboolean is_shared; /* else the helpers send the planes, and we copy them */
} Load;

/* Values */

static gboolean is_monochrome1(const OzDicomPlane *plane) {
  return oz_dataset_has_value(plane->file->dataset, OZ_TAG_PHOTOMETRIC, "MONOCHROME1");
}

static gboolean is_measured(const OzDicomPlane *plane) {
  const char *modality = oz_dicom_plane_text(plane, OZ_TAG_MODALITY);
  return g_str_equal(modality, "CT") || g_str_equal(modality, "PT") || plane->format.is_float;
}

/* In MONOCHROME1 low values are white. Where values mean no more than brightness we turn them
 * over, so that models and exported files see what the reader sees. */
static OzVoxels scale_of(const OzDicomPlane *plane) {
  OzVoxels scale = {NULL, oz_pixel_format_scalar(&plane->format), plane->slope, plane->intercept};
  if (is_monochrome1(plane) && !is_measured(plane)) {
    double ends = plane->format.is_signed ? -1 : exp2(plane->format.bits_stored) - 1;
    scale.intercept += scale.slope * (plane->lut_bits > 0 ? exp2(plane->lut_bits) - 1 : ends);
    scale.slope = -scale.slope;
  }
  return scale;
}

static gboolean needs_floats(const Load *load) {
  OzVoxels first = scale_of(load->stack->first);
  for (guint i = 0; i < load->n_planes; i++) {
    OzVoxels scale = load->table[i] != NULL ? scale_of(load->table[i]) : first;
    if (scale.type != first.type || scale.slope != first.slope ||
        scale.intercept != first.intercept ||
        (load->table[i] != NULL && load->table[i]->lut_bits > 0))
      return TRUE;
  }
  return FALSE;
}

static void store_row(OzScalar scalar, void *row, int count, const float *values) {
  switch (scalar) {
#define STORE_ROW(name, type)                                                                      \
  case name:                                                                                       \
    for (int i = 0; i < count; i++)                                                                \
      ((type *)row)[i] = (name) >= OZ_FLOAT32 ? (type)values[i] : (type)llrintf(values[i]);        \
    break;
    OZ_FOR_EACH_SCALAR(STORE_ROW)
#undef STORE_ROW
  }
}

static void load_row(const Load *load, const char *slice, int y, float *values) {
  int width = load->fit->grid.size[0];
  oz_voxels_read(&(OzVoxels){slice, load->type, 1, 0}, (ptrdiff_t)y * width, 1, width, values);
}

static char *row_of(const Load *load, char *slice, int y) {
  return slice + load->slice_size / load->fit->grid.size[1] * y;
}

/* Decoding */

static gboolean lies_on_slice(const Load *load, guint place) {
  const double *voxel = load->fit->voxel[place];
  return fabs(voxel[2] - round(voxel[2])) < 1e-6;
}

static size_t slice_offset(const Load *load, guint frame, double slice) {
  return ((size_t)frame * load->fit->grid.size[2] + (size_t)round(slice)) * load->slice_size;
}

/* Returns the size of the shared memory. */
static size_t lay_out(Load *load) {
  size_t size = oz_memory_whole_pages(load->volume_size);
  for (guint i = 0; i < load->n_planes; i++) {
    guint place = i % load->n_places;
    if (lies_on_slice(load, place)) {
      load->offsets[i] = slice_offset(load, i / load->n_places, load->fit->voxel[place][2]);
    } else {
      load->offsets[i] = size;
      size += oz_memory_whole_pages(load->slice_size);
    }
  }
  return size;
}

/* Returns the first `kept` of `size` bytes, which are our own if `shared` is NULL. Such memory is
 * granted page by page, and running out of it ends some process. */
static GBytes *allocate(OzSharedMemory *shared, size_t size, size_t kept, GError **error) {
  g_autoptr(GBytes) mapping = NULL;
  if (kept < oz_memory_installed() &&
      (shared == NULL || oz_shared_memory_resize(shared, size, NULL)))
    mapping = oz_shared_memory_map(shared, size, NULL);
  if (mapping == NULL) {
    oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory for %.0f MB"), (double)kept / 1e6);
    return NULL;
  }
  return g_bytes_new_from_bytes(mapping, 0, kept);
}

/* That of the nearest frame where it is missing; every place has one. */
static const OzDicomPlane *plane_for(const Load *load, guint index) {
  for (guint distance = 0;; distance += load->n_places) {
    if (index >= distance && load->table[index - distance] != NULL)
      return load->table[index - distance];
    if (index + distance < load->n_planes && load->table[index + distance] != NULL)
      return load->table[index + distance];
  }
}

static gboolean decode_task(OzDecoder *decoder, guint index, gpointer data, GError **error) {
  const Load *load = data;
  const OzDicomPlane *plane = plane_for(load, index);
  OzVoxels scale = scale_of(plane);
  OzDicomRequest request = {.kind = OZ_ASK_VOXELS,
                            .format = plane->format,
                            .frame = plane->frame,
                            .offset = load->offsets[index],
                            .as_content = !load->is_shared,
                            .rescale = load->as_floats,
                            .use_lut = plane->lut_bits > 0,
                            .slope = scale.slope,
                            .intercept = scale.intercept};
  g_autoptr(GBytes) reply = oz_decoder_ask(decoder, plane->file->path, &request, error);
  if (reply == NULL && (*error)->domain == OZ_ERROR &&
      !g_str_equal(plane->file->path, load->opened)) {
    g_autofree char *name = oz_dicom_file_name(plane->file, load->opened);
    g_prefix_error(error, "%s: ", name);
  }
  if (reply != NULL && !load->is_shared)
    memcpy(load->memory + load->offsets[index], g_bytes_get_data(reply, NULL),
           MIN(g_bytes_get_size(reply), load->slice_size));
  if (reply != NULL && load->is_shared && g_bytes_get_size(reply) == sizeof(OzPixelRange))
    memcpy(&load->ranges[index], g_bytes_get_data(reply, NULL), sizeof(OzPixelRange));
  return reply != NULL;
}

/* Where the voxels are the helpers' whole numbers as they came, their ranges give the image's. */
static void finish(const Load *load, OzImage *image) {
  if (!load->is_shared || load->fit->resampled || load->type >= OZ_FLOAT32) {
    oz_image_finish(image);
    return;
  }
  OzPixelRange all = load->ranges[0];
  for (guint i = 1; i < load->n_planes; i++)
    all = (OzPixelRange){MIN(all.low, load->ranges[i].low), MAX(all.high, load->ranges[i].high)};
  const double first = all.low * image->voxels.slope + image->voxels.intercept;
  const double last = all.high * image->voxels.slope + image->voxels.intercept;
  image->min = MIN(first, last);
  image->max = MAX(first, last);
}

/* Resampling */

static void blend_rows(float *first, const float *second, int count, float weight) {
  for (int x = 0; x < count; x++)
    first[x] += weight * (second[x] - first[x]);
}

/* Bilinear. What comes into view repeats the edge. */
static void shift_plane(const Load *load, char *plane, const double *voxel) {
  int width = load->fit->grid.size[0], height = load->fit->grid.size[1];
  g_autofree char *source = g_memdup2(plane, load->slice_size);
  g_autofree float *upper = g_new0(float, width), *lower = g_new0(float, width);
  int dx = (int)floor(-voxel[0]), dy = (int)floor(-voxel[1]);
  for (int y = 0; y < height; y++) {
    load_row(load, source, CLAMP(y + dy, 0, height - 1), upper);
    load_row(load, source, CLAMP(y + dy + 1, 0, height - 1), lower);
    blend_rows(upper, lower, width, (float)(-voxel[1] - dy));
    for (int x = 0; x < width; x++) {
      float left = upper[CLAMP(x + dx, 0, width - 1)];
      lower[x] = left + (float)(-voxel[0] - dx) * (upper[CLAMP(x + dx + 1, 0, width - 1)] - left);
    }
    store_row(load->type, row_of(load, plane, y), width, lower);
  }
}

static void blend_slice(const Load *load, char *slice, const char *below, const char *above,
                        float weight) {
  int width = load->fit->grid.size[0];
  g_autofree float *first = g_new0(float, width), *second = g_new0(float, width);
  for (int y = 0; y < load->fit->grid.size[1]; y++) {
    load_row(load, below, y, first);
    load_row(load, above, y, second);
    blend_rows(first, second, width, weight);
    store_row(load->type, row_of(load, slice, y), width, first);
  }
}

/* With the lowest value of the slice before the gap, which is air. */
static void blank_slice(const Load *load, char *slice, const char *before, gboolean is_inverted) {
  int width = load->fit->grid.size[0], height = load->fit->grid.size[1];
  g_autofree float *values = g_new0(float, width);
  float air = is_inverted ? -INFINITY : INFINITY;
  for (int y = 0; y < height; y++) {
    load_row(load, before, y, values);
    for (int x = 0; x < width; x++)
      air = is_inverted ? fmaxf(air, values[x]) : fminf(air, values[x]);
  }
  for (int x = 0; x < width; x++)
    values[x] = air;
  for (int y = 0; y < height; y++)
    store_row(load->type, row_of(load, slice, y), width, values);
}

static void resample(const Load *load, const OzImage *image, GCancellable *cancellable) {
  for (guint i = 0; i < load->n_planes && !g_cancellable_is_cancelled(cancellable); i++) {
    guint place = i % load->n_places;
    const double *voxel = load->fit->voxel[place];
    char *above = load->memory + load->offsets[i];
    if (voxel[0] != 0 || voxel[1] != 0)
      shift_plane(load, above, voxel);
    if (place == 0)
      continue;
    char *below = load->memory + load->offsets[i - 1];
    double from = load->fit->voxel[place - 1][2], to = voxel[2];
    for (int k = (int)floor(from + 1e-6) + 1; k < to - 1e-6; k++) {
      char *slice = load->memory + slice_offset(load, i / load->n_places, k);
      if (load->fit->blank[k])
        blank_slice(load, slice, below, image->voxels.slope < 0);
      else
        blend_slice(load, slice, below, above, (float)((k - from) / (to - from)));
    }
    if (!lies_on_slice(load, place - 1))
      oz_shared_memory_discard(below, oz_memory_whole_pages(load->slice_size));
  }
}

/* Padding */

static double padding_value(const OzDicomPlane *plane, OzDicomTag tag, double otherwise) {
  double stored = oz_dataset_number(plane->file->dataset, tag, NAN);
  OzVoxels scale = scale_of(plane);
  if (plane->format.is_signed && stored > G_MAXINT16)
    stored -= 65536;
  return isnan(stored) || plane->lut_bits > 0 ? otherwise : stored * scale.slope + scale.intercept;
}

/* Padding above every real value would pass for bone or metal. */
static void lower_padding(const Load *load, OzImage *image, double from) {
  int width = image->grid.size[0];
  size_t n_rows = oz_grid_count(&image->grid) / width * image->n_frames;
  g_autofree float *values = g_new0(float, width);
  const OzVoxels *voxels = &image->voxels;
  float lowest = (float)((image->min - voxels->intercept) / voxels->slope);
  for (size_t y = 0; y < n_rows; y++) {
    char *row = load->memory + y * width * oz_scalar_size(load->type);
    load_row(load, row, 0, values);
    for (int x = 0; x < width; x++)
      if (values[x] * voxels->slope + voxels->intercept >= from - 1e-6 * fabs(from))
        values[x] = lowest;
    store_row(load->type, row, width, values);
  }
}

static void treat_padding(const Load *load, OzImage *image, GPtrArray *warnings) {
  double value = padding_value(load->stack->first, OZ_TAG_PADDING, NAN);
  double limit = padding_value(load->stack->first, OZ_TAG_PADDING_LIMIT, value);
  image->padding = value;
  if (!(fmin(value, limit) > image->min && fmin(value, limit) <= image->max &&
        fmax(value, limit) >= image->max))
    return;
  lower_padding(load, image, fmin(value, limit));
  oz_image_finish(image);
  image->padding = NAN;
  oz_warn(warnings, _("The padding outside the field of view was changed from %g to %g"), value,
          image->min);
}

OzImage *oz_voxels_load(OzDecoderPool *decoders, const OzStack *stack, const OzDicomPlane **table,
                        const OzGridFit *fit, const char *opened, GPtrArray *warnings,
                        GCancellable *cancellable, GError **error) {
  const OzGrid *grid = &fit->grid;
  Load load = {.stack = stack, .table = table, .fit = fit, .opened = opened};
  load.n_places = stack->places->len;
  load.n_planes = load.n_places * stack->n_frames;
  load.as_floats = needs_floats(&load);
  OzVoxels scale = load.as_floats ? (OzVoxels){NULL, OZ_FLOAT32, 1, 0} : scale_of(stack->first);
  load.type = scale.type;
  load.slice_size = (size_t)grid->size[0] * grid->size[1] * oz_scalar_size(load.type);
  load.volume_size = load.slice_size * grid->size[2] * stack->n_frames;
  g_autofree size_t *offsets = g_new0(size_t, load.n_planes);
  g_autofree OzPixelRange *ranges = g_new0(OzPixelRange, load.n_planes);
  load.offsets = offsets;
  load.ranges = ranges;
  const size_t size = lay_out(&load);
  load.is_shared = oz_shared_memory_is_allowed(size);
  GBytes *storage = allocate(load.is_shared ? oz_decoder_pool_shared_memory(decoders) : NULL, size,
                             load.volume_size, error);
  if (storage == NULL)
    return NULL;
  load.memory = (char *)g_bytes_get_data(storage, NULL);
  g_autoptr(OzImage) image = oz_image_new_from_bytes(grid, stack->n_frames, load.type, storage);
  image->voxels.slope = scale.slope;
  image->voxels.intercept = scale.intercept;
  if (!oz_decoder_pool_run(decoders, load.n_planes, decode_task, &load, 1, error))
    return NULL;
  if (fit->resampled)
    resample(&load, image, cancellable);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  finish(&load, image);
  treat_padding(&load, image, warnings);
  image->inverted = is_monochrome1(stack->first) && is_measured(stack->first);
  if (is_monochrome1(stack->first) && !image->inverted)
    oz_warn(warnings,
            _("The values were inverted, as the file shows low ones white (MONOCHROME1)"));
  return g_steal_pointer(&image);
}
