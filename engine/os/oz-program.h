/* Process start-up, and where the program's own files are. */
#pragma once

#include <glib.h>

/* Sets the locale and finds the translations. Call first in main(). */
void oz_program_init(void);

/* `in_build` below the build folder when the program runs from one, else `installed` below the
 * prefix of its installation. */
char *oz_program_folder(const char *in_build, const char *installed);
