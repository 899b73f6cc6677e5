#include "oz-cli-output.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdio.h>

#define REPLACEMENT_CHARACTER 0xfffd

static int write_errno;

gboolean oz_cli_is_control(gunichar c) {
  return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *oz_cli_printable(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *printable = g_string_new(NULL);
  for (const char *next = valid; *next != '\0'; next = g_utf8_next_char(next)) {
    gunichar c = g_utf8_get_char(next);
    g_string_append_unichar(printable, oz_cli_is_control(c) ? REPLACEMENT_CHARACTER : c);
  }
  return g_string_free(printable, FALSE);
}

G_GNUC_PRINTF(1, 0) static char *format_line(const char *format, va_list arguments) {
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  g_autofree char *printable = oz_cli_printable(text);
  return g_strconcat(g_strchomp(printable), "\n", NULL);
}

void oz_cli_write(const char *text) {
  if (fputs(text, stdout) == EOF)
    write_errno = errno;
}

void oz_cli_print(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = format_line(format, arguments);
  va_end(arguments);
  oz_cli_write(line);
}

void oz_cli_print_gap(void) {
  oz_cli_write("\n");
}

void oz_cli_tell(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = format_line(format, arguments);
  va_end(arguments);
  fputs(line, stderr);
}

void oz_cli_warn(const char *path, const GPtrArray *warnings) {
  for (guint i = 0; i < warnings->len; i++) {
    const char *warning = warnings->pdata[i];
    if (path != NULL)
      oz_cli_tell(_("Warning: %s: %s"), path, warning);
    else
      oz_cli_tell(_("Warning: %s"), warning);
  }
}

OzExit oz_cli_fail(const GError *error) {
  oz_cli_tell("organza-cli: %s", error->message);
  return OZ_EXIT_FAILURE;
}

OzExit oz_cli_finish(OzExit status) {
  if (fflush(stdout) == EOF)
    write_errno = errno;
  if (write_errno == 0)
    return status;
  oz_cli_tell(_("organza-cli: Cannot write to standard output: %s"), g_strerror(write_errno));
  return OZ_EXIT_FAILURE;
}
