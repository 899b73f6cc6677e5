/* A window on a small, lopsided case, for the tests of reading and showing.
 *
 * The scan is 120 x 80 x 120 mm of value 0. "Cyst", of value 200, lies at the patient's right,
 * front and top: voxels 40 to 55, 24 to 35 and 20 to 25. "Node" lies opposite. */
#pragma once

#include "tests/support/oz-user.h"
#include "ui/core/oz-feature-host-private.h"
#include "ui/files/oz-files.h"
#include "ui/window/oz-window-private.h"

enum { CYST = 1, NODE = 2 };

extern OzWindow *window;
extern OzState *state;

/* Runs the tests that were added, each of which starts and quits a window of its own. */
int oz_toy_run(void);
void oz_toy_start(void);
void oz_toy_quit(void);

OzImage *oz_toy_image(int n_frames);
/* Its cyst is moved by so many voxels towards the patient's left. */
OzMask *oz_toy_mask(int n_frames, int shift);

/* These take their arguments. `name` is a file's in the scratch folder, which need not exist. */
void oz_toy_open(OzImage *image, const char *name);
void oz_toy_lay(OzMask *mask, OzRole role, const char *name);

/* Starts a window with the scan and a mask. */
void oz_toy_start_with_mask(void);

GtkWidget *oz_toy_pane(OzPlane plane);
OzSliceView *oz_toy_slice(OzPlane plane);
void oz_toy_point_at(OzPlane plane, const int voxel[3]);
guint32 oz_toy_pixel(OzSliceView *slice, const int voxel[3]);

static inline gboolean sees(const char *pattern) {
  return oz_user_sees(window, pattern);
}

static inline gboolean is_grey(guint32 pixel) {
  return pixel == (pixel & 0xff) * 0x010101;
}
