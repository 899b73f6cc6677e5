#include "engine/io/oz-voxel-reader.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"

#define TEXT_BYTES ((size_t)64 << 10)
#define LONGEST_NUMBER 400 /* the largest double, written without an exponent */
#define END (-1)
#define FAILED (-2)

struct _OzVoxelReader {
  const OzDataLayout *layout;
  GCancellable *cancellable;
  size_t share, left; /* voxels in each file, and not yet read of the current one */
  guint file;
  OzReader *reader;
  gboolean had_surplus;
  size_t text_next, text_end;
  guint8 text[TEXT_BYTES];
};

static size_t stored_size(const OzDataLayout *layout) {
  return layout->long_doubles ? sizeof(long double) : oz_scalar_size(layout->type);
}

static gboolean name_file(const OzVoxelReader *self, GError **error) {
  if (self->layout->detached)
    oz_error_name_file(error, self->layout->paths->pdata[self->file]);
  return FALSE;
}

/* A byte, END or FAILED. */
static int next_character(OzVoxelReader *self, GError **error) {
  if (self->text_next == self->text_end) {
    gssize count = oz_reader_read_up_to(self->reader, self->text, TEXT_BYTES, error);
    if (count <= 0)
      return count == 0 ? END : FAILED;
    self->text_next = 0;
    self->text_end = count;
  }
  return self->text[self->text_next++];
}

static gboolean start_at(OzVoxelReader *self, guint64 offset, OzCompression compression,
                         GError **error) {
  g_clear_pointer(&self->reader, oz_reader_free);
  self->text_next = self->text_end = 0;
  self->reader = oz_reader_open(self->layout->paths->pdata[self->file], offset, compression,
                                self->cancellable, error);
  return self->reader != NULL;
}

/* Where the packed bytes start in the current file, or -1. */
static gint64 find_start(OzVoxelReader *self, guint64 needed, GError **error) {
  const OzDataLayout *layout = self->layout;
  gint64 start = MAX(layout->offset, 0);
  if (layout->offset != OZ_OFFSET_FROM_END && layout->lines == 0)
    return start;
  if (!start_at(self, start, OZ_COMPRESSION_NONE, error))
    return -1;
  if (layout->offset == OZ_OFFSET_FROM_END)
    return MAX((gint64)oz_reader_get_capacity(self->reader) - (gint64)needed, 0);
  for (gint64 lines = 0; lines < layout->lines; start++) {
    int character = next_character(self, error);
    if (character == END)
      oz_reader_fail_truncated(error);
    if (character < 0)
      return -1;
    lines += character == '\n';
  }
  return start;
}

static gboolean open_file(OzVoxelReader *self, GError **error) {
  const OzDataLayout *layout = self->layout;
  guint64 needed =
      self->share * (layout->encoding == OZ_ENCODING_DECIMAL ? 1 : stored_size(layout));
  gint64 start = find_start(self, needed, error);
  if (start < 0 || !start_at(self, start, layout->compression, error))
    return FALSE;
  self->left = self->share;
  if (needed + layout->skip <= oz_reader_get_capacity(self->reader))
    return oz_reader_skip(self->reader, layout->skip, error);
  g_autofree char *amount = g_format_size(needed);
  return oz_fail(error, OZ_ERROR_CORRUPT,
                 _("The file is truncated, or its header is wrong: it is too short for %s of "
                   "voxels"),
                 amount);
}

OzVoxelReader *oz_voxel_reader_open(const OzDataLayout *layout, size_t count,
                                    GCancellable *cancellable, GError **error) {
  if (layout->paths->len == 0 || count % layout->paths->len != 0) {
    oz_fail(error, OZ_ERROR_CORRUPT,
            _("The header is corrupt: its voxels cannot be shared among %u data files"),
            layout->paths->len);
    return NULL;
  }
  g_autoptr(OzVoxelReader) self = g_new0(OzVoxelReader, 1);
  self->layout = layout;
  self->cancellable = cancellable;
  self->share = count / layout->paths->len;
  return open_file(self, error) || name_file(self, error) ? g_steal_pointer(&self) : NULL;
}

void oz_voxel_reader_free(OzVoxelReader *self) {
  g_clear_pointer(&self->reader, oz_reader_free);
  g_free(self);
}

static gboolean is_separator(int character) {
  return character >= 0 && (g_ascii_isspace(character) || character == ',');
}

/* The first character after any separators, END or FAILED. */
static int next_significant(OzVoxelReader *self, GError **error) {
  int character;
  while (is_separator(character = next_character(self, error)))
    continue;
  return character;
}

static gboolean fail_text(int character, GError **error) {
  if (character == END)
    return oz_reader_fail_truncated(error);
  return character != FAILED &&
         oz_fail(error, OZ_ERROR_CORRUPT,
                 _("The file is corrupt: its text holds something that is no value of a voxel"));
}

/* FALSE when the type cannot hold the value. */
static gboolean store(double value, OzScalar type, void *voxels, size_t index) {
  const gboolean is_signed =
      type == OZ_INT8 || type == OZ_INT16 || type == OZ_INT32 || type == OZ_INT64;
  const double span = ldexp(1, 8 * (int)oz_scalar_size(type)), lowest = is_signed ? -span / 2 : 0;
  if (type < OZ_FLOAT32 && !(value >= lowest && value < lowest + span && value == trunc(value)))
    return FALSE;
  switch (type) {
#define STORE(name, c_type)                                                                        \
  case name:                                                                                       \
    ((c_type *)voxels)[index] = (c_type)value; /* NOLINT(bugprone-macro-parentheses) */            \
    break;
    OZ_FOR_EACH_SCALAR(STORE)
  }
  return TRUE;
}

static gboolean read_decimal(OzVoxelReader *self, void *voxels, size_t count, GError **error) {
  for (size_t i = 0; i < count; i++) {
    char word[LONGEST_NUMBER + 1], *end;
    int length = 0, character = next_significant(self, error);
    for (; character >= 0 && !is_separator(character) && length < LONGEST_NUMBER; length++) {
      word[length] = (char)character;
      character = next_character(self, error);
    }
    if (length == 0 || character == FAILED)
      return fail_text(character, error);
    word[length] = '\0';
    double value = g_ascii_strtod(word, &end);
    if (end != word + length || length == LONGEST_NUMBER ||
        !store(value, self->layout->type, voxels, i))
      return fail_text(0, error);
  }
  return TRUE;
}

static gboolean read_hex(OzVoxelReader *self, guint8 *bytes, size_t size, GError **error) {
  for (size_t digit = 0; digit < 2 * size; digit++) {
    int character = next_significant(self, error);
    if (character < 0 || !g_ascii_isxdigit(character))
      return fail_text(character, error);
    int value = g_ascii_xdigit_value((char)character);
    bytes[digit / 2] = digit % 2 == 0 ? value << 4 : bytes[digit / 2] | value;
  }
  return TRUE;
}

/* Inlined for each size, so that the compiler can use vector shuffles. */
static inline void reverse_each(guint8 *bytes, size_t count, size_t size) {
  for (guint8 *voxel = bytes; voxel < bytes + count * size; voxel += size) {
    for (size_t i = 0; i < size / 2; i++) {
      guint8 first = voxel[i];
      voxel[i] = voxel[size - 1 - i];
      voxel[size - 1 - i] = first;
    }
  }
}

static gboolean read_stored(OzVoxelReader *self, void *voxels, size_t count, GError **error) {
  const size_t size = stored_size(self->layout);
  if (self->layout->encoding == OZ_ENCODING_HEX
          ? !read_hex(self, voxels, count * size, error)
          : !oz_reader_read(self->reader, voxels, count * size, error))
    return FALSE;
  if (self->layout->swapped && size == 2)
    reverse_each(voxels, count, 2);
  else if (self->layout->swapped)
    reverse_each(voxels, count, size);
  return TRUE;
}

static gboolean read_long_doubles(OzVoxelReader *self, double *values, size_t count,
                                  GError **error) {
  long double chunk[1024] = {0};
  for (size_t first = 0, length; first < count; first += length) {
    length = MIN(count - first, G_N_ELEMENTS(chunk));
    if (!read_stored(self, chunk, length, error))
      return FALSE;
    for (size_t i = 0; i < length; i++)
      values[first + i] = (double)chunk[i];
  }
  return TRUE;
}

static gboolean read_from_file(OzVoxelReader *self, void *voxels, size_t count, GError **error) {
  if (self->layout->encoding == OZ_ENCODING_DECIMAL)
    return read_decimal(self, voxels, count, error);
  return self->layout->long_doubles ? read_long_doubles(self, voxels, count, error)
                                    : read_stored(self, voxels, count, error);
}

gboolean oz_voxel_reader_read(OzVoxelReader *self, void *voxels, size_t count, GError **error) {
  const size_t size = oz_scalar_size(self->layout->type);
  for (size_t first = 0, length; first < count; first += length) {
    if (self->left == 0) {
      if (!oz_voxel_reader_finish(self, error))
        return FALSE;
      self->file++;
      if (!open_file(self, error))
        return name_file(self, error);
    }
    length = MIN(count - first, self->left);
    self->left -= length;
    if (!read_from_file(self, (char *)voxels + first * size, length, error))
      return name_file(self, error);
  }
  return TRUE;
}

gboolean oz_voxel_reader_finish(OzVoxelReader *self, GError **error) {
  if (self->layout->encoding != OZ_ENCODING_BINARY) {
    int character = next_significant(self, error);
    self->had_surplus |= character >= 0;
    return character != FAILED || name_file(self, error);
  }
  gint64 surplus = oz_reader_finish(self->reader, error);
  self->had_surplus |= surplus > 0;
  return surplus >= 0 || name_file(self, error);
}

gboolean oz_voxel_reader_had_surplus(const OzVoxelReader *self) {
  return self->had_surplus;
}
