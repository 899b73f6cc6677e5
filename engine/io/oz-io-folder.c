/* A folder with one binary mask for each structure, named after it, as TotalSegmentator writes. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/io/oz-format.h"
#include "engine/labels/oz-split-overlaps.h"
#include "engine/volume/oz-resample.h"

#define MOST_FILES 4096

static char *name_after_file(const char *path) {
  g_autofree char *base = g_filename_display_basename(path);
  char *name = oz_format_get_stem_in_folder(base);
  char *inner_suffix = name != NULL ? strrchr(name, '.') : NULL;
  if (inner_suffix != NULL && g_ascii_strcasecmp(inner_suffix, ".seg") == 0)
    *inner_suffix = '\0';
  return name;
}

/* The file's own name for its structure, or else the file's name. */
static OzStructure *structure_for(const char *path, const OzStructure *stored, guint16 number) {
  if (stored != NULL && stored->name != NULL) {
    OzStructure *copy = oz_structure_copy(stored);
    copy->number = number;
    return copy;
  }
  g_autofree char *name = name_after_file(path);
  OzStructure *structure = oz_structure_new(number);
  oz_structure_set_name(structure, name);
  if (oz_structure_term(structure) != NULL)
    structure->color = oz_structure_term(structure)->color;
  else
    structure->is_file_name = TRUE;
  return structure;
}

/* Sets *used to its one structure in use, if there is one. */
static gboolean check_binary(const GPtrArray *layers, const OzStructure **used, GError **error) {
  const OzMask *part = layers->pdata[0];
  guint n_used = layers->len - 1;
  for (int frame = 0; part->structures->len > 1 && frame < part->n_frames; frame++) {
    g_autofree guint64 *counts = oz_mask_count_labels(part, frame);
    for (guint i = 0; i < part->structures->len; i++) {
      const OzStructure *structure = part->structures->pdata[i];
      if (counts[structure->number] > 0 && structure != *used) {
        *used = structure;
        n_used++;
      }
    }
  }
  if (part->structures->len == 1)
    *used = part->structures->pdata[0];
  return (n_used <= 1 && layers->len == 1) ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("It holds several labels, but in a folder each file must be one structure. Open "
                   "it by itself"));
}

/* Grows the masks so far until they hold `part` too, as files can be cropped each to its own. */
static gboolean make_room(GPtrArray *masks, const OzMask *part, GError **error) {
  const OzMask *so_far = masks->pdata[0];
  if (part->n_frames != so_far->n_frames || !oz_grid_shares_lattice(&part->grid, &so_far->grid))
    return oz_fail(error, OZ_ERROR_MISMATCH,
                   _("It is on another grid than the folder’s other masks, so it may belong to "
                     "another scan"));
  double low[3], high[3], voxels = 1;
  OzBox box;
  oz_grid_extent_in(&part->grid, &so_far->grid, low, high);
  for (int axis = 0; axis < 3; axis++) {
    box.first[axis] = (int)CLAMP(ceil(low[axis]), -OZ_LONGEST_AXIS, 0);
    box.last[axis] =
        (int)CLAMP(floor(high[axis]), so_far->grid.size[axis] - 1, 2 * OZ_LONGEST_AXIS);
    voxels *= oz_box_size(&box, axis);
  }
  if (voxels > OZ_MOST_VOXELS)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("It lies far from the folder’s other masks"));
  const OzGrid grid = oz_box_to_grid(&box, &so_far->grid);
  for (guint i = 0; i < masks->len; i++) {
    OzMask *grown = oz_resample_mask(masks->pdata[i], &grid, error);
    if (grown == NULL)
      return FALSE;
    oz_mask_unref(masks->pdata[i]);
    masks->pdata[i] = grown;
  }
  return TRUE;
}

static gboolean add_file(GPtrArray *masks, const char *path, guint16 number, const char *answers,
                         GCancellable *cancellable, GError **error) {
  /* The file is one structure. */
  g_autofree char *as_frames = oz_answers_add(answers, "as-frames", NULL);
  g_autoptr(GPtrArray) layers =
      oz_io_read_volume_masks(path, NULL, &(OzIoOptions){.answers = as_frames}, cancellable, error);
  const OzStructure *stored = NULL;
  if (layers == NULL || !check_binary(layers, &stored, error))
    return FALSE;
  OzMask *read = layers->pdata[0];
  /* Many are empty, and need not be searched. */
  for (int frame = 0; stored == NULL && frame < read->n_frames; frame++)
    g_clear_pointer(&read->labels[frame], g_free);
  if (masks->len > 0 && !make_room(masks, read, error))
    return FALSE;
  const OzGrid *grid = masks->len > 0 ? &((OzMask *)masks->pdata[0])->grid : &read->grid;
  g_autoptr(OzMask) part = oz_resample_mask(read, grid, error);
  if (part == NULL ||
      !oz_split_overlaps_add(masks, part, structure_for(path, stored, number), error))
    return FALSE;
  GPtrArray *warnings = ((OzMask *)masks->pdata[0])->warnings;
  for (guint i = 0; i < read->warnings->len; i++)
    if (!g_ptr_array_find_with_equal_func(warnings, read->warnings->pdata[i], g_str_equal, NULL))
      g_ptr_array_add(warnings, g_strdup(read->warnings->pdata[i]));
  return TRUE;
}

GPtrArray *oz_io_read_mask_folder(const GPtrArray *paths, const OzIoOptions *options,
                                  GCancellable *cancellable, GError **error) {
  if (paths->len > MOST_FILES) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The folder holds more than %d masks"), MOST_FILES);
    return NULL;
  }
  g_autoptr(GPtrArray) masks = oz_masks_new();
  for (guint i = 0; i < paths->len; i++) {
    if (!add_file(masks, paths->pdata[i], i + 1, options->answers, cancellable, error)) {
      g_autofree char *name = g_path_get_basename(paths->pdata[i]);
      oz_error_name_file(error, name);
      return NULL;
    }
    oz_progress_report(options->progress, (i + 1.0) / paths->len);
  }
  return g_steal_pointer(&masks);
}
