/* Python's pickles, protocols 2 to 5, read as plain data. A pickle is a program that can call any
 * function. Here a call only becomes a value that records what would have been called. */
#pragma once

#include <glib.h>

/* A checkpoint's log of 4,000 epochs with 117 classes has about half as many. */
#define OZ_PICKLE_MAX_VALUES (16 << 20)

typedef enum {
  OZ_PICKLE_OTHER, /* what nobody needs, such as None or a fraction; also what is absent */
  OZ_PICKLE_INT,
  OZ_PICKLE_TEXT,
  OZ_PICKLE_TUPLE,
  OZ_PICKLE_LIST,
  OZ_PICKLE_DICT,       /* its items are keys and values in turn */
  OZ_PICKLE_GLOBAL,     /* its items are a module and a name */
  OZ_PICKLE_CALL,       /* its items are a function and its arguments */
  OZ_PICKLE_PERSISTENT, /* its item stands for something outside the pickle */
} OzPickleKind;

/* Valid as long as its pickle. A list or a dictionary can hold itself. */
typedef struct {
  OzPickleKind kind;
  guint32 length; /* private */
  gint64 number;  /* of an integer; otherwise private */
} OzPickleValue;

typedef struct _OzPickle OzPickle;

OzPickle *oz_pickle_parse(GBytes *bytes, GError **error);
void oz_pickle_free(OzPickle *self);

OzPickleValue oz_pickle_get_root(const OzPickle *self);

/* These take values of any kind, and give 0, OZ_PICKLE_OTHER or NULL where there is no answer. */
guint oz_pickle_count(const OzPickle *self, OzPickleValue value);
OzPickleValue oz_pickle_get_item(const OzPickle *self, OzPickleValue value, guint index);
OzPickleValue oz_pickle_get_member(const OzPickle *self, OzPickleValue dict, const char *key);
/* Valid UTF-8. Also NULL for a text that is too long to be a name. */
char *oz_pickle_dup_name(const OzPickle *self, OzPickleValue value);

gboolean oz_pickle_is_global(const OzPickle *self, OzPickleValue value, const char *module,
                             const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPickle, oz_pickle_free)
