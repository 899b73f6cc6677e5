/* The options that say how to read a file, which are the same in every command:
 *
 *   g_auto(OzCliInput) input = {.reads = OZ_CLI_READS_IMAGE | OZ_CLI_READS_MASK};
 *   g_auto(GStrv) paths = oz_cli_parse_with_input(command, options, &input, arguments, &status);
 *   g_autoptr(OzImage) image = oz_cli_open_image(&input, paths[0], NULL, &error);
 *   if (image == NULL)
 *     return oz_cli_fail(error);
 *
 * These show progress and print the warnings. oz_cli_fail() prints a question's choices. */
#pragma once

#include "app/cli/oz-cli.h"
#include "engine/io/oz-io.h"

typedef enum {
  OZ_CLI_READS_IMAGE = 1 << 0,
  OZ_CLI_READS_MASK = 1 << 1,
  OZ_CLI_READS_TRUTH = 1 << 2,
} OzCliReads;

typedef struct {
  OzCliReads reads;
  char *answers[2]; /* for the image and the mask, and for the truth */
  char *tables[2];  /* the paths of label tables for the mask and the truth */
  char *image;      /* --image, which a command has that reads masks but no image */
} OzCliInput;

void oz_cli_input_clear(OzCliInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCliInput, oz_cli_input_clear)

/* As oz_cli_parse(). */
GStrv oz_cli_parse_with_input(const OzCliCommand *command, const GOptionEntry *options,
                              OzCliInput *input, char **arguments, OzExit *status);

/* Whether an option was given that makes sense only for a mask. */
gboolean oz_cli_input_is_for_mask(const OzCliInput *input);

OzImage *oz_cli_open_image(const OzCliInput *input, const char *path, GCancellable *cancellable,
                           GError **error);

/* As oz_io_open_masks() and oz_io_open_mask(). `role` is OZ_CLI_READS_MASK or _TRUTH. */
GPtrArray *oz_cli_open_masks(const OzCliInput *input, const char *path, const OzImage *image,
                             GCancellable *cancellable, GError **error);
OzMask *oz_cli_open_mask(const OzCliInput *input, OzCliReads role, const char *path,
                         const OzImage *image, GCancellable *cancellable, GError **error);

/* As oz_io_open_pair(), on the image that --image names, if any. */
gboolean oz_cli_open_pair(const OzCliInput *input, char **paths, OzMask **mask, OzMask **truth,
                          GCancellable *cancellable, GError **error);
