/* The attributes of a DICOM file as the helper hands them over: only those of oz-tags.h, each as
 * UTF-8 text without padding, with a backslash between values. A data set is a view of that
 * buffer; an empty one answers every question with nothing, so look-ups can be chained:
 *
 *   OzDataset code = oz_dataset_item(segment, OZ_TAG_TYPE_CODE);
 *   const char *value = oz_dataset_text(code, OZ_TAG_CODE_VALUE);
 */
#pragma once

#include "engine/dicom/oz-tags.h"

typedef struct {
  const char *data;
  size_t size;
} OzDataset;

OzDataset oz_dataset_view(GBytes *bytes);

/* "" when absent. */
const char *oz_dataset_text(OzDataset dataset, OzDicomTag tag);

/* Whether `value` is one of the attribute's values. */
gboolean oz_dataset_has_value(OzDataset dataset, OzDicomTag tag, const char *value);

/* The first value; `otherwise` when it is absent, not a finite number, or too large for an int. */
double oz_dataset_number(OzDataset dataset, OzDicomTag tag, double otherwise);
int oz_dataset_int(OzDataset dataset, OzDicomTag tag, int otherwise);

/* Reads up to `capacity` finite numbers, and returns how many. */
size_t oz_dataset_numbers(OzDataset dataset, OzDicomTag tag, double *values, size_t capacity);

/* A sequence's first item; and all of them, for oz_dataset_next() to take one by one. */
OzDataset oz_dataset_item(OzDataset dataset, OzDicomTag tag);
OzDataset oz_dataset_items(OzDataset dataset, OzDicomTag tag);
gboolean oz_dataset_next(OzDataset *items, OzDataset *item);

/* Takes the first element off `rest`, whatever its tag. */
gboolean oz_dataset_next_element(OzDataset *rest, guint32 *tag, OzDataset *content);

/* Writing. An element is its tag, its length and its content: text with its NUL, or a sequence's
 * items, which are elements themselves. oz_dataset_begin() returns the mark to end it with. */
guint oz_dataset_begin(GByteArray *buffer, guint32 tag);
void oz_dataset_end(GByteArray *buffer, guint mark);
void oz_dataset_put(GByteArray *buffer, OzDicomTag tag, const char *text);
