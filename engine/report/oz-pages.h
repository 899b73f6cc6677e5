/* A PDF that is filled from the top down, and takes a new page whenever one is full. Lengths are in
 * points, and all text is plain. */
#pragma once

#include <gio/gio.h>

#include "engine/report/oz-draw.h"

#define OZ_PAGES_WIDTH 499.0 /* between the margins */
#define OZ_PAGES_TEXT_COLOR 0x1d1d20
#define OZ_PAGES_FAINT_COLOR 0x5e5c64

typedef struct _OzPages OzPages;

typedef enum {
  OZ_FONT_TITLE,
  OZ_FONT_HEADING,
  OZ_FONT_BODY,
  OZ_FONT_SMALL,
  OZ_FONT_SMALL_BOLD,
  OZ_FONT_TINY,
} OzFont;

/* Nothing appears under the path before a commit. Errors do not name the file. */
OzPages *oz_pages_new(const char *path, const char *title, const char *footer,
                      GCancellable *cancellable, GError **error);
gboolean oz_pages_commit(OzPages *pages, GError **error);
void oz_pages_free(OzPages *pages);

/* Turns the page unless this much fits on it, and returns whether it did. */
gboolean oz_pages_ensure(OzPages *pages, double height);

/* Takes a band of the page. The context's origin is its top left corner, until the next call. */
cairo_t *oz_pages_take(OzPages *pages, double height);

/* The one layout, reset to a font and to lines of any length. */
PangoLayout *oz_pages_get_layout(OzPages *pages, OzFont font);

/* The same, holding `text` in lines no wider than `width`, and cut short after `max_lines`. Returns
 * its height too. */
PangoLayout *oz_pages_wrap(OzPages *pages, OzFont font, const char *text, double width,
                           int max_lines, double *height);

/* Stays on one page with `following` points of what comes next. */
void oz_pages_add_heading(OzPages *pages, const char *text, double following);
void oz_pages_add_paragraph(OzPages *pages, OzFont font, guint32 color, const char *text);
void oz_pages_add_fact(OzPages *pages, const char *name, const char *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPages, oz_pages_free)
