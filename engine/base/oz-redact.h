/* Takes the names of files and people out of the program's own messages, and keeps their causes.
 *
 * A message names a file in one of three ways: between quotation marks, as a part between colons
 * that ends in a file's name, or as a path. New messages must keep to these. */
#pragma once

#include <glib.h>

/* `secrets` also go wherever they stand as whole words, in any case. A quotation that is one of
 * `harmless` stays. Returns valid UTF-8. */
char *oz_redact(const char *text, const char *const *secrets, const char *const *harmless);
