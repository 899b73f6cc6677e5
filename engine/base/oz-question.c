#include "engine/base/oz-question.h"

#include <math.h>

typedef struct {
  GPtrArray *choices, *series;
  int count;
} OzQuestionPrivate;

static void choice_free(gpointer data) {
  OzChoice *choice = data;
  g_free(choice->label);
  g_free(choice->value);
  g_free(choice);
}

static void oz_question_private_init(OzQuestionPrivate *question) {
  question->choices = g_ptr_array_new_with_free_func(choice_free);
}

static void oz_question_private_clear(OzQuestionPrivate *question) {
  g_ptr_array_unref(question->choices);
  g_clear_pointer(&question->series, g_ptr_array_unref);
}

static void oz_question_private_copy(const OzQuestionPrivate *from, OzQuestionPrivate *to) {
  g_ptr_array_unref(to->choices);
  to->choices = g_ptr_array_ref(from->choices);
  to->series = from->series != NULL ? g_ptr_array_ref(from->series) : NULL;
  to->count = from->count;
}

G_DEFINE_EXTENDED_ERROR(OzQuestion, oz_question)

gboolean oz_ask(GError **error, OzQuestion question, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(OZ_QUESTION, (int)question, format, arguments));
  va_end(arguments);
  return FALSE;
}

static void add_choice(GError **error, const char *name, const char *value, const char *label,
                       gboolean is_blank) {
  if (error == NULL)
    return;
  OzChoice *choice = g_new(OzChoice, 1);
  *choice = (OzChoice){g_strdup(label), name, g_strdup(value), is_blank};
  g_ptr_array_add(oz_question_get_private(*error)->choices, choice);
}

void oz_question_add_choice(GError **error, const char *name, const char *value,
                            const char *label) {
  add_choice(error, name, value, label, FALSE);
}

void oz_question_add_blank(GError **error, const char *name, const char *blank, const char *label) {
  add_choice(error, name, blank, label, TRUE);
}

const GPtrArray *oz_question_get_choices(const GError *error) {
  return error->domain == OZ_QUESTION ? oz_question_get_private(error)->choices : NULL;
}

void oz_question_set_count(GError **error, int count) {
  if (error != NULL)
    oz_question_get_private(*error)->count = count;
}

int oz_question_get_count(const GError *error) {
  return oz_question_get_private(error)->count;
}

void oz_question_set_series(GError **error, GPtrArray *series) {
  if (error != NULL)
    oz_question_get_private(*error)->series = g_ptr_array_ref(series);
}

GPtrArray *oz_question_get_series(const GError *error) {
  return oz_question_get_private(error)->series;
}

char *oz_answers_add(const char *answers, const char *name, const char *value) {
  GString *all = g_string_new(answers);
  g_string_append_printf(all, "%s%s", all->len > 0 ? " " : "", name);
  if (value != NULL)
    g_string_append_uri_escaped(g_string_append_c(all, '='), value, NULL, FALSE);
  return g_string_free(all, FALSE);
}

char *oz_answers_add_number(const char *answers, const char *name, double value) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return oz_answers_add(answers, name, g_ascii_dtostr(text, sizeof text, value));
}

char *oz_answers_get(const char *answers, const char *name) {
  g_auto(GStrv) words = g_strsplit(answers != NULL ? answers : "", " ", -1);
  const char *value = NULL;
  for (char **word = words; *word != NULL; word++) {
    size_t length = strcspn(*word, "=");
    if (length == strlen(name) && g_str_has_prefix(*word, name))
      value = *word + length + ((*word)[length] == '=');
  }
  return g_uri_unescape_string(value, NULL);
}

gboolean oz_answers_have(const char *answers, const char *name) {
  g_autofree char *value = oz_answers_get(answers, name);
  return value != NULL;
}

double oz_answers_get_number(const char *answers, const char *name) {
  g_autofree char *value = oz_answers_get(answers, name);
  char *end = value;
  double number = value != NULL ? g_ascii_strtod(value, &end) : NAN;
  return end != value && *end == '\0' ? number : NAN;
}
