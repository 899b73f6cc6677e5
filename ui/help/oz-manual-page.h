/* One Markdown page of the manual, as a list of blocks that are ready to be shown.
 *
 * A page's name is its path below docs/, such as "guide/review.md". A place is such a name, which
 * can be followed by "#" and the anchor of a heading. */
#pragma once

#include <glib.h>

typedef enum {
  OZ_MANUAL_PARAGRAPH,
  OZ_MANUAL_HEADING,
  OZ_MANUAL_CODE,
  OZ_MANUAL_PICTURE,
  OZ_MANUAL_CELL,
} OzManualBlockKind;

typedef struct {
  OzManualBlockKind kind;
  GString *text;   /* plain; for a picture, its description */
  GString *markup; /* for a GtkLabel; links within the manual lead to places */
  /* A heading's anchor, a picture's path below docs/, or else the first link's place or NULL. */
  char *target;
  int level;       /* of a heading from 1, or the number of lists that a block lies in */
  char *marker;    /* the bullet or number of the list item that the block starts, or NULL */
  int row, column; /* of a cell; row 0 has the table's headings */
} OzManualBlock;

typedef struct {
  char *name;
  GPtrArray *blocks; /* OzManualBlock */
} OzManualPage;

OzManualPage *oz_manual_page_parse(const char *name, const char *markdown);
void oz_manual_page_free(OzManualPage *self);

/* Its first heading, or else its name. */
const char *oz_manual_page_get_title(const OzManualPage *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzManualPage, oz_manual_page_free)
