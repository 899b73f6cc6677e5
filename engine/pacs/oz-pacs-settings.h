/* The servers that the user has set up, and the cache's limit.
 * docs/development/stored-formats.md has the file's format.
 */
#pragma once

#include <gio/gio.h>

#define OZ_PACS_GIGABYTE 1e9

typedef enum {
  OZ_PACS_METHOD_AUTO, /* C-GET, or C-MOVE where the server does not offer that */
  OZ_PACS_METHOD_GET,
  OZ_PACS_METHOD_MOVE,
} OzPacsMethod;

/* By OzPacsMethod, and then NULL. */
extern const char *const oz_pacs_methods[];

/* No text is NULL. What is optional is empty. */
typedef struct {
  char *name, *host;
  char *called, *calling; /* the server's AE title, and ours */
  int port, timeout;      /* in seconds, for each answer */

  gboolean uses_tls;
  char *trusted;           /* a PEM file; without one, the system's authorities are trusted */
  char *certificate, *key; /* ours, for a server that asks for one */

  OzPacsMethod method;
  int move_port;   /* on which the server expects us during a C-MOVE */
  char *move_host; /* from which it then sends, if not from `host` */
} OzPacsServer;

/* Has the usual values, and no name, host or called title. */
OzPacsServer *oz_pacs_server_new(void);
OzPacsServer *oz_pacs_server_copy(const OzPacsServer *self);
void oz_pacs_server_free(OzPacsServer *self);

/* Whether its values can be used. This opens no connection. */
gboolean oz_pacs_server_check(const OzPacsServer *self, GError **error);

/* "ARCHIVE at pacs.example.org:104, with TLS", translated. */
char *oz_pacs_server_describe(const OzPacsServer *self);

typedef struct {
  GPtrArray *servers;  /* OzPacsServer */
  guint64 cache_limit; /* in bytes */
} OzPacsSettings;

/* A file that is not there has no servers. A damaged or newer one is an error that names it. */
OzPacsSettings *oz_pacs_settings_load(GError **error);
gboolean oz_pacs_settings_save(const OzPacsSettings *self, GError **error);
void oz_pacs_settings_free(OzPacsSettings *self);

OzPacsServer *oz_pacs_settings_find(const OzPacsSettings *self, const char *name);

/* Stores a copy of a server that passes the check. It takes the place of the one named `replaced`,
 * which can be NULL. No other may have its name. */
gboolean oz_pacs_settings_put(OzPacsSettings *self, const OzPacsServer *server,
                              const char *replaced, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPacsServer, oz_pacs_server_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPacsSettings, oz_pacs_settings_free)
