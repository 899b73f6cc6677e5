/* Kinds of structures that come in dozens, and that lists therefore fold together. */
#pragma once

#include <glib.h>

typedef struct {
  const char *key;          /* stable, such as "ribs" */
  const char *name;         /* English; _() translates it */
  const char *const *words; /* a term belongs to it if its key holds one of these */
} OzTermGroup;

/* By a term's key. NULL for one that is in none, and for NULL. */
const OzTermGroup *oz_term_get_group(const char *key);
