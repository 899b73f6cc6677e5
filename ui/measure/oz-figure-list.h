/* Rows of a name and three figures, under headings. A long list is filled a little at a time, and
 * only as far as the user asks. It emits "chosen" (guint index) when a row is activated. */
#pragma once

#include <gtk/gtk.h>

#define OZ_N_FIGURES 3

#define OZ_TYPE_FIGURE_LIST (oz_figure_list_get_type())
G_DECLARE_FINAL_TYPE(OzFigureList, oz_figure_list, OZ, FIGURE_LIST, GtkBox)

/* The strings are plain text, and the list frees them. A figure or heading that is NULL takes no
 * room. */
typedef struct {
  char *name, *figures[OZ_N_FIGURES];
  guint32 color; /* 0xRRGGBB */
  gboolean is_chosen, is_activatable;
  gboolean is_struck; /* it does not count */
  char *detail;       /* a second line; or NULL */
} OzFigureRow;

typedef OzFigureRow (*OzFigureFunc)(gpointer data, guint index);

void oz_figure_list_bind(OzFigureList *self, OzFigureFunc get_row, gpointer data);

/* That of the names, and then those of the figures. */
void oz_figure_list_set_headings(OzFigureList *self, const char *const headings[1 + OZ_N_FIGURES]);

/* Asks for the rows again. */
void oz_figure_list_refresh(OzFigureList *self, guint count);
