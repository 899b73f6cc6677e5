#include "engine/cohort/oz-training-set-files.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <math.h>

#include "engine/cohort/oz-state-file.h"
#include "engine/cohort/oz-training-set-export.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-folder.h"

#define ENDING ".nii.gz"
#define IMAGES "imagesTr"
#define LABELS "labelsTr"

struct OzTrainingSetFiles {
  char *folder, *temporary;
  GPtrArray *label_paths;
  GPtrArray *labels; /* for each of those, a GArray of the guint16 that it holds */
  gboolean has_ignore;
};

static gboolean check_is_free(const char *folder, GError **error) {
  if (!g_file_test(folder, G_FILE_TEST_EXISTS))
    return TRUE;
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  if (listing != NULL && g_dir_read_name(listing) == NULL)
    return TRUE;
  oz_fail(error, OZ_ERROR_MISMATCH, _("A data set needs a new folder, or an empty one"));
  oz_error_name_file(error, folder);
  return FALSE;
}

OzTrainingSetFiles *oz_training_set_files_new(const char *folder, GError **error) {
  if (!check_is_free(folder, error))
    return NULL;
  g_autoptr(OzTrainingSetFiles) self = g_new0(OzTrainingSetFiles, 1);
  self->folder = oz_worklist_resolve_path(folder);
  g_autofree char *above = g_path_get_dirname(self->folder), *random = g_uuid_string_random();
  g_autofree char *name = g_strdup_printf(".organza-%.8s", random);
  /* A folder that is there can be another disk's, or the only one that may be written. */
  self->temporary =
      g_build_filename(g_file_test(folder, G_FILE_TEST_EXISTS) ? self->folder : above, name, NULL);
  self->label_paths = g_ptr_array_new_with_free_func(g_free);
  self->labels = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  return oz_folder_make(self->temporary, OZ_FOLDER_ORDINARY, error) ? g_steal_pointer(&self) : NULL;
}

void oz_training_set_files_free(OzTrainingSetFiles *self) {
  oz_folder_remove(self->temporary);
  g_free(self->folder);
  g_free(self->temporary);
  g_ptr_array_unref(self->label_paths);
  g_ptr_array_unref(self->labels);
  g_free(self);
}

/* Cases */

/* ITK, which nnU-Net reads with, refuses axes that are not at right angles. */
static OzGrid choose_grid(const OzGrid *grid) {
  return oz_grid_squareness(grid) > 1 - 1e-9 ? *grid : oz_grid_untilted(grid);
}

/* nnU-Net refuses values that are not finite, which become the lowest one that is. */
static OzImage *copy_as_floats(const OzImage *image, int frame, GError **error) {
  const size_t count = oz_grid_count(&image->grid), length = image->grid.size[0];
  const OzVoxels voxels = oz_image_frame(image, frame);
  float *values = oz_try_alloc(count, sizeof *values, error);
  if (values == NULL)
    return NULL;
  for (size_t first = 0; first < count; first += length)
    oz_voxels_read(&voxels, (ptrdiff_t)first, 1, (int)length, values + first);
  for (size_t i = 0; i < count; i++)
    values[i] = isfinite(values[i]) ? values[i] : (float)image->min;
  return oz_image_new(&image->grid, 1, OZ_FLOAT32, values);
}

static OzImage *view_frame(const OzImage *image, int frame) {
  const OzVoxels voxels = oz_image_frame(image, frame);
  OzImage *view = oz_image_new_from_bytes(
      &image->grid, 1, voxels.type,
      g_bytes_new_static(voxels.data, oz_grid_count(&image->grid) * oz_scalar_size(voxels.type)));
  view->voxels = voxels;
  return view;
}

static char *prepare_path(const OzTrainingSetFiles *self, const char *below, const char *name,
                          const char *ending, GError **error) {
  g_autofree char *file = g_strconcat(name, ending, NULL);
  g_autofree char *path = g_build_filename(self->temporary, below, file, NULL);
  return oz_folder_make_for(path, OZ_FOLDER_ORDINARY, error) ? g_steal_pointer(&path) : NULL;
}

static gboolean write_image(const OzTrainingSetFiles *self, const char *name,
                            const GPtrArray *channels, guint channel, int frame,
                            GCancellable *cancellable, GError **error) {
  const OzImage *first = channels->pdata[0], *image = channels->pdata[channel];
  g_autofree char *ending = g_strdup_printf("_%04u" ENDING, channel);
  g_autoptr(OzImage) single = image->voxels.type >= OZ_FLOAT32 ? copy_as_floats(image, frame, error)
                                                               : view_frame(image, frame);
  g_autofree char *path = single != NULL ? prepare_path(self, IMAGES, name, ending, error) : NULL;
  if (path == NULL)
    return FALSE;
  single->grid = choose_grid(&first->grid);
  single->oriented = first->oriented;
  return oz_io_save_image(single, path, cancellable, error);
}

gboolean oz_training_set_files_add(OzTrainingSetFiles *self, const char *name,
                                   const GPtrArray *channels, const OzMask *mask, int frame,
                                   GCancellable *cancellable, GError **error) {
  const OzImage *image = channels->pdata[0];
  const OzGrid grid = choose_grid(&image->grid);
  g_autoptr(OzMask) single = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(single, 0, error);
  g_autofree char *path = labels != NULL ? prepare_path(self, LABELS, name, ENDING, error) : NULL;
  if (path == NULL)
    return FALSE;
  for (guint channel = 0; channel < channels->len; channel++)
    if (!write_image(self, name, channels, channel, frame, cancellable, error))
      return FALSE;
  if (mask->labels[frame] != NULL)
    memcpy(labels, mask->labels[frame], oz_grid_count(&grid) * sizeof *labels);
  single->oriented = image->oriented;
  single->origin = mask->origin;
  single->model = g_strdup(mask->model);
  g_autofree guint64 *counts = oz_mask_count_labels(single, 0);
  g_autoptr(GArray) used = g_array_new(FALSE, FALSE, sizeof(guint16));
  for (int label = 1; label <= G_MAXUINT16; label++) {
    if (counts[label] == 0)
      continue;
    g_array_append_vals(used, &(guint16){label}, 1);
    const OzStructure *own = oz_mask_find_structure(mask, label);
    oz_mask_set_structure(single, own != NULL ? oz_structure_copy(own) : oz_structure_new(label));
  }
  self->has_ignore |= counts[OZ_TRAINING_SET_IGNORE] > 0;
  if (!oz_io_save_mask(single, path, cancellable, error))
    return FALSE;
  g_ptr_array_add(self->label_paths, g_steal_pointer(&path));
  g_ptr_array_add(self->labels, g_steal_pointer(&used));
  return TRUE;
}

/* The whole */

static gboolean renumber(const char *path, const GArray *used, const guint16 *map,
                         GCancellable *cancellable, GError **error) {
  gboolean moves = FALSE;
  for (guint i = 0; i < used->len; i++)
    moves |= map[g_array_index(used, guint16, i)] != g_array_index(used, guint16, i);
  if (!moves)
    return TRUE;
  g_autoptr(OzMask) mask = oz_io_load_mask(path, cancellable, error);
  if (mask == NULL)
    return FALSE;
  oz_protocol_relabel(mask, map);
  for (guint i = 0; i < mask->structures->len; i++) {
    OzStructure *structure = mask->structures->pdata[i];
    if (structure->number == OZ_TRAINING_SET_IGNORE)
      oz_structure_set_name(structure, "ignore");
    structure->number = map[structure->number];
  }
  return oz_io_save_mask(mask, path, cancellable, error);
}

/* Also fills `map`. */
static JsonObject *list_labels(const OzTrainingSetFiles *self, const OzProtocol *protocol,
                               guint16 *map) {
  JsonObject *labels = json_object_new();
  guint16 count = 0;
  json_object_set_int_member(labels, "background", 0);
  for (guint i = 0; i < protocol->structures->len; i++) {
    const OzStructure *structure = protocol->structures->pdata[i];
    if (oz_structure_is_ignore(structure))
      continue;
    map[structure->number] = ++count;
    g_autofree char *plain = oz_structure_plain_name(structure);
    g_autoptr(GString) name = g_string_new(plain);
    while (json_object_has_member(labels, name->str))
      g_string_append_printf(name, " %d", count);
    json_object_set_int_member(labels, name->str, count);
  }
  /* nnU-Net wants it to be the highest. */
  if (self->has_ignore)
    json_object_set_int_member(labels, "ignore", map[OZ_TRAINING_SET_IGNORE] = count + 1);
  return labels;
}

/* nnU-Net reads it in the locale's encoding, so only ASCII is safe. */
static gboolean write_json(const OzTrainingSetFiles *self, const char *name, JsonObject *object,
                           GError **error) {
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), object);
  g_autofree char *text = json_to_string(node, TRUE);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree gunichar2 *units = g_utf8_to_utf16(valid, -1, NULL, NULL, NULL);
  g_autoptr(GString) ascii = g_string_new(NULL);
  for (const gunichar2 *unit = units; *unit != 0; unit++) {
    if (*unit == '\n' || (*unit >= ' ' && *unit <= '~'))
      g_string_append_c(ascii, (char)*unit);
    else
      g_string_append_printf(ascii, "\\u%04x", *unit);
  }
  g_string_append_c(ascii, '\n');
  g_autofree char *path = g_build_filename(self->temporary, name, NULL);
  return oz_state_file_write(path, ascii->str, ascii->len, error);
}

static gboolean move(const char *from, const char *to, GError **error) {
  if (g_rename(from, to) == 0)
    return TRUE;
  oz_fail_errno(error, errno);
  oz_error_name_file(error, to);
  return FALSE;
}

/* Within a folder that was there, dataset.json comes last. */
static gboolean move_into_place(const OzTrainingSetFiles *self, GError **error) {
  static const char *const parts[] = {IMAGES, LABELS, OZ_TRAINING_SET_PROVENANCE, "dataset.json"};
  g_autofree char *above = g_path_get_dirname(self->temporary);
  if (!g_str_equal(above, self->folder))
    return move(self->temporary, self->folder, error);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    g_autofree char *from = g_build_filename(self->temporary, parts[i], NULL);
    g_autofree char *to = g_build_filename(self->folder, parts[i], NULL);
    if (!move(from, to, error))
      return FALSE;
  }
  return TRUE;
}

gboolean oz_training_set_files_commit(OzTrainingSetFiles *self, const OzProtocol *protocol,
                                      const GPtrArray *channel_names, JsonObject *provenance,
                                      GCancellable *cancellable, GError **error) {
  g_autoptr(JsonObject) record = provenance, dataset = json_object_new();
  g_autofree guint16 *map = g_new0(guint16, G_MAXUINT16 + 1);
  JsonObject *channels = json_object_new();
  for (guint i = 0; i < channel_names->len; i++) {
    g_autofree char *number = g_strdup_printf("%u", i);
    json_object_set_string_member(channels, number, channel_names->pdata[i]);
  }
  json_object_set_object_member(dataset, "channel_names", channels);
  json_object_set_object_member(dataset, "labels", list_labels(self, protocol, map));
  json_object_set_int_member(dataset, "numTraining", self->label_paths->len);
  json_object_set_string_member(dataset, "file_ending", ENDING);
  json_object_set_string_member(dataset, "description",
                                "Exported by Organza. " OZ_TRAINING_SET_PROVENANCE
                                " says where each mask comes from.");
  for (guint i = 0; i < self->label_paths->len; i++)
    if (!renumber(self->label_paths->pdata[i], self->labels->pdata[i], map, cancellable, error))
      return FALSE;
  return write_json(self, "dataset.json", dataset, error) &&
         write_json(self, OZ_TRAINING_SET_PROVENANCE, record, error) &&
         !g_cancellable_set_error_if_cancelled(cancellable, error) && move_into_place(self, error);
}
