/* Process start-up, and where the program's own files are. */
#pragma once

#include <glib.h>

/* Sets the locale and finds the translations. Call first in main(). */
void oz_program_init(void);

/* The path of the running program. */
char *oz_program_get_path(GError **error);

/* The path, size and time of change of the program and of each library that it has loaded. */
char *oz_program_describe_libraries(void);

/* Whether standard error goes to a terminal. */
gboolean oz_program_has_terminal(void);

/* `in_build` below the build folder when the program runs from one, else `installed` below the
 * prefix of its installation. */
char *oz_program_folder(const char *in_build, const char *installed);
