/* A codestream states its own size and depth. GDCM trusts the DICOM header's instead and overruns
 * its buffers where they differ, so we compare them first and tell it the codestream's. */
#include "engine/dicom/helper/oz-codestream.h"

#include "engine/os/oz-string.h"

#define JPEG_START "\xff\xd8\xff"
#define JPEG_END "\xff\xd9"
#define JPEG_2000_START "\xff\x4f\xff\x51"
#define JP2_START "\0\0\0\x0cjP  "
#define RLE_HEADER 64

typedef struct {
  size_t columns, rows;
  int components, precision;
} Shape;

gboolean oz_codestream_opens(const guint8 *bytes) {
  return memcmp(bytes, JPEG_START, 3) == 0 || memcmp(bytes, JPEG_2000_START, 4) == 0 ||
         memcmp(bytes, JP2_START, 8) == 0;
}

static size_t big_endian(const guint8 *bytes, int count) {
  size_t value = 0;
  for (int i = 0; i < count; i++)
    value = value << 8 | bytes[i];
  return value;
}

static Shape jpeg_shape(const GByteArray *stream) {
  for (size_t at = 2; at + 10 <= stream->len && stream->data[at] == 0xff;) {
    const guint8 *segment = stream->data + at;
    guint8 marker = segment[1];
    if ((marker >= 0xc0 && marker <= 0xc3) || marker == 0xf7)
      return (Shape){big_endian(segment + 7, 2), big_endian(segment + 5, 2), segment[9],
                     segment[4]};
    at += marker == 0xff ? 1 : 2 + big_endian(segment + 2, 2);
  }
  return (Shape){0};
}

static Shape jpeg_2000_shape(const GByteArray *stream) {
  const guint8 *start = oz_string_find_bytes(stream->data, stream->len, JPEG_2000_START, 4);
  if (start == NULL || stream->data + stream->len - start < 45)
    return (Shape){0};
  return (Shape){big_endian(start + 8, 4) - big_endian(start + 16, 4),
                 big_endian(start + 12, 4) - big_endian(start + 20, 4),
                 (int)big_endian(start + 40, 2), (start[42] & 0x7f) + 1};
}

/* The length of the first of its byte planes once unpacked, to within the padding. */
static size_t rle_count(const GByteArray *stream) {
  guint32 header[3]; /* the number of planes, and where the first two start */
  if (stream->len < RLE_HEADER)
    return 0;
  memcpy(header, stream->data, sizeof header);
  size_t count = 0, end = header[0] > 1 ? MIN(header[2], stream->len) : stream->len;
  for (size_t at = header[1]; at + 1 < end;) {
    guint8 code = stream->data[at];
    count += code < 128 ? code + 1 : code > 128 ? 257 - code : 0;
    at += code < 128 ? code + 2 : code > 128 ? 2 : 1;
  }
  return count;
}

static OzDicomStatus find_precision(OzSyntax syntax, const GByteArray *stream,
                                    const OzPixelFormat *format, int *precision) {
  if (stream->len == 0)
    return OZ_DICOM_CUT_SHORT;
  if (syntax == OZ_SYNTAX_RLE) {
    *precision = MAX(format->bits_allocated, 8);
    size_t wanted = (size_t)format->columns * format->rows, count = rle_count(stream);
    return count < wanted                      ? OZ_DICOM_CUT_SHORT
           : count >= wanted + format->columns ? OZ_DICOM_DAMAGED
                                               : OZ_DICOM_DONE;
  }
  Shape shape = syntax == OZ_SYNTAX_JPEG_2000 ? jpeg_2000_shape(stream) : jpeg_shape(stream);
  if (shape.columns != (size_t)format->columns || shape.rows != (size_t)format->rows ||
      shape.components != 1 || shape.precision < 1 ||
      shape.precision > MAX(format->bits_allocated, 8))
    return OZ_DICOM_DAMAGED;
  *precision = shape.precision;
  /* Decoders fill in whatever a stream lacks, without complaint. */
  return oz_string_find_bytes(stream->data, stream->len, JPEG_END, 2) != NULL ? OZ_DICOM_DONE
                                                                              : OZ_DICOM_CUT_SHORT;
}

/* From the last pixel down, so that it works in place. */
static void widen(guint8 *pixels, size_t count, size_t from, size_t to, gboolean is_signed) {
  for (size_t i = count; i-- > 0;) {
    memmove(pixels + i * to, pixels + i * from, from);
    gboolean negative = is_signed && pixels[i * to + from - 1] >= 0x80;
    memset(pixels + i * to + from, negative ? 0xff : 0, to - from);
  }
}

OzDicomStatus oz_codestream_decode(const OzGdcmFile *file, const GByteArray *stream,
                                   const OzPixelFormat *format, GByteArray *pixels) {
  int precision = 0;
  OzDicomStatus status = find_precision(oz_gdcm_syntax(file), stream, format, &precision);
  if (status != OZ_DICOM_DONE)
    return status;
  OzPixelFormat coded = *format;
  coded.bits_allocated = precision <= 8 ? 8 : precision <= 16 ? 16 : 32;
  coded.bits_stored = precision;
  coded.high_bit = precision - 1;
  size_t count = (size_t)format->columns * format->rows;
  size_t width = oz_scalar_size(oz_pixel_format_scalar(format));
  g_byte_array_set_size(pixels, count * width);
  if (!oz_gdcm_decode(file, stream->data, stream->len, &coded, pixels->data))
    return OZ_DICOM_DAMAGED;
  if ((size_t)coded.bits_allocated / 8 < width)
    widen(pixels->data, count, coded.bits_allocated / 8, width, format->is_signed);
  return OZ_DICOM_DONE;
}
