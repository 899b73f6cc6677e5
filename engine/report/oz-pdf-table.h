/* A table of text for the report. It runs over pages, with its headings on each. */
#pragma once

#include "engine/report/oz-pages.h"

typedef struct _OzPdfTable OzPdfTable;

typedef enum {
  OZ_ROW_PLAIN,
  OZ_ROW_ASIDE, /* faint: not counted with the others */
  OZ_ROW_TOTAL, /* bold */
} OzRowStyle;

#define OZ_NO_SWATCH 0xff000000U

/* The first column holds names, and the others figures. */
OzPdfTable *oz_pdf_table_new(const char *first_heading);
void oz_pdf_table_free(OzPdfTable *table);

/* All headings come before the first row. */
void oz_pdf_table_add_heading(OzPdfTable *table, const char *heading);

/* `swatch` is 0xRRGGBB. The row's figures follow, each of which is taken. */
void oz_pdf_table_add_row(OzPdfTable *table, OzRowStyle style, guint32 swatch, const char *name);
void oz_pdf_table_take_figure(OzPdfTable *table, char *figure);

void oz_pdf_table_print(const OzPdfTable *table, OzPages *pages);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPdfTable, oz_pdf_table_free)
