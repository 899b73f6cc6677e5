/* Runs the real organza-cli, in the C locale and in the test's scratch folder. File names here are
 * relative to that folder. */
#pragma once

#include <gio/gio.h>

#include "tests/support/oz-test.h"

typedef struct {
  int status;
  char *out, *err;
} OzOutcome;

/* For a test that redirects the outputs itself. */
GSubprocessLauncher *oz_run_launcher(void);

/* `arguments` is split at spaces. The program must exit, and not die of a signal. */
GSubprocess *oz_run_start(GSubprocessLauncher *launcher, const char *arguments);
OzOutcome *oz_run_finish(GSubprocess *process);
OzOutcome *oz_run(const char *arguments);
void oz_run_free(OzOutcome *run);

/* The run must succeed and print one JSON object. */
JsonObject *oz_run_json(const char *arguments);

/* The run must end with this status, print no result, and have `words` in its message. */
void oz_run_assert_fails(const char *arguments, int status, const char *words);

/* 16 × 12 voxels of 2 × 3 mm in slices of 4 mm, with three bars that have these labels. Saved, it
 * also serves as an image. */
OzMask *oz_run_new_mask(int n_slices, guint16 first, guint16 second, guint16 third);
void oz_run_save(OzMask *mask, const char *name); /* takes the mask */

GBytes *oz_run_read(const char *name);
void oz_run_write(const char *name, const void *data, size_t size);

/* Copies a file with some bytes replaced. */
void oz_run_patch(const char *from, const char *to, size_t offset, const void *data, size_t size);

/* The folder must hold these files, given with spaces between, and no other. */
void oz_run_assert_files(const char *names);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzOutcome, oz_run_free)
