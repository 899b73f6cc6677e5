#include "engine/io/oz-header-text.h"

#include "engine/io/oz-reader.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

gboolean oz_header_text_read(OzHeaderText *text, const char *path, GError **error) {
  text->bytes = oz_read_start(path, OZ_MOST_HEADER_TEXT_BYTES, OZ_COMPRESSION_NONE, error);
  if (text->bytes != NULL && g_str_has_prefix(oz_header_text_get_rest(text), BYTE_ORDER_MARK))
    text->position = strlen(BYTE_ORDER_MARK);
  return text->bytes != NULL;
}

void oz_header_text_clear(OzHeaderText *text) {
  g_clear_pointer(&text->bytes, g_bytes_unref);
}

char *oz_header_text_next_line(OzHeaderText *text) {
  const char *line = oz_header_text_get_rest(text);
  size_t length = strcspn(line, "\n");
  if (*line == '\0' || text->position + length == OZ_MOST_HEADER_TEXT_BYTES)
    return NULL;
  text->position += length + (line[length] == '\n');
  return g_strndup(line, length - (length > 0 && line[length - 1] == '\r'));
}

const char *oz_header_text_get_rest(const OzHeaderText *text) {
  return (const char *)g_bytes_get_data(text->bytes, NULL) + text->position;
}
