/* The manual: the Markdown files of docs/, which are installed with the program. Its README.md
 * lists every page, under a heading for each part. */
#pragma once

#include "ui/help/oz-manual-page.h"

typedef struct _OzManual OzManual;

/* A line in the list of pages, or a section that a search has found. */
typedef struct {
  const char *group; /* the part that a page is in, or the title of a section's page */
  const char *title;
  const char *page;
  const char *anchor; /* NULL for a whole page */
} OzManualEntry;

/* Reads every page. `folder` is NULL for the program's own manual. */
OzManual *oz_manual_load(const char *folder, GError **error);
void oz_manual_free(OzManual *self);

const char *oz_manual_get_folder(const OzManual *self);

/* The page of a place, or NULL if the manual has none. */
const OzManualPage *oz_manual_get_page(const OzManual *self, const char *place);

/* OzManualEntry, whose texts belong to the manual: the sections that hold every word of `search`,
 * those with the words in their heading first. Without any word, it lists the pages. */
GArray *oz_manual_list(const OzManual *self, const char *search);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzManual, oz_manual_free)
