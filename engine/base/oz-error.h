/* Failures that a file, disk or device can cause. Those of the system come as G_IO_ERROR. */
#pragma once

#include <gio/gio.h>

#define OZ_ERROR (oz_error_quark())

typedef enum {
  OZ_ERROR_CORRUPT,     /* a file breaks its format's rules, or ends early */
  OZ_ERROR_UNSUPPORTED, /* valid, but of a kind or size that we do not handle */
  OZ_ERROR_AMBIGUOUS,   /* the user must say how to read it */
  OZ_ERROR_MISMATCH,    /* two inputs do not belong together */
  OZ_ERROR_NO_MEMORY,
  OZ_ERROR_DEVICE,
  OZ_ERROR_NO_GPU, /* as on most machines, and so not worth a warning */
} OzError;

GQuark oz_error_quark(void);

/* Sets an OZ_ERROR and returns FALSE. */
gboolean oz_fail(GError **error, OzError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts "PATH: " before the message, unless it reports a cancellation. */
void oz_error_name_file(GError **error, const char *path);

/* Zeroed memory for sizes that come from a file. Free with g_free(). */
gpointer oz_try_alloc(size_t count, size_t size, GError **error) G_GNUC_MALLOC;
