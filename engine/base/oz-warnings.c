#include "engine/base/oz-warnings.h"

#define MOST_NAMED 12

void oz_warning_list_add(OzWarningList *listing, const char *format, ...) {
  if (listing->count++ == 0)
    listing->text = g_string_new(NULL);
  if (listing->count == MOST_NAMED + 1)
    g_string_append(listing->text, ", …");
  if (listing->count > MOST_NAMED)
    return;
  g_string_append(listing->text, listing->count > 1 ? ", " : "");
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(listing->text, format, arguments);
  va_end(arguments);
}

const char *oz_warning_list_text(const OzWarningList *listing) {
  return listing->text != NULL ? listing->text->str : "";
}

void oz_warning_list_clear(OzWarningList *listing) {
  if (listing->text != NULL)
    g_string_free(listing->text, TRUE);
}

void oz_warn(GPtrArray *warnings, const char *format, ...) {
  if (warnings == NULL)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(warnings, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}
