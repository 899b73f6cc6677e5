#include "app/cli/oz-cli-output.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdio.h>

#include "engine/base/oz-question.h"
#include "engine/os/oz-program.h"

#define REPLACEMENT_CHARACTER 0xfffd
#define CLEAR_LINE "\r\033[K"

static int write_errno;
static gboolean shows_progress;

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

static void clear_progress(void) {
  if (shows_progress)
    fputs(CLEAR_LINE, stderr);
  shows_progress = FALSE;
}

void oz_cli_progress(const char *task, double fraction) {
  clear_progress();
  shows_progress = oz_program_has_terminal();
  if (shows_progress)
    /* Translators: a task, such as "Reading", and how far it is. */
    fprintf(stderr, _("%s: %.0f %%"), task, 100 * fraction);
}

void oz_cli_write(const char *text) {
  clear_progress();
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

void oz_cli_tell_verbatim(const char *line) {
  clear_progress();
  fputs(line, stderr);
}

void oz_cli_tell(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = format_line(format, arguments);
  va_end(arguments);
  oz_cli_tell_verbatim(line);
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

static void tell_choices(const GPtrArray *choices) {
  oz_cli_tell("%s", choices->len > 1 ? _("To go on, add one of these:") : _("To go on, add:"));
  g_auto(GStrv) options = g_new0(char *, choices->len + 1);
  int width = 0;
  for (guint i = 0; i < choices->len; i++) {
    const OzChoice *choice = choices->pdata[i];
    options[i] = g_strjoin(" ", choice->name, choice->value, NULL);
    width = MAX(width, (int)strlen(options[i]));
  }
  for (guint i = 0; i < choices->len; i++)
    oz_cli_tell("  --%-*s  %s", width, options[i], ((const OzChoice *)choices->pdata[i])->label);
}

OzExit oz_cli_fail(const GError *error) {
  /* Only a list of series has lines of its own; elsewhere a line break came from a file. */
  const gboolean is_list = g_error_matches(error, OZ_QUESTION, OZ_QUESTION_SERIES);
  g_auto(GStrv) lines = g_strsplit(error->message, "\n", is_list ? -1 : 1);
  for (char **line = lines; *line != NULL; line++)
    oz_cli_tell("%s%s", line == lines ? "organza-cli: " : "  ", *line);
  if (oz_question_get_choices(error) != NULL)
    tell_choices(oz_question_get_choices(error));
  return OZ_EXIT_FAILURE;
}

OzExit oz_cli_finish(OzExit status) {
  clear_progress();
  if (fflush(stdout) == EOF)
    write_errno = errno;
  if (write_errno == 0)
    return status;
  oz_cli_tell(_("organza-cli: Cannot write to standard output: %s"), g_strerror(write_errno));
  return OZ_EXIT_FAILURE;
}
