/* The fixture for every test of the real window: the application, with animations on, one window at
 * a time, and a small, lopsided case for the tests that need no other.
 *
 * That case's scan is 120 x 80 x 120 mm of value 0. "Cyst", of value 200, lies at the patient's
 * right, front and top: voxels 40 to 55, 24 to 35 and 20 to 25. "Node" lies opposite. */
#pragma once

#include "tests/support/oz-test.h"
#include "tests/support/oz-user.h"
#include "ui/core/oz-feature-host-private.h"
#include "ui/files/oz-files.h"
#include "ui/window/oz-window-private.h"

enum { CYST = 1, NODE = 2 };

extern OzWindow *window;
extern OzState *state;

/* Runs the tests that were added in one application. Each starts and ends a window of its own. */
int oz_test_window_run_tests(void);

/* For programs that need the application earlier, later or shorter than that. A second call does
 * nothing. Stopping waits for the last window's workers. */
void oz_test_application_start(void);
void oz_test_application_stop(void);

/* Sets `window` and `state`. `window` becomes NULL when it is gone. */
void oz_test_window_create(void);
/* Also shows it, and gives it the focus. */
void oz_test_window_start(void);
/* As a user does, so the window must have no unsaved work. */
void oz_test_window_close(void);
/* Without a question, as a crash does. */
void oz_test_window_destroy(void);

OzImage *oz_test_cyst_image(int n_frames);
/* Its cyst is moved by so many voxels towards the patient's left. */
OzMask *oz_test_cyst_mask(int n_frames, int shift);

/* These take their arguments. `name` is a file's in the scratch folder, which need not exist. */
void oz_test_window_set_scan(OzImage *image, const char *name);
void oz_test_window_set_mask(OzMask *mask, OzRole role, const char *name);

/* Starts a window with the scan and a mask. */
void oz_test_window_start_with_mask(void);

GtkWidget *oz_test_window_pane(OzPlane plane);
OzSliceView *oz_test_window_slice(OzPlane plane);
void oz_test_window_point_at(OzPlane plane, const int voxel[3]);
guint32 oz_test_window_pixel(OzSliceView *slice, const int voxel[3]);

static inline gboolean sees(const char *pattern) {
  return oz_user_sees(window, pattern);
}

static inline gboolean is_grey(guint32 pixel) {
  return pixel == (pixel & 0xff) * 0x010101;
}
