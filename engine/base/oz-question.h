/* Where a file is ambiguous, opening it fails with a question: a GError whose message names the
 * cause and which carries the choices. The window shows them as buttons and the command line as
 * options. The caller adds the chosen one to its answers, and opens the file again.
 *
 * Answers are text, such as "series=2 frame=4 trust-position", so they can be stored as they are.
 * Each is named like its command-line option. NULL is no answers. */
#pragma once

#include "engine/base/oz-error.h"

#define OZ_QUESTION (oz_question_quark())

typedef enum {
  OZ_QUESTION_SERIES,       /* a folder holds several */
  OZ_QUESTION_DATA_FILE,    /* a header names a file that may be none of its own */
  OZ_QUESTION_NOT_LABELS,   /* a scan or a probability map, opened as a mask */
  OZ_QUESTION_NEEDS_IMAGE,  /* contours have no grid of their own */
  OZ_QUESTION_LAYER,        /* a file holds several masks, and one is needed */
  OZ_QUESTION_FRAME,        /* the mask has one frame and its image several, or the reverse */
  OZ_QUESTION_RESET_HEADER, /* the same size, but no true position */
  OZ_QUESTION_UNRELATED,    /* another frame of reference, or an unrelated grid */
  OZ_QUESTION_NO_OVERLAP,
  OZ_QUESTION_FORM,    /* a qform and an sform disagree about the orientation */
  OZ_QUESTION_ONE_HOT, /* what could be frames looks like a channel for each structure */
} OzQuestion;

typedef struct {
  char *label;       /* translated: what this choice does, as a sentence without its full stop */
  const char *name;  /* of the answer */
  char *value;       /* NULL when the answer takes none */
  gboolean is_blank; /* `value` only stands for one that the user must give, such as "N" */
} OzChoice;

GQuark oz_question_quark(void);

/* Sets the error and returns FALSE. */
gboolean oz_ask(GError **error, OzQuestion question, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Both add a choice to the question that was just asked. `name` must be static. */
void oz_question_add_choice(GError **error, const char *name, const char *value, const char *label);
void oz_question_add_blank(GError **error, const char *name, const char *blank, const char *label);

/* OzChoice, the likeliest first; NULL when the error is no question. */
const GPtrArray *oz_question_get_choices(const GError *error);

/* With OZ_QUESTION_FRAME, how many there are to choose from. */
void oz_question_set_count(GError **error, int count);
int oz_question_get_count(const GError *error);

/* With OZ_QUESTION_SERIES, the OzDicomSeries to choose from. The question takes a reference. */
void oz_question_set_series(GError **error, GPtrArray *series);
GPtrArray *oz_question_get_series(const GError *error);

/* New answers, in which this one overrules any other of its name. `value` can be NULL. */
char *oz_answers_add(const char *answers, const char *name, const char *value);
char *oz_answers_add_number(const char *answers, const char *name, double value);

/* The value, "" for an answer without one, or NULL. */
char *oz_answers_get(const char *answers, const char *name);
gboolean oz_answers_have(const char *answers, const char *name);

/* NaN when there is no such number. */
double oz_answers_get_number(const char *answers, const char *name);
