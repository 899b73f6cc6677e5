/* The helper's side of oz-dicom-protocol.h. */
#include <errno.h>
#include <stdlib.h>

#include "engine/dicom/helper/oz-frame-reader.h"
#include "engine/dicom/helper/oz-header.h"
#include "engine/dicom/oz-lut.h"
#include "engine/os/oz-file-stamp.h"
#include "engine/os/oz-helper-child.h"

#define MEGABYTE ((size_t)1 << 20)

typedef struct {
  OzFrameReader frames; /* of the last request, as the next often asks for the same file */
  GByteArray *pixels, *content;
} Helper;

/* What a request may take, when the limit that the user has set leaves less than that; else 0. */
static size_t allowance_denied = G_MAXSIZE;

/* GDCM allocates whatever a length in the file says, and some damage makes it loop for ever. Each
 * request gets many times the memory and processor time that a sound file of its size needs. A slow
 * disk or a busy machine uses up neither. */
static void set_allowance(const Helper *helper, const OzDicomRequest *request) {
  const OzPixelFormat *format = &request->format;
  const size_t size = request->is_held
                          ? (size_t)helper->frames.size
                          : request->unpacked_size + oz_file_stamp_take(request->path).size;
  size_t count = (size_t)format->columns * format->rows;
  size_t bytes = 16 * (size + count) + count * format->n_frames * format->bits_allocated / 2;
  const size_t allowance = 512 * MEGABYTE + 2 * bytes;
  allowance_denied = oz_helper_child_limit_memory(allowance) ? 0 : allowance;
  oz_helper_child_limit_time(5 + bytes / (32 * MEGABYTE));
}

static OzDicomStatus answer_header(Helper *helper) {
  if (!oz_header_pack(helper->frames.gdcm, helper->content))
    return OZ_DICOM_DAMAGED;
  if (oz_frame_reader_has_pixels(&helper->frames))
    oz_dataset_put(helper->content, OZ_TAG_PIXEL_DATA,
                   oz_gdcm_has_float_pixels(helper->frames.gdcm) ? "FLOAT" : "INTEGER");
  return OZ_DICOM_DONE;
}

static gboolean read_modality_lut(OzGdcmFile *file, const OzPixelFormat *format, OzLut *lut) {
  guint16 descriptor[3];
  size_t size = 0;
  const void *bytes = oz_gdcm_item_value(file, OZ_TAG_MODALITY_LUT, OZ_TAG_LUT_DESCRIPTOR, &size);
  if (bytes == NULL || size != sizeof descriptor)
    return FALSE;
  memcpy(descriptor, bytes, sizeof descriptor);
  bytes = oz_gdcm_item_value(file, OZ_TAG_MODALITY_LUT, OZ_TAG_LUT_DATA, &size);
  if (bytes == NULL || !oz_lut_init(lut, descriptor, bytes, size))
    return FALSE;
  if (format->is_signed || lut->first >> MIN(format->bits_stored, 16) != 0)
    lut->first = (gint16)lut->first;
  return TRUE;
}

static gboolean look_up(OzGdcmFile *file, const OzDicomRequest *request, float *values, int count) {
  g_auto(OzLut) lut = {0};
  if (!read_modality_lut(file, &request->format, &lut))
    return FALSE;
  for (int i = 0; i < count; i++)
    values[i] = (float)(oz_lut_apply(&lut, values[i]) * request->slope + request->intercept);
  return TRUE;
}

/* The frame is still in the processor's cache, and the parent need not touch every page. */
static void put_range(const Helper *helper, int count, OzScalar scalar, const void *data) {
  OzPixelRange range = {0};
  switch (scalar) {
#define FIND_RANGE(name, type)                                                                     \
  case name: {                                                                                     \
    type low = *(const type *)data, high = low;                                                    \
    for (int i = 0; (name) < OZ_FLOAT32 && i < count; i++) {                                       \
      low = MIN(low, ((const type *)data)[i]);                                                     \
      high = MAX(high, ((const type *)data)[i]);                                                   \
    }                                                                                              \
    range = (OzPixelRange){(double)low, (double)high};                                             \
    break;                                                                                         \
  }
    OZ_FOR_EACH_SCALAR(FIND_RANGE)
#undef FIND_RANGE
  }
  g_byte_array_append(helper->content, (const guint8 *)&range, sizeof range);
}

/* Writing is quicker than filling a mapping, and keeps the volume out of our own memory. */
static OzDicomStatus put_voxels(const Helper *helper, const OzDicomRequest *request) {
  int count = request->format.columns * request->format.rows;
  OzVoxels voxels = {helper->pixels->data, oz_pixel_format_scalar(&request->format),
                     request->use_lut ? 1 : request->slope,
                     request->use_lut ? 0 : request->intercept};
  g_autofree float *values = request->rescale ? g_new(float, count) : NULL;
  if (request->rescale)
    oz_voxels_read(&voxels, 0, 1, count, values);
  if (request->rescale && request->use_lut && !look_up(helper->frames.gdcm, request, values, count))
    return OZ_DICOM_DAMAGED;
  size_t size = count * oz_scalar_size(request->rescale ? OZ_FLOAT32 : voxels.type);
  const void *data = request->rescale ? values : voxels.data;
  if (request->as_content) {
    g_byte_array_append(helper->content, data, size);
    return OZ_DICOM_DONE;
  }
  put_range(helper, count, request->rescale ? OZ_FLOAT32 : voxels.type, data);
  if (oz_shared_memory_write(oz_helper_child_shared_memory(), request->offset, data, size, NULL))
    return OZ_DICOM_DONE;
  errno = ENOMEM;
  return OZ_DICOM_SYSTEM_ERROR;
}

static void put_runs(Helper *helper, const OzPixelFormat *format) {
  size_t width = oz_scalar_size(oz_pixel_format_scalar(format)), size = format->columns * width;
  for (int y = 0; y < format->rows; y++) {
    const guint8 *row = helper->pixels->data + y * size;
    if (row[0] == 0 && memcmp(row, row + 1, size - 1) == 0)
      continue;
    OzPixelRun run = {.y = y};
    for (int x = 0; x <= format->columns; x++) {
      guint16 value = x == format->columns ? 0 : width == 1 ? row[x] : ((const guint16 *)row)[x];
      if (value == run.value)
        continue;
      run.length = x - run.x;
      if (run.value != 0)
        g_byte_array_append(helper->content, (const guint8 *)&run, sizeof run);
      run = (OzPixelRun){x, y, 0, value};
    }
  }
}

static OzDicomStatus open_file(OzFrameReader *frames, const OzDicomRequest *request) {
  if (request->is_held || (frames->gdcm != NULL && request->unpacked_size == 0 &&
                           g_str_equal(frames->path, request->path)))
    return OZ_DICOM_DONE;
  oz_frame_reader_close(frames);
  if (request->unpacked_size == 0)
    return oz_frame_reader_open(frames, request->path);
  char *bytes = g_malloc(request->unpacked_size);
  if (!oz_helper_child_receive(bytes, request->unpacked_size))
    _Exit(0);
  return oz_frame_reader_open_bytes(frames, request->path, bytes, request->unpacked_size);
}

static OzDicomStatus answer(Helper *helper, const OzDicomRequest *request) {
  OzDicomStatus status = open_file(&helper->frames, request);
  if (status != OZ_DICOM_DONE)
    return status;
  if (request->kind == OZ_ASK_HEADER)
    return answer_header(helper);
  status = oz_frame_reader_read(&helper->frames, &request->format, request->frame, helper->pixels);
  if (status != OZ_DICOM_DONE)
    return status;
  if (request->kind == OZ_ASK_VOXELS)
    return put_voxels(helper, request);
  put_runs(helper, &request->format);
  return OZ_DICOM_DONE;
}

void oz_dicom_helper_out_of_memory(size_t size) {
  if (size >= allowance_denied)
    return;
  oz_helper_child_send(&(OzDicomReply){OZ_DICOM_SYSTEM_ERROR, ENOMEM, 0}, sizeof(OzDicomReply));
  _Exit(1);
}

int oz_dicom_helper_main(void) {
  oz_helper_child_init();
  /* The codecs allocate several frames' worth for each frame: keep that memory between them. */
  oz_helper_child_keep_freed_memory();

  Helper helper = {.pixels = g_byte_array_new(), .content = g_byte_array_new()};
  OzDicomRequest request;
  while (oz_helper_child_receive(&request, sizeof request)) {
    set_allowance(&helper, &request);
    g_byte_array_set_size(helper.content, 0);
    OzDicomReply reply = {.status = answer(&helper, &request)};
    reply.system_error = errno;
    if (reply.status == OZ_DICOM_UNKNOWN_SYNTAX)
      g_byte_array_append(helper.content, (const guint8 *)helper.frames.syntax_uid,
                          strlen(helper.frames.syntax_uid));
    reply.size = helper.content->len;
    if (!oz_helper_child_send(&reply, sizeof reply) ||
        !oz_helper_child_send(helper.content->data, reply.size))
      break;
  }
  oz_frame_reader_close(&helper.frames);
  g_byte_array_unref(helper.pixels);
  g_byte_array_unref(helper.content);
  return 0;
}
