#include "engine/edit/oz-paint-rules.h"

static gboolean allows(const OzPaintRules *rules, const OzRun *run, guint16 present) {
  if (present == run->to || oz_paint_rules_is_frozen(rules, run->to))
    return FALSE;
  return run->from == 0 ? oz_paint_rules_can_paint_over(rules, present)
                        : present == run->from && !oz_paint_rules_is_frozen(rules, present);
}

GArray *oz_paint_rules_filter(const OzPaintRules *rules, const guint16 *labels,
                              const GArray *edit) {
  GArray *runs = oz_runs_new();
  for (guint i = 0; i < edit->len; i++) {
    const OzRun *run = &g_array_index(edit, OzRun, i);
    const size_t limit = run->start + run->length;
    oz_runs_read_ahead((const OzRun *)edit->data, edit->len, i, labels);
    for (size_t start = run->start, end; start < limit; start = end) {
      end = oz_runs_find_end(labels, start, limit);
      if (allows(rules, run, labels[start]))
        oz_runs_add(runs, start, end - start, labels[start], run->to);
    }
  }
  return runs;
}
