#include "config.h"

#include "engine/nn/oz-backend.h"

#include <glib/gi18n-lib.h>
#include <gmodule.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-library-names.h"
#include "engine/os/oz-program.h"

/* More than oneDNN takes. */
#define LIBRARY_BYTES (128 << 20)

const OzBackend *oz_backend_load(const char *name, GError **error) {
  const gboolean is_cuda = g_str_has_prefix(name, "cuda");
  g_autofree char *in_build = g_build_filename("engine", "nn", is_cuda ? "cuda" : name, NULL);
  g_autofree char *folder = oz_program_folder(in_build, OZ_BACKEND_DIR);
  g_autofree char *path =
      g_strdup_printf("%s/" OZ_MODULE_PREFIX "organza-%s" OZ_MODULE_SUFFIX, folder, name);
  if (is_cuda && !g_file_test(path, G_FILE_TEST_EXISTS)) {
    oz_fail(error, OZ_ERROR_NO_GPU, _("Organza’s CUDA back end is not installed"));
    return NULL;
  }
  return oz_backend_load_file(path, error);
}

const OzBackend *oz_backend_load_file(const char *path, GError **error) {
  GModule *module = g_module_open(path, G_MODULE_BIND_LOCAL);
  gpointer backend = NULL;
  if (module != NULL && g_module_symbol(module, "oz_backend", &backend))
    return backend;
  /* The loader says that it cannot map a library, but not why. */
  g_autofree void *room = g_try_malloc(LIBRARY_BYTES);
  if (room == NULL)
    oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory to load a library: %s"),
            g_module_error());
  else
    oz_fail(error, OZ_ERROR_DEVICE, _("A library cannot be loaded: %s"), g_module_error());
  return NULL;
}
