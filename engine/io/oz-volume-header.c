#include "engine/io/oz-volume-header.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/io/oz-mapped-voxels.h"
#include "engine/os/oz-memory.h"

#define FINEST_SPACING_MM 1e-5
#define COARSEST_SPACING_MM 1e4
#define FARTHEST_ORIGIN_MM 1e7
#define LONGEST_LIKELY_MM 5000

#define CHUNK_BYTES ((size_t)512 << 10) /* stays in the cache from inflating to converting */
#define PROGRESS_STEP 0.01

OzVolumeHeader *oz_volume_header_new(void) {
  OzVolumeHeader *header = g_new(OzVolumeHeader, 1);
  *header = (OzVolumeHeader){
      .grid = {{1, 1, 1}, {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
      .n_frames = 1,
      .slope = 1,
      .layout.paths = g_ptr_array_new_with_free_func(g_free),
      .warnings = g_ptr_array_new_with_free_func(g_free),
  };
  return header;
}

void oz_volume_header_free(OzVolumeHeader *header) {
  g_ptr_array_unref(header->layout.paths);
  g_ptr_array_unref(header->warnings);
  g_clear_pointer(&header->extensions, g_bytes_unref);
  g_clear_pointer(&header->pairs, g_hash_table_unref);
  g_free(header);
}

gboolean oz_volume_header_set_size(OzVolumeHeader *header, const double lengths[4],
                                   GError **error) {
  double voxels = 1, longest = 0;
  for (int axis = 0; axis < 4; axis++) {
    if (!(lengths[axis] >= 1) || lengths[axis] != trunc(lengths[axis]))
      return oz_fail(error, OZ_ERROR_CORRUPT,
                     _("The header is corrupt: dimension %d has a length of %g"), axis + 1,
                     lengths[axis]);
    longest = fmax(longest, lengths[axis]);
    voxels *= lengths[axis];
  }
  if (longest > OZ_LONGEST_AXIS || voxels > OZ_MOST_VOXELS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The header claims %.15g × %.15g × %.15g × %.15g voxels, which is too large: "
                     "the limits are %d along an axis and %.0f billion in all"),
                   lengths[0], lengths[1], lengths[2], lengths[3], OZ_LONGEST_AXIS,
                   OZ_MOST_VOXELS / 1e9);
  for (int axis = 0; axis < 3; axis++)
    header->grid.size[axis] = (int)lengths[axis];
  header->n_frames = (int)lengths[3];
  return TRUE;
}

void oz_volume_header_warn(OzVolumeHeader *header, const char *sentence) {
  g_ptr_array_add(header->warnings, g_strdup(sentence));
}

gboolean oz_volume_header_refuse_vectors(GError **error) {
  return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("This is a vector image, not a volume with one number in each voxel"));
}

gboolean oz_volume_header_check_grid(OzVolumeHeader *header, GError **error) {
  const OzGrid *grid = &header->grid;
  for (int axis = 0; axis < 3; axis++) {
    double spacing = oz_grid_spacing(grid, axis), origin = grid->affine[axis][3];
    if (!(spacing >= FINEST_SPACING_MM && spacing <= COARSEST_SPACING_MM))
      return oz_fail(error, OZ_ERROR_CORRUPT,
                     _("The header is corrupt: it gives a voxel spacing of %g mm"), spacing);
    if (!(fabs(origin) <= FARTHEST_ORIGIN_MM))
      return oz_fail(error, OZ_ERROR_CORRUPT,
                     _("The header is corrupt: it gives a position of %g mm"), origin);
  }
  if (!oz_grid_is_usable(grid))
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The header is corrupt: its axes lie in one plane"));
  if (!header->oriented)
    oz_volume_header_warn(header, _("The file has no orientation: left and right are unknown."));
  if (oz_grid_longest_side(grid) > LONGEST_LIKELY_MM)
    oz_volume_header_warn(header,
                          _("By its header, the volume is many metres long. Its unit or spacing "
                            "is probably wrong, and with it volumes and distances."));
  return TRUE;
}

/* Voxels */

/* Walks through the voxels in chunks, each of which lies within one frame. */
typedef struct {
  const OzVolumeHeader *header;
  const OzIoOptions *options;
  OzVoxelReader *reader;
  size_t size, per_frame; /* bytes of a voxel, and voxels of a frame */
  size_t most;            /* voxels of a chunk */
  char *mixed;            /* where frames are interleaved, the same chunk of them all */
  double done, reported;

  int frame;
  size_t first, length; /* 0 long after the last chunk */
} Walk;

static void walk_clear(Walk *walk) {
  g_clear_pointer(&walk->reader, oz_voxel_reader_free);
  g_free(walk->mixed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

static gboolean walk_start(Walk *walk, GCancellable *cancellable, GError **error) {
  const OzVolumeHeader *header = walk->header;
  const size_t together = header->interleaved ? header->n_frames : 1;
  walk->size = oz_scalar_size(header->layout.type);
  walk->per_frame = oz_grid_count(&header->grid);
  walk->most = MAX(CHUNK_BYTES / walk->size / together, 1);
  walk->length = MIN(walk->most, walk->per_frame);
  walk->mixed = together > 1 ? g_malloc(walk->most * together * walk->size) : NULL;
  walk->reader =
      oz_voxel_reader_open(&header->layout, walk->per_frame * header->n_frames, cancellable, error);
  return walk->reader != NULL;
}

static inline void gather(const char *from, size_t stride, size_t size, size_t count, char *to) {
  for (size_t i = 0; i < count; i++)
    memcpy(to + i * size, from + i * stride, size);
}

static gboolean walk_read(Walk *walk, char *chunk, GError **error) {
  if (walk->mixed == NULL)
    return oz_voxel_reader_read(walk->reader, chunk, walk->length, error);
  const size_t together = walk->header->n_frames, size = walk->size;
  if (walk->frame == 0 &&
      !oz_voxel_reader_read(walk->reader, walk->mixed, walk->length * together, error))
    return FALSE;
  if (size == 1) /* as Slicer's layers are; a constant size makes the copies plain moves */
    gather(walk->mixed + walk->frame, together, 1, walk->length, chunk);
  else
    gather(walk->mixed + walk->frame * size, together * size, size, walk->length, chunk);
  return TRUE;
}

static void walk_advance(Walk *walk) {
  const int n_frames = walk->header->n_frames;
  walk->done += (double)walk->length / (double)walk->per_frame / n_frames;
  if (walk->mixed != NULL) {
    walk->frame = (walk->frame + 1) % n_frames;
    walk->first += walk->frame == 0 ? walk->length : 0;
  } else if ((walk->first += walk->length) == walk->per_frame && walk->frame + 1 < n_frames) {
    walk->frame++;
    walk->first = 0;
  }
  walk->length = MIN(walk->most, walk->per_frame - walk->first);
  if (walk->length == 0 || walk->done >= walk->reported + PROGRESS_STEP) {
    walk->reported = walk->length == 0 ? 1 : MIN(walk->done, 1);
    oz_progress_report(walk->options->progress, walk->reported);
  }
}

static void take_warnings(const OzVolumeHeader *header, GPtrArray *warnings) {
  for (guint i = 0; i < header->warnings->len; i++)
    g_ptr_array_add(warnings, g_strdup(header->warnings->pdata[i]));
}

/* Checks the rest of the file, and hands the warnings over. */
static gboolean walk_finish(Walk *walk, GPtrArray *warnings, GError **error) {
  if (!oz_voxel_reader_finish(walk->reader, error))
    return FALSE;
  take_warnings(walk->header, warnings);
  if (oz_voxel_reader_had_surplus(walk->reader) && !walk->header->has_trailer)
    g_ptr_array_add(warnings, g_strdup(_("The file holds more data than its header describes. "
                                         "The rest was ignored.")));
  return TRUE;
}

static void describe_image(OzImage *image, const OzVolumeHeader *header) {
  image->source = header->source;
  image->oriented = header->oriented;
  image->modality = g_strdup(header->modality);
  image->voxels.slope = header->slope;
  image->voxels.intercept = header->intercept;
  if (header->has_channels)
    g_ptr_array_add(image->warnings,
                    g_strdup_printf(_("Its %d channels are shown as frames."), header->n_frames));
  else if (header->n_frames > 1 && header->frame_ms > 0 && isfinite(header->frame_ms)) {
    image->frame_times = g_new(double, header->n_frames);
    for (int frame = 0; frame < header->n_frames; frame++)
      image->frame_times[frame] = frame * header->frame_ms;
  }
}

/* NULL where the voxels have to be read. */
static OzImage *map_image(const Walk *walk) {
  const OzVolumeHeader *header = walk->header;
  GBytes *bytes =
      walk->mixed == NULL
          ? oz_mapped_voxels_new(&header->layout, walk->per_frame * header->n_frames * walk->size)
          : NULL;
  if (bytes == NULL)
    return NULL;
  OzImage *image =
      oz_image_new_from_bytes(&header->grid, header->n_frames, header->layout.type, bytes);
  take_warnings(header, image->warnings);
  describe_image(image, header);
  oz_image_finish(image);
  return image;
}

OzImage *oz_volume_read_image(const OzVolumeHeader *header, const OzIoOptions *options,
                              GCancellable *cancellable, GError **error) {
  g_auto(Walk) walk = {.header = header, .options = options};
  if (!walk_start(&walk, cancellable, error))
    return NULL;
  OzImage *mapped = map_image(&walk);
  if (mapped != NULL)
    return mapped;
  char *data = oz_try_alloc(walk.per_frame * header->n_frames, walk.size, error);
  if (data == NULL)
    return NULL;
  oz_memory_prefer_huge_pages(data, walk.per_frame * header->n_frames * walk.size);

  g_autoptr(OzImage) image =
      oz_image_new(&header->grid, header->n_frames, header->layout.type, data);
  for (; walk.length > 0; walk_advance(&walk))
    if (!walk_read(&walk, data + (walk.frame * walk.per_frame + walk.first) * walk.size, error))
      return NULL;
  if (!walk_finish(&walk, image->warnings, error))
    return NULL;
  describe_image(image, header);
  oz_image_finish(image);
  return g_steal_pointer(&image);
}

OzMask *oz_volume_read_mask(const OzVolumeHeader *header, OzLabelConverter *converter,
                            const OzIoOptions *options, GCancellable *cancellable, GError **error) {
  g_auto(Walk) walk = {.header = header, .options = options};
  if (!walk_start(&walk, cancellable, error))
    return NULL;
  g_autoptr(OzMask) mask = oz_mask_new(&header->grid, header->n_frames);
  mask->source = header->source;
  mask->oriented = header->oriented;

  g_autofree char *chunk = g_malloc(CHUNK_BYTES);
  const OzVoxels voxels = {chunk, header->layout.type, header->slope, header->intercept};
  for (; walk.length > 0; walk_advance(&walk)) {
    guint16 *labels = oz_mask_ensure_frame(mask, walk.frame, error);
    if (labels == NULL || !walk_read(&walk, chunk, error))
      return NULL;
    if (!oz_label_converter_convert(converter, &voxels, walk.length, labels + walk.first))
      break;
  }
  /* Damage makes odd values too, and is then the cause to name. */
  return walk_finish(&walk, mask->warnings, error) &&
                 oz_label_converter_check(converter, header->is_labels, error)
             ? g_steal_pointer(&mask)
             : NULL;
}
