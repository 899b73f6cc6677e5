#include "engine/labels/oz-runs.h"

/* Equal runs at equal distances, as a brush leaves them across the rows of a label map. `gap` is
 * the number of voxels skipped before each. */
typedef struct {
  guint64 gap, length, from, to, count;
} Group;

typedef struct {
  const guint8 *next, *end;
} Cursor;

GArray *oz_runs_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(OzRun));
}

static int compare_starts(gconstpointer first, gconstpointer second) {
  const OzRun *a = first, *b = second;
  return (a->start > b->start) - (a->start < b->start);
}

static gboolean is_sorted(const GArray *runs) {
  const OzRun *run = (const OzRun *)runs->data;
  for (guint i = 1; i < runs->len; i++)
    if (run[i].start < run[i - 1].start)
      return FALSE;
  return TRUE;
}

void oz_runs_tidy(GArray *runs, int row_length) {
  if (!is_sorted(runs))
    g_array_sort(runs, compare_starts);
  OzRun *run = (OzRun *)runs->data;
  guint kept = 0;
  for (guint i = 0; i < runs->len; i++) {
    OzRun *last = kept > 0 ? &run[kept - 1] : NULL;
    if (last != NULL && last->start + last->length == run[i].start && last->from == run[i].from &&
        last->to == run[i].to && run[i].start % row_length != 0)
      last->length += run[i].length;
    else
      run[kept++] = run[i];
  }
  g_array_set_size(runs, kept);
}

void oz_runs_reverse(GArray *runs) {
  for (guint i = 0; i < runs->len; i++) {
    OzRun *run = &g_array_index(runs, OzRun, i);
    *run = (OzRun){run->start, run->length, run->to, run->from};
  }
}

static void put_group(GByteArray *code, const Group *group) {
  const guint64 numbers[] = {group->gap, group->length, group->from, group->to, group->count};
  guint8 bytes[G_N_ELEMENTS(numbers) * 10];
  guint size = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
    guint64 rest = numbers[i];
    for (; rest >= 0x80; rest >>= 7)
      bytes[size++] = (rest & 0x7f) | 0x80;
    bytes[size++] = rest;
  }
  g_byte_array_append(code, bytes, size);
}

GBytes *oz_runs_encode(const GArray *runs) {
  g_autoptr(GByteArray) code = g_byte_array_new();
  Group group = {0};
  size_t position = 0;
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    const size_t gap = run->start - position;
    position = run->start + run->length;
    if (gap == group.gap && run->length == group.length && run->from == group.from &&
        run->to == group.to) {
      group.count++;
      continue;
    }
    if (group.count > 0)
      put_group(code, &group);
    group = (Group){gap, run->length, run->from, run->to, 1};
  }
  if (group.count > 0)
    put_group(code, &group);
  /* A copy, because the array has grown in powers of two. */
  return g_bytes_new(code->data, code->len);
}

static Cursor cursor_for(GBytes *code) {
  gsize size;
  const guint8 *data = g_bytes_get_data(code, &size);
  return (Cursor){data, size > 0 ? data + size : data};
}

static gboolean get_number(Cursor *cursor, guint64 *number) {
  *number = 0;
  for (int shift = 0; shift < 56 && cursor->next != cursor->end; shift += 7) {
    *number |= (guint64)(*cursor->next & 0x7f) << shift;
    if (*cursor->next++ < 0x80)
      return TRUE;
  }
  return FALSE;
}

static gboolean get_group(Cursor *cursor, Group *group) {
  return get_number(cursor, &group->gap) && get_number(cursor, &group->length) &&
         get_number(cursor, &group->from) && get_number(cursor, &group->to) &&
         get_number(cursor, &group->count);
}

gboolean oz_runs_check(GBytes *code, size_t n_voxels) {
  Group group;
  for (Cursor cursor = cursor_for(code); cursor.next != cursor.end;) {
    if (!get_group(&cursor, &group) || group.length == 0 || group.length > G_MAXUINT32 ||
        group.from > G_MAXUINT16 || group.to > G_MAXUINT16 ||
        group.count > n_voxels / (group.gap + group.length))
      return FALSE;
    n_voxels -= group.count * (group.gap + group.length);
  }
  return TRUE;
}

GArray *oz_runs_decode(GBytes *code) {
  GArray *runs = oz_runs_new();
  Group group;
  size_t position = 0;
  for (Cursor cursor = cursor_for(code); get_group(&cursor, &group);)
    for (guint64 i = 0; i < group.count; i++, position += group.gap + group.length)
      oz_runs_add(runs, position + group.gap, group.length, group.from, group.to);
  return runs;
}

void oz_runs_write(GBytes *code, guint16 *labels) {
  Group group;
  for (Cursor cursor = cursor_for(code); get_group(&cursor, &group);) {
    for (guint64 i = 0; i < group.count; i++, labels += group.gap + group.length)
      for (size_t voxel = 0; voxel < group.length; voxel++)
        labels[group.gap + voxel] = group.to;
  }
}
