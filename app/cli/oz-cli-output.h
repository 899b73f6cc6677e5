/* Lines for standard output and standard error. They are UTF-8 in every locale, and text from a
 * file cannot bring control characters into them. */
#pragma once

#include "app/cli/oz-cli.h"

/* Whether a terminal would act on this character, or reorder the line around it. */
gboolean oz_cli_is_control(gunichar c);

/* Valid UTF-8, with a visible mark for each control character. */
char *oz_cli_printable(const char *text);

/* One line of the result. */
void oz_cli_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
void oz_cli_print_gap(void);

/* Part of the result that is known to be printable. */
void oz_cli_write(const char *text);

/* One line on standard error. */
void oz_cli_tell(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* A line of our own, with its end. Allocates nothing. */
void oz_cli_tell_verbatim(const char *line);

/* Tells each of `warnings`, after `path` unless that is NULL. */
void oz_cli_warn(const char *path, const GPtrArray *warnings);

/* Shows how far a task is, if standard error is a terminal. The next line replaces it. */
void oz_cli_progress(const char *task, double fraction);

/* Tells the error and, for a question, the options that answer it. */
OzExit oz_cli_fail(const GError *error);

/* `status`, or a failure when the result could not be written. */
OzExit oz_cli_finish(OzExit status);
