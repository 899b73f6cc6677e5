/* Which of the truth's labels each of a mask's is scored against: an array of OzLabelPair. Labels
 * that pairs connect are one structure, so several can go to one in either direction. A label of
 * the mask that no pair mentions keeps its number. */
#pragma once

#include <glib.h>

/* As a pair's `to`: the mask's structure is none of the truth's. */
#define OZ_NO_PARTNER (-1)

typedef struct {
  guint16 from; /* the mask's label, never 0 */
  int to;       /* the truth's, 0 to read it as background, or OZ_NO_PARTNER */
} OzLabelPair;

GArray *oz_mapping_new(void);
void oz_mapping_add(GArray *mapping, guint16 from, int to);
gboolean oz_mapping_has(const GArray *mapping, guint16 from, int to);
void oz_mapping_sort(GArray *mapping);

/* Drops the pairs of a label of the mask. */
void oz_mapping_remove(GArray *mapping, guint16 from);

/* From text such as "6=1+2,2+3=4,5=0,1=none". Faults are a G_OPTION_ERROR. */
GArray *oz_mapping_parse(const char *text, GError **error);
char *oz_mapping_to_string(const GArray *mapping);

/* For an array of guint16: "1+2". */
char *oz_labels_to_string(const GArray *labels);
