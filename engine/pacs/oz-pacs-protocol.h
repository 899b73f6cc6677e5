/* What follows OZ_DCMTK_NETWORK. The helper is sent an OzPacsRequest and makes one association. It
 * answers with OzPacsReply, each followed by its content, until one says how that ended. It words
 * nothing for the user. */
#pragma once

#include "engine/os/oz-path.h"

#define OZ_PACS_HOST_SIZE 256
#define OZ_PACS_TITLE_SIZE 17

typedef enum {
  OZ_PACS_ECHO,
  OZ_PACS_FIND,     /* the data set is the query, and a match has the same attributes */
  OZ_PACS_RETRIEVE, /* it has the UIDs of a study and a series, and the series' modality */
  OZ_PACS_STORE,    /* it has an element for each file, whose text is the path */
} OzPacsService;

typedef struct {
  OzPacsService service;
  char host[OZ_PACS_HOST_SIZE];
  char called[OZ_PACS_TITLE_SIZE], calling[OZ_PACS_TITLE_SIZE];
  int port, timeout; /* in seconds */
  gboolean uses_tls;
  char trusted[OZ_PATH_SIZE], certificate[OZ_PATH_SIZE], key[OZ_PATH_SIZE];

  /* For retrieving. Files in `folder` are named by the MD5 of their instance's UID, and ".dcm". */
  gboolean may_get, may_move;
  int move_port;
  char move_host[OZ_PACS_HOST_SIZE]; /* from which files may come besides `host`, or empty */
  char folder[OZ_PATH_SIZE];
  guint64 most_bytes;
} OzPacsRequest;

/* The content is text that gives the cause, where nothing else is said. */
typedef enum {
  OZ_PACS_MATCH,    /* the content is a data set */
  OZ_PACS_PROGRESS, /* the counts have changed */

  OZ_PACS_FINISHED, /* `code` is the DIMSE status, and the content the server's comment */
  OZ_PACS_UNKNOWN_HOST,
  OZ_PACS_UNREACHABLE,
  OZ_PACS_BAD_CREDENTIALS, /* the content is the path of a certificate or key */
  OZ_PACS_UNTRUSTED,
  OZ_PACS_NO_HANDSHAKE,
  OZ_PACS_REJECTED,    /* `code` has the source in its high byte, and the reason in its low one */
  OZ_PACS_NOT_OFFERED, /* when storing, `code` is the place of the file that it does not take */
  OZ_PACS_TIMED_OUT,
  OZ_PACS_DROPPED,
  OZ_PACS_NO_LISTENER, /* `code` is an errno, or 0 where TLS lacks our own certificate */
  OZ_PACS_TOO_LARGE,
  OZ_PACS_FILE_ERROR, /* `code` is an errno */
} OzPacsEvent;

typedef struct {
  OzPacsEvent event;
  int code;
  guint n_done;      /* the files that were received whole, each counted once, or stored */
  guint n_announced; /* the most that the server has said that it would send */
  guint n_failed;    /* by the server's own count */
  guint n_foreign;   /* refused, since they were not asked for */
  guint n_strangers; /* connections to the listener that were refused */
  gboolean is_move;
  guint32 size; /* of the content */
} OzPacsReply;

/* In the helper. Returns whether the last reply was sent. */
gboolean oz_pacs_helper_run(const char *dataset, size_t size);
