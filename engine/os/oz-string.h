/* Searching and ordering that neither standard C nor GLib has. */
#pragma once

#include <string.h>

/* The first place in `data` that holds the bytes `wanted`, or NULL. */
static inline const void *oz_string_find_bytes(const void *data, size_t size, const void *wanted,
                                               size_t wanted_size) {
  return memmem(data, size, wanted, wanted_size);
}

/* Like strcmp(), but "case9" comes before "case10". It decides which shard a case belongs to, so it
 * must give the same order in every locale and on every system. */
static inline int oz_string_compare_natural(const char *a, const char *b) {
  return strverscmp(a, b);
}

/* Both are for an array of strings. The first goes by their bytes. */
static inline int oz_order_strings(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static inline int oz_order_strings_naturally(const void *a, const void *b) {
  return oz_string_compare_natural(*(const char *const *)a, *(const char *const *)b);
}
