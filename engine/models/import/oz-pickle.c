/* The opcodes are those of Python's pickletools. */
#include "engine/models/import/oz-pickle.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"

#define LONGEST_NAME 256
/* What an empty list or dictionary takes, in values. */
#define COST_OF_CONTAINER 8

static const OzPickleValue other = {OZ_PICKLE_OTHER, 0, 0};

/* A text's `number` is its place in the bytes, that of a list or a dictionary is its place among
 * the containers, and that of anything else with items is the place of the first. */
struct _OzPickle {
  GBytes *bytes;
  const guint8 *data;
  GArray *items;
  GPtrArray *containers;
  OzPickleValue root;
};

typedef struct {
  OzPickle *pickle;
  size_t at, size;
  GArray *stack, *marks, *memo;
  size_t cost; /* the values that are kept beside the stack */
  gboolean is_damaged;
} Parser;

static GArray *values_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(OzPickleValue));
}

/* Reading values */

static gboolean is_container(OzPickleValue value) {
  return value.kind == OZ_PICKLE_LIST || value.kind == OZ_PICKLE_DICT;
}

guint oz_pickle_count(const OzPickle *self, OzPickleValue value) {
  if (is_container(value))
    return ((GArray *)self->containers->pdata[value.number])->len;
  return value.kind != OZ_PICKLE_TEXT ? value.length : 0;
}

OzPickleValue oz_pickle_get_item(const OzPickle *self, OzPickleValue value, guint index) {
  if (index >= oz_pickle_count(self, value))
    return other;
  if (is_container(value))
    return g_array_index((GArray *)self->containers->pdata[value.number], OzPickleValue, index);
  return g_array_index(self->items, OzPickleValue, value.number + index);
}

static gboolean is_text(const OzPickle *self, OzPickleValue value, const char *text) {
  return value.kind == OZ_PICKLE_TEXT && value.length == strlen(text) &&
         memcmp(self->data + value.number, text, value.length) == 0;
}

OzPickleValue oz_pickle_get_member(const OzPickle *self, OzPickleValue dict, const char *key) {
  for (guint n = dict.kind == OZ_PICKLE_DICT ? oz_pickle_count(self, dict) / 2 : 0; n-- > 0;)
    if (is_text(self, oz_pickle_get_item(self, dict, 2 * n), key))
      return oz_pickle_get_item(self, dict, 2 * n + 1);
  return other;
}

char *oz_pickle_dup_name(const OzPickle *self, OzPickleValue value) {
  if (value.kind != OZ_PICKLE_TEXT || value.length > LONGEST_NAME)
    return NULL;
  return g_utf8_make_valid((const char *)self->data + value.number, value.length);
}

gboolean oz_pickle_is_global(const OzPickle *self, OzPickleValue value, const char *module,
                             const char *name) {
  return value.kind == OZ_PICKLE_GLOBAL &&
         is_text(self, oz_pickle_get_item(self, value, 0), module) &&
         is_text(self, oz_pickle_get_item(self, value, 1), name);
}

OzPickleValue oz_pickle_get_root(const OzPickle *self) {
  return self->root;
}

/* The bytes. After damage these go on giving harmless values. */

static OzPickleValue take_text(Parser *p, guint64 length) {
  p->is_damaged |= length > p->size - p->at;
  if (p->is_damaged)
    return other;
  p->at += length;
  return (OzPickleValue){OZ_PICKLE_TEXT, (guint32)length, (gint64)(p->at - length)};
}

static guint64 take_number(Parser *p, int n_bytes) {
  const OzPickleValue bytes = take_text(p, n_bytes);
  guint64 number = 0;
  for (guint i = bytes.length; i-- > 0;)
    number = number << 8 | p->pickle->data[bytes.number + i];
  return number;
}

static OzPickleValue take_line(Parser *p) {
  const guint8 *start = p->pickle->data + p->at, *end = memchr(start, '\n', p->size - p->at);
  const OzPickleValue line = take_text(p, end != NULL ? (guint64)(end - start) : G_MAXUINT64);
  take_text(p, 1);
  return line;
}

static OzPickleValue integer(gint64 number) {
  return (OzPickleValue){OZ_PICKLE_INT, 0, number};
}

static OzPickleValue take_long(Parser *p, guint64 n_bytes) {
  if (n_bytes > sizeof(gint64)) {
    take_text(p, n_bytes);
    return other;
  }
  guint64 number = take_number(p, (int)n_bytes);
  if (n_bytes > 0 && (number >> (8 * n_bytes - 1)) != 0)
    number |= G_MAXUINT64 << (8 * n_bytes - 1);
  return integer((gint64)number);
}

/* The stack */

static void push(Parser *p, OzPickleValue value) {
  g_array_append_val(p->stack, value);
}

/* The place of the first of the top `count` values. */
static guint find_top(Parser *p, guint count) {
  p->is_damaged |= count > p->stack->len;
  return p->is_damaged ? p->stack->len : p->stack->len - count;
}

static guint take_mark(Parser *p) {
  p->is_damaged |= p->marks->len == 0;
  if (p->is_damaged)
    return p->stack->len;
  const guint mark = g_array_index(p->marks, guint, p->marks->len - 1);
  g_array_set_size(p->marks, p->marks->len - 1);
  return find_top(p, p->stack->len - mark);
}

static OzPickleValue peek(Parser *p, guint place) {
  p->is_damaged |= place >= p->stack->len;
  return p->is_damaged ? other : g_array_index(p->stack, OzPickleValue, place);
}

static void drop(Parser *p, guint first) {
  g_array_set_size(p->stack, first);
}

/* Moves the values from `first` on to the end of an array. */
static void move(Parser *p, guint first, GArray *array) {
  p->cost += p->stack->len - first;
  if (first < p->stack->len)
    g_array_append_vals(array, &g_array_index(p->stack, OzPickleValue, first),
                        p->stack->len - first);
  drop(p, first);
}

/* Replaces the values from `first` on with one that has them as its items. */
static void gather(Parser *p, OzPickleKind kind, guint first) {
  OzPickle *pickle = p->pickle;
  OzPickleValue value = {kind, p->stack->len - first, pickle->items->len};
  if (is_container(value)) {
    value.number = pickle->containers->len;
    g_ptr_array_add(pickle->containers, values_new());
    p->cost += COST_OF_CONTAINER;
  }
  move(p, first, is_container(value) ? pickle->containers->pdata[value.number] : pickle->items);
  push(p, value);
}

/* Adds them to the value below, if that is of this kind. */
static void extend(Parser *p, OzPickleKind kind, guint first) {
  const OzPickleValue target = peek(p, first - 1);
  if (target.kind == kind)
    move(p, first, p->pickle->containers->pdata[target.number]);
  else
    drop(p, first);
}

static void replace_with_other(Parser *p, guint first) {
  drop(p, first);
  push(p, other);
}

static void call(Parser *p) {
  const guint first = find_top(p, 2);
  if (!oz_pickle_is_global(p->pickle, peek(p, first), "collections", "OrderedDict")) {
    gather(p, OZ_PICKLE_CALL, first);
    return;
  }
  drop(p, first);
  gather(p, OZ_PICKLE_DICT, first);
}

/* Python numbers what it memorises in order. */
static void memorise(Parser *p, guint64 place) {
  const OzPickleValue value = peek(p, p->stack->len - 1);
  p->is_damaged |= place > p->memo->len;
  if (place == p->memo->len)
    g_array_append_val(p->memo, value);
  else if (!p->is_damaged)
    g_array_index(p->memo, OzPickleValue, place) = value;
}

static void recall(Parser *p, guint64 place) {
  p->is_damaged |= place >= p->memo->len;
  push(p, p->is_damaged ? other : g_array_index(p->memo, OzPickleValue, place));
}

static void skip(Parser *p, guint64 length) {
  take_text(p, length);
  push(p, other);
}

/* clang-format off */
static void step(Parser *p, guint8 opcode) {
  switch (opcode) {
  case 0x80: take_number(p, 1); break;                              /* PROTO */
  case 0x95: take_number(p, 8); break;                              /* FRAME */
  case '(': g_array_append_val(p->marks, p->stack->len); break;     /* MARK */
  case '0': case 'b': drop(p, find_top(p, 1)); break;               /* POP, BUILD */
  case '1': case 0x90: drop(p, take_mark(p)); break;                /* POP_MARK, ADDITEMS */
  case '2': push(p, peek(p, p->stack->len - 1)); break;             /* DUP */

  case 'N': case 0x8f: push(p, other); break;                       /* NONE, EMPTY_SET */
  case 0x88: case 0x89: push(p, integer(opcode == 0x88)); break;    /* NEWTRUE, NEWFALSE */
  case 'K': push(p, integer((gint64)take_number(p, 1))); break;     /* BININT1 */
  case 'M': push(p, integer((gint64)take_number(p, 2))); break;     /* BININT2 */
  case 'J': push(p, take_long(p, 4)); break;                        /* BININT */
  case 0x8a: push(p, take_long(p, take_number(p, 1))); break;       /* LONG1 */
  case 0x8b: push(p, take_long(p, take_number(p, 4))); break;       /* LONG4 */
  case 'G': skip(p, 8); break;                                      /* BINFLOAT */
  case 'U': case 0x8c: push(p, take_text(p, take_number(p, 1))); break; /* SHORT_BINSTRING, -UNICODE */
  case 'T': case 'X': push(p, take_text(p, take_number(p, 4))); break;  /* BINSTRING, BINUNICODE */
  case 'C': skip(p, take_number(p, 1)); break;                      /* SHORT_BINBYTES */
  case 'B': skip(p, take_number(p, 4)); break;                      /* BINBYTES */
  case 0x8e: case 0x96: skip(p, take_number(p, 8)); break;          /* BINBYTES8, BYTEARRAY8 */

  case ')': gather(p, OZ_PICKLE_TUPLE, p->stack->len); break;       /* EMPTY_TUPLE */
  case 't': gather(p, OZ_PICKLE_TUPLE, take_mark(p)); break;        /* TUPLE */
  case 0x85: case 0x86: case 0x87:                                  /* TUPLE1 to TUPLE3 */
    gather(p, OZ_PICKLE_TUPLE, find_top(p, opcode - 0x84)); break;
  case ']': gather(p, OZ_PICKLE_LIST, p->stack->len); break;        /* EMPTY_LIST */
  case 'a': extend(p, OZ_PICKLE_LIST, find_top(p, 1)); break;       /* APPEND */
  case 'e': extend(p, OZ_PICKLE_LIST, take_mark(p)); break;         /* APPENDS */
  case '}': gather(p, OZ_PICKLE_DICT, p->stack->len); break;        /* EMPTY_DICT */
  case 's': extend(p, OZ_PICKLE_DICT, find_top(p, 2)); break;       /* SETITEM */
  case 'u': extend(p, OZ_PICKLE_DICT, take_mark(p)); break;         /* SETITEMS */
  case 0x91: replace_with_other(p, take_mark(p)); break;            /* FROZENSET */

  case 'c':                                                         /* GLOBAL */
    push(p, take_line(p));
    push(p, take_line(p));
    G_GNUC_FALLTHROUGH;
  case 0x93: gather(p, OZ_PICKLE_GLOBAL, find_top(p, 2)); break;    /* STACK_GLOBAL */
  case 'R': call(p); break;                                         /* REDUCE */
  case 0x81: replace_with_other(p, find_top(p, 2)); break;          /* NEWOBJ */
  case 0x92: replace_with_other(p, find_top(p, 3)); break;          /* NEWOBJ_EX */
  case 'Q': gather(p, OZ_PICKLE_PERSISTENT, find_top(p, 1)); break; /* BINPERSID */

  case 'q': memorise(p, take_number(p, 1)); break;                  /* BINPUT */
  case 'r': memorise(p, take_number(p, 4)); break;                  /* LONG_BINPUT */
  case 0x94: memorise(p, p->memo->len); break;                      /* MEMOIZE */
  case 'h': recall(p, take_number(p, 1)); break;                    /* BINGET */
  case 'j': recall(p, take_number(p, 4)); break;                    /* LONG_BINGET */
  default: p->is_damaged = TRUE;
  }
}
/* clang-format on */

OzPickle *oz_pickle_parse(GBytes *bytes, GError **error) {
  g_autoptr(OzPickle) self = g_new(OzPickle, 1);
  *self = (OzPickle){.bytes = g_bytes_ref(bytes),
                     .data = g_bytes_get_data(bytes, NULL),
                     .items = values_new(),
                     .containers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
  g_autoptr(GArray) stack = values_new(), memo = values_new();
  g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(guint));
  Parser p = {self, 0, MIN(g_bytes_get_size(bytes), G_MAXUINT32), stack, marks, memo, 0, FALSE};
  for (guint8 opcode; (opcode = (guint8)take_number(&p, 1)) != '.' && !p.is_damaged;) {
    step(&p, opcode);
    if (p.cost + stack->len + marks->len + memo->len > OZ_PICKLE_MAX_VALUES) {
      oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The checkpoint lists too many values"));
      return NULL;
    }
  }
  self->root = peek(&p, stack->len - 1);
  if (!p.is_damaged)
    return g_steal_pointer(&self);
  oz_fail(error, OZ_ERROR_CORRUPT, _("The checkpoint is damaged"));
  return NULL;
}

void oz_pickle_free(OzPickle *self) {
  g_bytes_unref(self->bytes);
  g_array_unref(self->items);
  g_ptr_array_unref(self->containers);
  g_free(self);
}
