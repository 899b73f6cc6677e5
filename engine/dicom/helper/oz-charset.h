/* DICOM's character sets. */
#pragma once

#include <glib.h>

/* UTF-8 of `text`, which is encoded as the Specific Character Set `terms` says. */
char *oz_charset_to_utf8(const char *terms, const char *text);
