/* A table of text for the report. It runs over pages, with its headings on each. */
#pragma once

#include "report/oz-pages.h"

typedef struct _OzColumns OzColumns;

typedef enum {
  OZ_ROW_PLAIN,
  OZ_ROW_ASIDE, /* faint: not counted with the others */
  OZ_ROW_TOTAL, /* bold */
} OzRowStyle;

#define OZ_NO_SWATCH 0xff000000U

/* The first column holds names, and the others figures. */
OzColumns *oz_columns_new(const char *first_heading);
void oz_columns_free(OzColumns *columns);

/* All headings come before the first row. */
void oz_columns_add_heading(OzColumns *columns, const char *heading);

/* `swatch` is 0xRRGGBB. The row's figures follow, each of which is taken. */
void oz_columns_add_row(OzColumns *columns, OzRowStyle style, guint32 swatch, const char *name);
void oz_columns_take_figure(OzColumns *columns, char *figure);

void oz_columns_print(const OzColumns *columns, OzPages *pages);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzColumns, oz_columns_free)
