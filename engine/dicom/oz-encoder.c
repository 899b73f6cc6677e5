#include "engine/dicom/oz-encoder.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define UNDEFINED_LENGTH G_MAXUINT32
#define EXPLICIT_LITTLE_ENDIAN "1.2.840.10008.1.2.1"
#define IMPLEMENTATION_UID "2.25.277340240898180592345645774295140742229"

static void put(GByteArray *out, const void *data, size_t size) {
  g_byte_array_append(out, data, size);
}

static void put_tag(GByteArray *out, guint32 tag) {
  put(out, (guint16[]){tag >> 16, tag & 0xffff}, 4);
}

static void put_mark(GByteArray *out, guint32 tag, guint32 length) {
  put_tag(out, tag);
  put(out, &length, sizeof length);
}

static gboolean has_vr(OzDicomTag tag, const char *among) {
  return strstr(among, oz_tag_vr(tag)) != NULL;
}

void oz_encode_head(GByteArray *out, OzDicomTag tag, guint32 length) {
  put_tag(out, tag);
  put(out, oz_tag_vr(tag), 2);
  if (has_vr(tag, "OB SQ UT")) {
    put(out, "\0", 2);
    put(out, &length, sizeof length);
  } else {
    put(out, &(guint16){length}, 2);
  }
}

void oz_encode_text(GByteArray *out, OzDicomTag tag, const char *text) {
  size_t length = strlen(text);
  size_t most = has_vr(tag, "LO UI") ? 64
                : has_vr(tag, "SH")  ? 16
                : has_vr(tag, "UT")  ? length
                                     : 194;
  if (length > most)
    length = g_utf8_find_prev_char(text, text + most + 1) - text;
  oz_encode_head(out, tag, length + length % 2);
  put(out, text, length);
  put(out, has_vr(tag, "UI") ? "" : " ", length % 2);
}

void oz_encode_numbers(GByteArray *out, OzDicomTag tag, const double *values, int count) {
  if (has_vr(tag, "DS IS")) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
      /* Ten digits fill the 16 characters that a number may have. Adding 0 turns -0 into 0. */
      char digits[G_ASCII_DTOSTR_BUF_SIZE];
      g_string_append(text, i > 0 ? "\\" : "");
      g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.10g", values[i] + 0));
    }
    oz_encode_text(out, tag, text->str);
    return;
  }
  size_t width = has_vr(tag, "US") ? 2 : has_vr(tag, "FD") ? 8 : 4;
  oz_encode_head(out, tag, width * count);
  for (int i = 0; i < count; i++) {
    if (has_vr(tag, "AT"))
      put_tag(out, (guint32)values[i]);
    else if (has_vr(tag, "FD"))
      put(out, &values[i], width);
    else
      put(out, &(guint32){(guint32)values[i]}, width);
  }
}

void oz_encode_number(GByteArray *out, OzDicomTag tag, double value) {
  oz_encode_numbers(out, tag, &value, 1);
}

void oz_encode_begin_sequence(GByteArray *out, OzDicomTag tag) {
  oz_encode_head(out, tag, UNDEFINED_LENGTH);
}

void oz_encode_end_sequence(GByteArray *out) {
  put_mark(out, 0xfffee0dd, 0);
}

void oz_encode_begin_item(GByteArray *out) {
  put_mark(out, 0xfffee000, UNDEFINED_LENGTH);
}

void oz_encode_end_item(GByteArray *out) {
  put_mark(out, 0xfffee00d, 0);
}

void oz_encode_begin_single(GByteArray *out, OzDicomTag tag) {
  oz_encode_begin_sequence(out, tag);
  oz_encode_begin_item(out);
}

void oz_encode_end_single(GByteArray *out) {
  oz_encode_end_item(out);
  oz_encode_end_sequence(out);
}

void oz_encode_concept(GByteArray *out, const char *value, const char *scheme,
                       const char *meaning) {
  oz_encode_text(out, OZ_TAG_CODE_VALUE, value);
  oz_encode_text(out, OZ_TAG_CODING_SCHEME, scheme);
  oz_encode_text(out, OZ_TAG_CODE_MEANING, meaning);
}

void oz_encode_code(GByteArray *out, OzDicomTag tag, const char *value, const char *scheme,
                    const char *meaning) {
  oz_encode_begin_single(out, tag);
  oz_encode_concept(out, value, scheme, meaning);
  oz_encode_end_single(out);
}

void oz_encode_file_start(GByteArray *out, const char *class_uid, const char *instance_uid) {
  g_autoptr(GByteArray) meta = g_byte_array_new();
  oz_encode_head(meta, OZ_TAG_META_VERSION, 2);
  put(meta, "\0\1", 2);
  oz_encode_text(meta, OZ_TAG_META_CLASS, class_uid);
  oz_encode_text(meta, OZ_TAG_META_INSTANCE, instance_uid);
  oz_encode_text(meta, OZ_TAG_TRANSFER_SYNTAX, EXPLICIT_LITTLE_ENDIAN);
  oz_encode_text(meta, OZ_TAG_IMPLEMENTATION_CLASS, IMPLEMENTATION_UID);
  put(out, (char[128]){0}, 128);
  put(out, "DICM", 4);
  oz_encode_number(out, OZ_TAG_META_LENGTH, meta->len);
  put(out, meta->data, meta->len);
}

char *oz_uid_new(void) {
  g_autofree char *uuid = g_uuid_string_random();
  unsigned __int128 number = 0;
  for (const char *at = uuid; *at != '\0'; at++)
    if (*at != '-')
      number = number << 4 | (guint)g_ascii_xdigit_value(*at);
  GString *uid = g_string_new(NULL);
  for (; number > 0; number /= 10)
    g_string_prepend_c(uid, (char)('0' + number % 10));
  return g_string_free(g_string_prepend(uid, "2.25."), FALSE);
}
