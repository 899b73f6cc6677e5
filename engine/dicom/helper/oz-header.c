#include "engine/dicom/helper/oz-header.h"

#include "engine/dicom/helper/oz-charset.h"
#include "engine/dicom/oz-dataset.h"

typedef struct {
  OzGdcmElementHandler handler;
  GByteArray *buffer;
  char character_set[128];
} Packer;

static gboolean is_among(const char *vr, const char *list) {
  return strstr(list, vr) != NULL;
}

static char *binary_to_text(const char *vr, const char *bytes, size_t size) {
  size_t width = is_among(vr, "US AT") ? 2 : g_str_equal(vr, "FD") ? 8 : 4;
  GString *text = g_string_new(NULL);
  for (size_t at = 0; at + width <= size; at += width) {
    union {
      guint16 us;
      guint32 ul;
      float fl;
      double fd;
    } number;
    memcpy(&number, bytes + at, width);
    double value = width == 2              ? number.us
                   : width == 8            ? number.fd
                   : g_str_equal(vr, "FL") ? (double)number.fl
                                           : number.ul;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, at > 0 ? "\\" : "");
    g_string_append(text, g_ascii_dtostr(digits, sizeof digits, value));
  }
  return g_string_free(text, FALSE);
}

static char *to_text(const Packer *packer, const char *vr, const char *bytes, size_t size) {
  if (is_among(vr, "US UL FL FD AT"))
    return binary_to_text(vr, bytes, size);
  g_autofree char *raw = g_strndup(bytes, size);
  char *text = oz_charset_to_utf8(is_among(vr, "LO PN SH UT") ? packer->character_set : "", raw);
  for (char *at = text; *at != '\0'; at++) {
    if (g_ascii_iscntrl(*at))
      *at = ' ';
    /* Some writers print numbers in their user's locale. */
    else if (*at == ',' && g_str_equal(vr, "DS"))
      *at = '.';
  }
  return g_strstrip(text);
}

static void value_cb(OzGdcmElementHandler *handler, guint32 tag, const char *bytes, size_t size) {
  Packer *packer = (Packer *)handler;
  const char *vr = oz_tag_vr(tag);
  if (g_str_equal(vr, "OB"))
    return;
  g_autofree char *text = to_text(packer, vr, bytes, size);
  if (tag == OZ_TAG_CHARACTER_SET)
    g_strlcpy(packer->character_set, text, sizeof packer->character_set);
  oz_dataset_put(packer->buffer, tag, text);
}

static guint begin_cb(OzGdcmElementHandler *handler, guint32 tag) {
  return oz_dataset_begin(((Packer *)handler)->buffer, tag);
}

static void end_cb(OzGdcmElementHandler *handler, guint mark) {
  oz_dataset_end(((Packer *)handler)->buffer, mark);
}

gboolean oz_header_pack(const OzGdcmFile *file, GByteArray *buffer) {
  Packer packer = {.handler = {value_cb, begin_cb, end_cb}, .buffer = buffer};
  return oz_gdcm_for_each_element(file, &packer.handler);
}
