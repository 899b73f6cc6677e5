/* Changes of labels as runs of voxels, and their compact form in the history and the journal.
 *
 * A label edit is a GArray of OzRun that do not overlap, each within a row. A run whose `from` is 0
 * paints over whatever the rules allow; any other changes only that label. */
#pragma once

#include "engine/volume/oz-mask.h"

GArray *oz_runs_new(void);

static inline void oz_runs_add(GArray *runs, size_t start, size_t length, guint16 from,
                               guint16 to) {
  OzRun run = {start, (guint32)length, from, to};
  g_array_append_val(runs, run);
}

/* For a loop that is at run `i`. Each run lies in another row, which the processor does not
 * foresee. */
static inline void oz_runs_read_ahead(const OzRun *runs, size_t n_runs, size_t i,
                                      const guint16 *labels) {
  enum { RUNS_AHEAD = 8, VOXELS_PER_LINE = 32 };
  if (i + RUNS_AHEAD >= n_runs)
    return;
  const OzRun *run = &runs[i + RUNS_AHEAD];
  for (size_t n = 0; n < run->length; n += VOXELS_PER_LINE)
    __builtin_prefetch(labels + run->start + n);
  __builtin_prefetch(labels + run->start + run->length - 1);
}

/* The first index after `start` that holds another label, or `limit`. */
static inline size_t oz_runs_find_end(const guint16 *labels, size_t start, size_t limit) {
  const guint64 four = labels[start] * G_GUINT64_CONSTANT(0x0001000100010001);
  size_t end = start + 1;
  while (end + 4 <= limit && memcmp(labels + end, &four, sizeof four) == 0)
    end += 4;
  while (end < limit && labels[end] == labels[start])
    end++;
  return end;
}

/* Sorts runs that do not overlap, and joins those that continue one another in a row. */
void oz_runs_tidy(GArray *runs, int row_length);

/* Exchanges `from` and `to`. */
void oz_runs_reverse(GArray *runs);

/* For sorted runs. docs/development/stored-formats.md has the code. */
GBytes *oz_runs_encode(const GArray *runs);

/* Whether bytes from a file are such a code, and stay within a label map. */
gboolean oz_runs_check(GBytes *code, size_t n_voxels);

/* These need a valid code. */
GArray *oz_runs_decode(GBytes *code);
void oz_runs_write(GBytes *code, guint16 *labels);
