#include "engine/dicom/oz-dataset.h"

#include <math.h>

typedef struct {
  guint32 tag, length;
} Head;

OzDataset oz_dataset_view(GBytes *bytes) {
  return (OzDataset){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

gboolean oz_dataset_next_element(OzDataset *rest, guint32 *tag, OzDataset *content) {
  Head head;
  if (rest->size < sizeof head)
    return FALSE;
  memcpy(&head, rest->data, sizeof head);
  if (head.length > rest->size - sizeof head)
    return FALSE;
  *tag = head.tag;
  *content = (OzDataset){rest->data + sizeof head, head.length};
  *rest = (OzDataset){content->data + head.length, rest->size - sizeof head - head.length};
  return TRUE;
}

OzDataset oz_dataset_items(OzDataset dataset, OzDicomTag tag) {
  OzDataset content;
  for (guint32 found; oz_dataset_next_element(&dataset, &found, &content);)
    if (found == tag)
      return content;
  return (OzDataset){0};
}

gboolean oz_dataset_next(OzDataset *items, OzDataset *item) {
  guint32 tag;
  return oz_dataset_next_element(items, &tag, item);
}

OzDataset oz_dataset_item(OzDataset dataset, OzDicomTag tag) {
  OzDataset items = oz_dataset_items(dataset, tag), item = {0};
  oz_dataset_next(&items, &item);
  return item;
}

const char *oz_dataset_text(OzDataset dataset, OzDicomTag tag) {
  OzDataset content = oz_dataset_items(dataset, tag);
  return content.size > 0 && content.data[content.size - 1] == '\0' ? content.data : "";
}

gboolean oz_dataset_has_value(OzDataset dataset, OzDicomTag tag, const char *value) {
  const char *text = oz_dataset_text(dataset, tag);
  size_t length = strlen(value);
  for (const char *at = text; (at = strstr(at, value)) != NULL; at++)
    if ((at == text || at[-1] == '\\') && strspn(at + length, " ") == strcspn(at + length, "\\"))
      return TRUE;
  return FALSE;
}

size_t oz_dataset_numbers(OzDataset dataset, OzDicomTag tag, double *values, size_t capacity) {
  const char *text = oz_dataset_text(dataset, tag);
  size_t count = 0;
  while (count < capacity) {
    char *end;
    double value = g_ascii_strtod(text, &end);
    const char *next = end + strspn(end, " ");
    if (end == text || !isfinite(value) || (*next != '\\' && *next != '\0'))
      break;
    values[count++] = value;
    text = next + (*next == '\\');
  }
  return count;
}

double oz_dataset_number(OzDataset dataset, OzDicomTag tag, double otherwise) {
  oz_dataset_numbers(dataset, tag, &otherwise, 1);
  return otherwise;
}

int oz_dataset_int(OzDataset dataset, OzDicomTag tag, int otherwise) {
  double value = oz_dataset_number(dataset, tag, otherwise);
  return fabs(value) <= G_MAXINT ? (int)value : otherwise;
}

guint oz_dataset_begin(GByteArray *buffer, guint32 tag) {
  g_byte_array_append(buffer, (const guint8 *)&(Head){tag, 0}, sizeof(Head));
  return buffer->len;
}

void oz_dataset_end(GByteArray *buffer, guint mark) {
  guint32 length = buffer->len - mark;
  memcpy(buffer->data + mark - sizeof length, &length, sizeof length);
}

void oz_dataset_put(GByteArray *buffer, OzDicomTag tag, const char *text) {
  guint mark = oz_dataset_begin(buffer, tag);
  g_byte_array_append(buffer, (const guint8 *)text, strlen(text) + 1);
  oz_dataset_end(buffer, mark);
}
