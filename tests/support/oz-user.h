/* What a user can see and do, for tests of the real window. Widgets are found by their ids in the
 * templates. */
#pragma once

#include <adwaita.h>

/* Runs the main loop until the condition holds, and fails the test at a generous deadline. */
#define OZ_WAIT_UNTIL(condition)                                                                   \
  for (gint64 since_ = g_get_monotonic_time();                                                     \
       oz_user_keep_waiting(condition, since_, #condition, G_STRLOC);)                             \
  continue

gboolean oz_user_keep_waiting(gboolean met, gint64 since, const char *condition, const char *place);

/* Until the widget has been laid out and drawn as it now is. */
void oz_user_wait_for_paint(gpointer widget);

/* Seeing. Only what is on screen counts. */
GtkWidget *oz_user_find(gpointer root, const char *id);
GtkWidget *oz_user_find_type(gpointer root, const char *type_name);
GtkWidget *oz_user_find_text(gpointer root, const char *pattern);
GtkWidget *oz_user_find_button(gpointer root, const char *pattern);
const char *oz_user_read(gpointer root, const char *id); /* "" when it is not there */
gboolean oz_user_sees(gpointer root, const char *pattern);
guint32 oz_user_pixel(GtkWidget *widget, int x, int y); /* 0xRRGGBB */

/* 0xAARRGGBB, as the widget would draw them now. Free with g_free(). */
guint32 *oz_user_pixels(GtkWidget *widget, int x, int y, int width, int height);

/* Where a point of the widget lies in its window or popover, counting the shadow around that. */
graphene_point_t oz_user_find_on_surface(GtkWidget *widget, double x, double y);

/* Whether the window is on screen, with a message or a question. */
gboolean oz_user_is_dialog(gpointer window);

/* The window of the dialog with this heading, or NULL. */
GtkWidget *oz_user_find_dialog(const char *heading);

/* Waits for that dialog, and presses the button whose label matches. */
void oz_user_answer(const char *heading, const char *button);

/* Presses a button without the X server, so that nothing can happen in between. */
void oz_user_press(GtkWidget *button);

/* Real events, through xdotool. */
void oz_user_do(const char *format, ...) G_GNUC_PRINTF(1, 2);
void oz_user_focus(gpointer window);
void oz_user_point_at(GtkWidget *widget, double x, double y);
void oz_user_click(GtkWidget *widget);
void oz_user_drag(int button, int dx, int dy);
