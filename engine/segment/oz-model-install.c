#include "config.h"

#include "engine/segment/oz-model-install.h"

#include <glib/gstdio.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/nn/oz-weights.h"
#include "engine/os/oz-atomic-file.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-folder.h"
#include "engine/os/oz-path.h"
#include "engine/os/oz-program.h"

#define CHUNK_BYTES (1 << 20)

/* Recognising */

OzModelFileKind oz_model_install_recognise(const char *path) {
  g_autofree char *lower = g_ascii_strdown(path, -1);
  if (g_str_has_suffix(lower, OZ_MODEL_SUFFIX) && !g_file_test(path, G_FILE_TEST_IS_DIR))
    return OZ_MODEL_FILE_KIND_MODEL;
  return oz_nnunet_results_recognise(path) ? OZ_MODEL_FILE_KIND_CHECKPOINT
                                           : OZ_MODEL_FILE_KIND_OTHER;
}

/* Places and names */

static char *get_folder(OzModelLocation location) {
  return location == OZ_MODEL_LOCATION_BUNDLED
             ? oz_program_folder("data/models", OZ_MODEL_DIR)
             : g_build_filename(g_get_user_data_dir(), "organza", "models", NULL);
}

static char *get_path(OzModelLocation location, const char *id) {
  g_autofree char *folder = get_folder(location);
  return g_strconcat(folder, "/", id, OZ_MODEL_SUFFIX, NULL);
}

OzModelLocation oz_model_install_find_id(const char *id) {
  for (OzModelLocation location = OZ_MODEL_LOCATION_BUNDLED; location <= OZ_MODEL_LOCATION_OWN;
       location++) {
    g_autofree char *path = get_path(location, id);
    if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
      return location;
  }
  return OZ_MODEL_LOCATION_NONE;
}

OzModelLocation oz_model_install_find_model(const OzModel *model) {
  g_autofree char *its_folder = g_path_get_dirname(oz_model_get_card(model)->path);
  for (OzModelLocation location = OZ_MODEL_LOCATION_BUNDLED; location <= OZ_MODEL_LOCATION_OWN;
       location++) {
    g_autofree char *folder = get_folder(location);
    if (g_str_equal(folder, its_folder))
      return location;
  }
  return OZ_MODEL_LOCATION_NONE;
}

char *oz_model_install_suggest_id(const char *path, gboolean is_free) {
  g_autofree char *name = g_filename_display_basename(path);
  char *suffix = strrchr(name, '.');
  if (suffix != NULL && suffix != name && g_ascii_strcasecmp(suffix, OZ_MODEL_SUFFIX) == 0)
    *suffix = '\0';
  char *id = g_strdup(name);
  for (int number = 2; is_free && oz_model_install_find_id(id) != OZ_MODEL_LOCATION_NONE;
       number++) {
    g_free(id);
    id = g_strdup_printf("%s-%d", name, number);
  }
  return id;
}

/* Adding */

static gboolean check_model(const char *path, GError **error) {
  g_autoptr(OzModel) model = oz_model_load_file(path, error);
  return model != NULL;
}

static gboolean copy(const char *from, const char *to, const OzAddOptions *options,
                     GCancellable *cancellable, GError **error) {
  OzFileInfo info;
  if (!oz_file_query(from, &info))
    return oz_fail_errno(error, errno);
  g_autoptr(GFile) source = g_file_new_for_path(from);
  g_autoptr(GFileInputStream) input = g_file_read(source, cancellable, error);
  g_autoptr(OzAtomicFile) output =
      input != NULL ? oz_atomic_file_new(to, cancellable, error) : NULL;
  if (output == NULL)
    return FALSE;
  g_autofree char *chunk = g_malloc(CHUNK_BYTES);
  for (goffset done = 0;;) {
    const gssize count =
        g_input_stream_read(G_INPUT_STREAM(input), chunk, CHUNK_BYTES, cancellable, error);
    if (count <= 0)
      return count == 0 && oz_atomic_file_commit(output, error);
    if (!oz_atomic_file_write(output, chunk, count, error))
      return FALSE;
    done += count;
    oz_progress_report(options->progress, (double)done / (double)MAX(info.stamp.size, done));
  }
}

/* Written straight to its name, a file would follow a link there into the user's own file, and
 * replace a model that had arrived meanwhile. So it is written to this place first. */
static char *find_stage(const char *target) {
  g_autofree char *folder = g_path_get_dirname(target), *unique = g_uuid_string_random();
  return g_build_filename(folder, unique, NULL);
}

static gboolean move_into_place(const char *stage, const char *target, gboolean replace,
                                GCancellable *cancellable, GError **error) {
  g_autoptr(GFile) staged = g_file_new_for_path(stage), final = g_file_new_for_path(target);
  if (g_file_move(staged, final, replace ? G_FILE_COPY_OVERWRITE : G_FILE_COPY_NONE, cancellable,
                  NULL, NULL, error))
    return TRUE;
  g_file_delete(staged, NULL, NULL);
  return FALSE;
}

static gboolean install(const char *path, const char *target, const OzAddOptions *options,
                        GCancellable *cancellable, GError **error) {
  g_autofree char *stage = find_stage(target);
  return oz_folder_make_for(target, OZ_FOLDER_PRIVATE, error) &&
         copy(path, stage, options, cancellable, error) &&
         move_into_place(stage, target, options->replace, cancellable, error);
}

OzModel *oz_model_install(const char *path, const OzAddOptions *options, GCancellable *cancellable,
                          GError **error) {
  if (!check_model(path, error))
    return NULL;
  const OzModelLocation location = oz_model_install_find_id(options->id);
  g_autofree char *target =
      get_path(location == OZ_MODEL_LOCATION_NONE ? OZ_MODEL_LOCATION_OWN : location, options->id);
  if (location != OZ_MODEL_LOCATION_NONE && oz_path_is_same_file(path, target))
    return oz_model_describe_file(target, error);
  if (location == OZ_MODEL_LOCATION_BUNDLED ||
      (location == OZ_MODEL_LOCATION_OWN && !options->replace))
    oz_fail_errno(error, EEXIST);
  else if (install(path, target, options, cancellable, error))
    return oz_model_describe_file(target, error);
  oz_error_name_file(error, target);
  return NULL;
}

static char *read_stated_checksum(const char *path) {
  g_autoptr(OzWeights) weights = oz_weights_load(path, NULL);
  return weights != NULL ? g_strdup(oz_json_string(oz_weights_get_metadata(weights), "crc32", NULL))
                         : NULL;
}

static gboolean is_same_model(const char *path, const char *other) {
  g_autofree char *checksum = read_stated_checksum(path), *its = read_stated_checksum(other);
  return checksum != NULL && g_strcmp0(checksum, its) == 0;
}

OzModel *oz_model_install_imported(OzImport *import, const OzImportable *model,
                                   const OzImportOptions *settings, const OzAddOptions *options,
                                   GCancellable *cancellable, GError **error) {
  const gboolean is_own = options->path == NULL;
  g_autofree char *target =
      is_own ? get_path(OZ_MODEL_LOCATION_OWN, options->id) : g_strdup(options->path);
  g_autofree char *stage = find_stage(target);
  const gboolean is_bundled =
      is_own && oz_model_install_find_id(options->id) == OZ_MODEL_LOCATION_BUNDLED;
  if (!is_bundled && ((is_own && !oz_folder_make_for(target, OZ_FOLDER_PRIVATE, error)) ||
                      !oz_import_write(import, model, settings, stage, cancellable, error)))
    return NULL;
  if (is_bundled ||
      (!options->replace && oz_path_is_taken(target) && !is_same_model(stage, target))) {
    g_remove(stage);
    oz_fail_errno(error, EEXIST);
  } else if (move_into_place(stage, target, options->replace || is_same_model(stage, target),
                             cancellable, error)) {
    return oz_model_describe_file(target, error);
  }
  oz_error_name_file(error, target);
  return NULL;
}

gboolean oz_model_uninstall(const OzModel *model, GError **error) {
  g_autoptr(GFile) file = g_file_new_for_path(oz_model_get_card(model)->path);
  if (oz_model_install_find_model(model) != OZ_MODEL_LOCATION_OWN)
    return oz_fail_errno(error, EPERM);
  /* Whoever moved it there by hand may have no other copy. */
  g_autoptr(GError) failure = NULL;
  if (g_file_trash(file, NULL, &failure) ||
      g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}
