/* Wording for warnings that name things. */
#pragma once

#include <glib.h>

/* "a, b, c", which ends in "…" once it is long. Starts as zeros. */
typedef struct {
  GString *text;
  int count;
} OzWarningList;

void oz_warning_list_add(OzWarningList *listing, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *oz_warning_list_text(const OzWarningList *listing);
void oz_warning_list_clear(OzWarningList *listing);

/* Adds a sentence to `warnings`, unless that is NULL. */
void oz_warn(GPtrArray *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzWarningList, oz_warning_list_clear)
