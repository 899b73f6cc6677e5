/* The parsers that we wrote, each behind a function that takes any bytes. Whatever they are, it
 * must return, free what it took, and either fail with a message or give something sound. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name; /* also of its folder in cases/ */
  /* `path` is a scratch file, alone in its folder. Returns whether the bytes were accepted. */
  gboolean (*run)(GBytes *bytes, const char *path);
} OzFuzzTarget;

/* Ends with one that has no name. */
extern const OzFuzzTarget oz_fuzz_targets[];
