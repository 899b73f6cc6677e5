/* The window's program: its arguments, and the first window. */
#include "config.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#include "engine/dicom/oz-dicom.h"
#include "engine/os/oz-program.h"
#include "ui/window/oz-application.h"
#include "ui/window/oz-window.h"

#define EXIT_USAGE 2

typedef struct {
  OzOpenRequest request;
  gboolean demo, version, each;
  GStrv images;
  char *cohort;
} Arguments;

static gboolean wrong_usage(GError **error, const char *message) {
  g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, message);
  return FALSE;
}

/* File managers pass URIs, and a full path lets the header name the folder. */
static void resolve_path(char **path) {
  g_autoptr(GFile) file = *path != NULL ? g_file_new_for_commandline_arg(*path) : NULL;
  if (file != NULL && g_file_is_native(file)) {
    g_free(*path);
    *path = g_file_get_path(file);
  }
}

static gboolean parse_arguments(int argc, char **argv, Arguments *arguments, GError **error) {
  OzOpenRequest *request = &arguments->request;
  const GOptionEntry entries[] = {
      {"mask", 0, 0, G_OPTION_ARG_FILENAME, &request->layers[OZ_ROLE_MASK],
       _("Lay this mask over the image"), _("FILE")},
      {"truth", 0, 0, G_OPTION_ARG_FILENAME, &request->layers[OZ_ROLE_TRUTH],
       _("Measure the mask against this ground truth"), _("FILE")},
      {"model", 0, 0, G_OPTION_ARG_FILENAME, &request->model,
       _("Start segmenting with this model, given by id or path"), _("ID")},
      {"cohort", 0, 0, G_OPTION_ARG_FILENAME, &arguments->cohort,
       _("Open a folder of cases, or of results"), _("DIR")},
      {"demo", 0, 0, G_OPTION_ARG_NONE, &arguments->demo, _("Segment a synthetic abdomen"), NULL},
      {"each", 0, 0, G_OPTION_ARG_NONE, &arguments->each,
       _("Open several images, each in its own window; a folder’s DICOM slices share one"), NULL},
      {"version", 0, 0, G_OPTION_ARG_NONE, &arguments->version, _("Print the version"), NULL},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->images, NULL,
       _("[IMAGE]")},
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_add_main_entries(context, entries, NULL);
  if (!g_option_context_parse(context, &argc, &argv, error))
    return FALSE;

  char **images = arguments->images;
  gboolean has_layer =
      request->layers[OZ_ROLE_MASK] != NULL || request->layers[OZ_ROLE_TRUTH] != NULL;
  if (arguments->cohort != NULL && (images != NULL || arguments->demo))
    return wrong_usage(error, _("--cohort brings its own images"));
  if (arguments->each && (has_layer || request->model != NULL))
    return wrong_usage(error, _("--each takes only images"));
  if (!arguments->each && images != NULL && images[1] != NULL)
    return wrong_usage(error, _("Give one image; a mask goes after --mask"));
  if (arguments->demo && (images != NULL || has_layer))
    return wrong_usage(error, _("--demo brings its own image and ground truth"));
  if (!arguments->demo && images == NULL && (has_layer || request->model != NULL))
    return wrong_usage(error, _("--mask, --truth and --model need an image"));

  request->image = images != NULL ? g_strdup(images[0]) : NULL;
  resolve_path(&request->image);
  resolve_path(&arguments->cohort);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    resolve_path(&request->layers[role]);
  return TRUE;
}

/* What opening this file shows: a slice stands for the series in its folder. */
static char *identify_scan(const char *path) {
  const gboolean is_slice = g_file_test(path, G_FILE_TEST_IS_REGULAR) && oz_dicom_recognise(path) &&
                            !oz_dicom_is_mask(path);
  return is_slice ? g_path_get_dirname(path) : g_strdup(path);
}

/* Starts a process for each scan but the first, which is this one's. */
static gboolean open_others(char **images, GError **error) {
  g_autofree char *program = oz_program_get_path(error);
  if (program == NULL)
    return FALSE;
  g_autoptr(GHashTable) scans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (char **image = images; *image != NULL; image++) {
    g_autofree char *path = g_strdup(*image);
    resolve_path(&path);
    if (g_hash_table_add(scans, identify_scan(path)) && image != images &&
        !g_spawn_async(NULL, (char *[]){program, path, NULL}, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                       NULL, error))
      return FALSE;
  }
  return TRUE;
}

static void activate_cb(GtkApplication *application, const Arguments *arguments) {
  OzWindow *window = oz_window_new(application);
  if (arguments->demo || arguments->request.image != NULL)
    oz_feature_host_open(OZ_FEATURE_HOST(window), &arguments->request);
  else if (arguments->cohort != NULL)
    oz_feature_host_open_cohort(OZ_FEATURE_HOST(window), arguments->cohort);
  gtk_window_present(GTK_WINDOW(window));
  oz_feature_host_offer_recovery(OZ_FEATURE_HOST(window));
}

static int run(int argc, char **argv, Arguments *arguments) {
  g_autoptr(GError) error = NULL;
  if (!parse_arguments(argc, argv, arguments, &error)) {
    g_printerr("organza: %s\n%s\n", error->message, _("See “organza --help”."));
    return EXIT_USAGE;
  }
  if (arguments->version) {
    g_print("organza " OZ_VERSION "\n");
    return EXIT_SUCCESS;
  }
  if (arguments->each && arguments->images != NULL && !open_others(arguments->images, &error)) {
    g_printerr("organza: %s\n", error->message);
    return EXIT_FAILURE;
  }
  g_autoptr(GtkApplication) application = oz_application_new();
  g_signal_connect(application, "activate", G_CALLBACK(activate_cb), arguments);
  return g_application_run(G_APPLICATION(application), 0, NULL);
}

int main(int argc, char **argv) {
  oz_program_init();
  Arguments arguments = {0};
  int status = run(argc, argv, &arguments);
  oz_open_request_clear(&arguments.request);
  g_strfreev(arguments.images);
  g_free(arguments.cohort);
  return status;
}
