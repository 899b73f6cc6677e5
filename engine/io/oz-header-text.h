/* The lines of text at the start of a file, which binary data may follow. */
#pragma once

#include <gio/gio.h>

/* Slicer takes about 500 for each segment. */
#define OZ_MOST_HEADER_TEXT_BYTES ((size_t)4 << 20)

typedef struct {
  GBytes *bytes;
  size_t position; /* in the file, of the next line */
} OzHeaderText;

gboolean oz_header_text_read(OzHeaderText *text, const char *path, GError **error);
void oz_header_text_clear(OzHeaderText *text);

/* Without its line end, in either convention. NULL when the text has ended. */
char *oz_header_text_next_line(OzHeaderText *text);
const char *oz_header_text_get_rest(const OzHeaderText *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzHeaderText, oz_header_text_clear)
