#include "engine/dicom/helper/oz-frame-reader.h"

#include <zlib.h>

#include "engine/dicom/helper/oz-codestream.h"

#define UNDEFINED_LENGTH G_MAXUINT32
#define ITEM_TAG "\xfe\xff\x00\xe0"
#define END_TAG "\xfe\xff\xdd\xe0"

typedef struct {
  goffset offset;
  guint32 size;
  int frame;
} Fragment;

OzDicomStatus oz_frame_reader_open(OzFrameReader *frames, const char *path) {
  frames->path = g_strdup(path);
  OzFileInfo info;
  if ((frames->file = oz_file_open(path)) == NULL || !oz_file_get_info(frames->file, &info))
    return OZ_DICOM_SYSTEM_ERROR;
  frames->size = info.stamp.size;
  return oz_gdcm_open(path, NULL, 0, frames->syntax_uid, &frames->gdcm);
}

OzDicomStatus oz_frame_reader_open_bytes(OzFrameReader *frames, const char *path, char *bytes,
                                         size_t size) {
  frames->path = g_strdup(path);
  frames->bytes = bytes;
  frames->size = (goffset)size;
  return oz_gdcm_open(path, bytes, size, frames->syntax_uid, &frames->gdcm);
}

void oz_frame_reader_close(OzFrameReader *frames) {
  g_clear_pointer(&frames->file, oz_file_close);
  g_clear_pointer(&frames->path, g_free);
  g_clear_pointer(&frames->gdcm, oz_gdcm_free);
  g_clear_pointer(&frames->bytes, g_free);
  g_clear_pointer(&frames->fragments, g_array_unref);
}

static gboolean read_at(const OzFrameReader *frames, goffset offset, void *data, size_t size) {
  if (frames->bytes == NULL)
    return oz_file_read_at(frames->file, offset, data, size) == (gssize)size;
  if (offset < 0 || offset > frames->size || size > (size_t)(frames->size - offset))
    return FALSE;
  if (size > 0)
    memcpy(data, frames->bytes + offset, size);
  return TRUE;
}

/* Whether GDCM stopped just after the head of Pixel Data, with or without a VR. */
static gboolean find_pixel_data(const OzFrameReader *frames, guint32 *length) {
  char head[12];
  if (!read_at(frames, oz_gdcm_position(frames->gdcm) - 12, head, sizeof head))
    return FALSE;
  memcpy(length, head + 8, sizeof *length);
  if (memcmp(head, "\x7f\xe0\x00\x10", 4) == 0) {
    *length = GUINT32_FROM_BE(*length);
    return TRUE;
  }
  return memcmp(head, "\xe0\x7f\x10\x00", 4) == 0 || memcmp(head + 4, "\xe0\x7f\x10\x00", 4) == 0;
}

static gboolean needs_whole_file(const OzFrameReader *frames) {
  return oz_gdcm_syntax(frames->gdcm) == OZ_SYNTAX_DEFLATED ||
         oz_gdcm_has_float_pixels(frames->gdcm);
}

gboolean oz_frame_reader_has_pixels(const OzFrameReader *frames) {
  guint32 length;
  return needs_whole_file(frames) || find_pixel_data(frames, &length);
}

/* Uncompressed frames */

/* One-bit frames follow each other without regard to bytes. */
static void unpack_bits(GByteArray *pixels, int first_bit, size_t count) {
  g_byte_array_set_size(pixels, MAX(count, pixels->len));
  g_autofree guint8 *bits = g_memdup2(pixels->data, (first_bit + count + 7) / 8);
  memset(pixels->data, 0, count);
  for (size_t i = 0; i < count; i++) {
    size_t bit = first_bit + i;
    if (bits[bit / 8] == 0)
      i += 7 - bit % 8;
    else
      pixels->data[i] = bits[bit / 8] >> bit % 8 & 1;
  }
}

static void swap_bytes(GByteArray *pixels, size_t width) {
  for (size_t at = 0; at + width <= pixels->len; at += width) {
    for (size_t i = 0; i < width / 2; i++) {
      guint8 low = pixels->data[at + i];
      pixels->data[at + i] = pixels->data[at + width - 1 - i];
      pixels->data[at + width - 1 - i] = low;
    }
  }
}

static OzDicomStatus read_native(OzFrameReader *frames, size_t length, const OzPixelFormat *format,
                                 int frame, GByteArray *pixels) {
  goffset start = oz_gdcm_position(frames->gdcm);
  const guint8 *loaded = NULL;
  if (needs_whole_file(frames) && (loaded = oz_gdcm_load_pixels(frames->gdcm, &length)) == NULL)
    return OZ_DICOM_DAMAGED;
  size_t count = (size_t)format->columns * format->rows, bits = count * format->bits_allocated;
  size_t needed = (bits * format->n_frames + 7) / 8, padded = (bits + 7) / 8 * format->n_frames;
  /* Some writers start each one-bit frame on a byte after all. */
  if (length >= padded && length > needed + needed % 2)
    bits = (bits + 7) / 8 * 8;
  size_t first = bits * frame / 8, end = (bits * (frame + 1) + 7) / 8;
  if (length < needed || (loaded == NULL && frames->size - start < (goffset)needed))
    return OZ_DICOM_CUT_SHORT;
  /* A header that is wrong by a row or more would shear the picture. */
  if (format->n_frames == 1 && length >= needed + MAX(needed / 100, 256))
    return OZ_DICOM_DAMAGED;

  g_byte_array_set_size(pixels, end - first);
  if (loaded != NULL)
    memcpy(pixels->data, loaded + first, pixels->len);
  else if (!read_at(frames, start + (goffset)first, pixels->data, pixels->len))
    return OZ_DICOM_CUT_SHORT;
  if (format->bits_allocated == 1)
    unpack_bits(pixels, (int)(bits * frame % 8), count);
  else if (loaded == NULL && oz_gdcm_syntax(frames->gdcm) == OZ_SYNTAX_BIG_ENDIAN)
    swap_bytes(pixels, format->bits_allocated / 8);
  return OZ_DICOM_DONE;
}

/* Compressed frames */

/* Where a frame has several fragments, the mark that opens a codestream shows its first. */
static gboolean number_fragments(GArray *fragments, const gboolean *opens, int n_frames) {
  int frame = -1;
  for (guint i = 0; i < fragments->len; i++) {
    frame += i == 0 || (n_frames > 1 && ((int)fragments->len == n_frames || opens[i]));
    g_array_index(fragments, Fragment, i).frame = frame;
  }
  return frame + 1 >= n_frames;
}

static OzDicomStatus list_fragments(OzFrameReader *frames, int n_frames) {
  g_autoptr(GArray) fragments = g_array_new(FALSE, FALSE, sizeof(Fragment));
  g_autoptr(GArray) opens = g_array_new(FALSE, FALSE, sizeof(gboolean));
  goffset start = oz_gdcm_position(frames->gdcm);
  for (goffset at = start; at < frames->size;) {
    guint8 head[8 + OZ_CODESTREAM_MARK] = {0};
    const size_t length = MIN(sizeof head, (size_t)(frames->size - at));
    if (length < 8 || !read_at(frames, at, head, length) || memcmp(head, END_TAG, 4) == 0)
      break;
    if (memcmp(head, ITEM_TAG, 4) != 0)
      return OZ_DICOM_DAMAGED;
    Fragment fragment = {.offset = at + 8};
    memcpy(&fragment.size, head + 4, sizeof fragment.size);
    if (fragment.size > frames->size - fragment.offset)
      return OZ_DICOM_CUT_SHORT;
    /* The first item is a table of offsets, and often empty. */
    if (at > start) {
      gboolean is_first = oz_codestream_opens(head + 8);
      g_array_append_val(fragments, fragment);
      g_array_append_val(opens, is_first);
    }
    at = fragment.offset + fragment.size;
  }
  if (!number_fragments(fragments, (const gboolean *)opens->data, n_frames))
    return OZ_DICOM_CUT_SHORT;
  frames->fragments = g_steal_pointer(&fragments);
  return OZ_DICOM_DONE;
}

static OzDicomStatus inflate_frame(const GByteArray *stream, size_t size, GByteArray *pixels) {
  g_byte_array_set_size(pixels, size);
  z_stream inflater = {.next_in = stream->data,
                       .avail_in = stream->len,
                       .next_out = pixels->data,
                       .avail_out = size};
  if (inflateInit2(&inflater, -MAX_WBITS) != Z_OK)
    return OZ_DICOM_DAMAGED;
  int result = inflate(&inflater, Z_FINISH);
  inflateEnd(&inflater);
  if (result != Z_STREAM_END && result != Z_BUF_ERROR)
    return OZ_DICOM_DAMAGED;
  return inflater.avail_out == 0 ? OZ_DICOM_DONE : OZ_DICOM_CUT_SHORT;
}

/* One-bit pixels are packed before they are deflated. RLE has them packed, or a byte each. */
static OzDicomStatus decode(const OzFrameReader *frames, const GByteArray *stream,
                            const OzPixelFormat *format, GByteArray *pixels) {
  size_t count = (size_t)format->columns * format->rows,
         size = (count * format->bits_allocated + 7) / 8;
  OzSyntax syntax = oz_gdcm_syntax(frames->gdcm);
  OzDicomStatus status = OZ_DICOM_DONE;
  if (syntax == OZ_SYNTAX_DEFLATED_FRAMES) {
    status = inflate_frame(stream, size, pixels);
  } else if (syntax == OZ_SYNTAX_PLAIN_FRAMES) {
    if (stream->len < size)
      return OZ_DICOM_CUT_SHORT;
    g_byte_array_append(g_byte_array_set_size(pixels, 0), stream->data, size);
  } else {
    status = oz_codestream_decode(frames->gdcm, stream, format, pixels);
    if (status != OZ_DICOM_CUT_SHORT || syntax != OZ_SYNTAX_RLE || format->bits_allocated != 1)
      return status;
    const OzPixelFormat packed = {.columns = (int)size, .rows = 1, .bits_allocated = 8};
    status = oz_codestream_decode(frames->gdcm, stream, &packed, pixels);
  }
  if (status == OZ_DICOM_DONE && format->bits_allocated == 1)
    unpack_bits(pixels, 0, count);
  return status;
}

static OzDicomStatus read_compressed(OzFrameReader *frames, const OzPixelFormat *format, int frame,
                                     GByteArray *pixels) {
  OzDicomStatus status =
      frames->fragments == NULL ? list_fragments(frames, format->n_frames) : OZ_DICOM_DONE;
  if (status != OZ_DICOM_DONE)
    return status;
  g_autoptr(GByteArray) stream = g_byte_array_new();
  for (guint i = frame; i < frames->fragments->len; i++) {
    const Fragment *fragment = &g_array_index(frames->fragments, Fragment, i);
    if (fragment->frame > frame)
      break;
    if (fragment->frame < frame)
      continue;
    g_byte_array_set_size(stream, stream->len + fragment->size);
    if (!read_at(frames, fragment->offset, stream->data + stream->len - fragment->size,
                 fragment->size))
      return OZ_DICOM_CUT_SHORT;
  }
  return decode(frames, stream, format, pixels);
}

/* The other bits of a pixel can hold anything, such as an overlay. */
#define KEEP_STORED_BITS(type, unsigned_type)                                                      \
  do {                                                                                             \
    for (size_t i = 0; i < count; i++)                                                             \
      ((type *)data)[i] = (type)((type)(((unsigned_type *)data)[i] << above) >> spare);            \
  } while (0)

static void keep_stored_bits(const OzPixelFormat *format, void *data) {
  size_t count = (size_t)format->columns * format->rows;
  int spare = format->bits_allocated - format->bits_stored;
  int above = format->bits_allocated - 1 - format->high_bit;
  if (spare == 0)
    return;
  switch (oz_pixel_format_scalar(format)) {
  case OZ_UINT8:
    KEEP_STORED_BITS(guint8, guint8);
    break;
  case OZ_INT8:
    KEEP_STORED_BITS(gint8, guint8);
    break;
  case OZ_UINT16:
    KEEP_STORED_BITS(guint16, guint16);
    break;
  case OZ_INT16:
    KEEP_STORED_BITS(gint16, guint16);
    break;
  case OZ_UINT32:
    KEEP_STORED_BITS(guint32, guint32);
    break;
  case OZ_INT32:
    KEEP_STORED_BITS(gint32, guint32);
    break;
  default:
    break;
  }
}

OzDicomStatus oz_frame_reader_read(OzFrameReader *frames, const OzPixelFormat *format, int frame,
                                   GByteArray *pixels) {
  guint32 length = 0;
  if (oz_gdcm_syntax(frames->gdcm) == OZ_SYNTAX_UNKNOWN)
    return OZ_DICOM_UNKNOWN_SYNTAX;
  if (!needs_whole_file(frames) && !find_pixel_data(frames, &length))
    return OZ_DICOM_CUT_SHORT;
  OzDicomStatus status = length == UNDEFINED_LENGTH
                             ? read_compressed(frames, format, frame, pixels)
                             : read_native(frames, length, format, frame, pixels);
  if (status == OZ_DICOM_DONE)
    keep_stored_bits(format, pixels->data);
  return status;
}
