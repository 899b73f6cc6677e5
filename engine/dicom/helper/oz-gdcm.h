/* All that we ask of GDCM. It can abort, throw or loop on a damaged file, so only the helper links
 * it. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#include "engine/dicom/oz-dicom-protocol.h"

typedef struct _OzGdcmFile OzGdcmFile;

typedef enum {
  OZ_SYNTAX_UNKNOWN,
  OZ_SYNTAX_LITTLE_ENDIAN,
  OZ_SYNTAX_BIG_ENDIAN,
  OZ_SYNTAX_DEFLATED,
  OZ_SYNTAX_DEFLATED_FRAMES,
  OZ_SYNTAX_PLAIN_FRAMES, /* encapsulated, but not compressed */
  OZ_SYNTAX_RLE,
  OZ_SYNTAX_JPEG,
  OZ_SYNTAX_JPEG_LS,
  OZ_SYNTAX_JPEG_2000,
} OzSyntax;

#define OZ_SYNTAX_UID_SIZE 65

/* Reads a file up to its pixels: from `bytes`, which must then outlive it, or else from `path`.
 * `file` is set only with OZ_DICOM_DONE, and `syntax_uid` wherever the file names one. */
OzDicomStatus oz_gdcm_open(const char *path, const char *bytes, size_t size,
                           char syntax_uid[OZ_SYNTAX_UID_SIZE], OzGdcmFile **file);
void oz_gdcm_free(OzGdcmFile *file);

OzSyntax oz_gdcm_syntax(const OzGdcmFile *file);

/* Where reading stopped: at the content of Pixel Data, if the file has that and is not deflated. */
goffset oz_gdcm_position(const OzGdcmFile *file);

/* For the pixels that do not lie there: reads the whole file, which then owns them. */
const void *oz_gdcm_load_pixels(OzGdcmFile *file, size_t *size);
gboolean oz_gdcm_has_float_pixels(const OzGdcmFile *file);

/* The value of an attribute in a sequence's first item, which lasts until the next call; or NULL.
 */
const void *oz_gdcm_item_value(OzGdcmFile *file, guint32 sequence, guint32 tag, size_t *size);

/* Is shown the attributes of oz-tags.h in order, with numbers in the machine's byte order. */
typedef struct _OzGdcmElementHandler OzGdcmElementHandler;
struct _OzGdcmElementHandler {
  void (*value)(OzGdcmElementHandler *handler, guint32 tag, const char *bytes, size_t size);
  guint (*begin)(OzGdcmElementHandler *handler,
                 guint32 tag); /* a sequence, or with tag 0 an item */
  void (*end)(OzGdcmElementHandler *handler, guint mark);
};

gboolean oz_gdcm_for_each_element(const OzGdcmFile *file, OzGdcmElementHandler *handler);

/* Decompresses one frame of 8, 16 or 32 bits a pixel. */
gboolean oz_gdcm_decode(const OzGdcmFile *file, const void *stream, size_t size,
                        const OzPixelFormat *format, void *pixels);

G_END_DECLS
