/* A PDF as a DICOM document. */
#pragma once

#include <gio/gio.h>

#include "engine/volume/oz-image.h"

/* It joins the image's study. Otherwise this is as oz_object_save(). */
gboolean oz_pdf_object_write(const OzImage *image, GBytes *pdf, const char *path,
                             GPtrArray *warnings, GCancellable *cancellable, GError **error);
