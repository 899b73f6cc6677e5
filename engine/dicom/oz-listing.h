/* Wording for warnings that name things. */
#pragma once

#include <glib.h>

/* "a, b, c", which ends in "…" once it is long. Starts as zeros. */
typedef struct {
  GString *text;
  int count;
} OzListing;

void oz_listing_add(OzListing *listing, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *oz_listing_text(const OzListing *listing);
void oz_listing_clear(OzListing *listing);

/* Adds a sentence to `warnings`, unless that is NULL. */
void oz_warn(GPtrArray *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzListing, oz_listing_clear)
