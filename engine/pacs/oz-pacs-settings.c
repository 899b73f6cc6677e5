#include "engine/pacs/oz-pacs-settings.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-folder.h"
#include "engine/pacs/oz-pacs-protocol.h"

#define VERSION 1
#define GROUP "Organza"
#define SERVER_GROUP "Server "
#define USUAL_CACHE_LIMIT (20 * OZ_PACS_GIGABYTE)
#define LONGEST_TIMEOUT 3600

const char *const oz_pacs_methods[] = {"auto", "get", "move", NULL};

typedef struct {
  const char *key;
  size_t offset;
} Field;

static const Field texts[] = {
    {"name", offsetof(OzPacsServer, name)},
    {"host", offsetof(OzPacsServer, host)},
    {"called-ae", offsetof(OzPacsServer, called)},
    {"calling-ae", offsetof(OzPacsServer, calling)},
    {"trust", offsetof(OzPacsServer, trusted)},
    {"certificate", offsetof(OzPacsServer, certificate)},
    {"key", offsetof(OzPacsServer, key)},
    {"move-host", offsetof(OzPacsServer, move_host)},
};
static const Field numbers[] = {
    {"port", offsetof(OzPacsServer, port)},
    {"timeout", offsetof(OzPacsServer, timeout)},
    {"move-port", offsetof(OzPacsServer, move_port)},
};

#define TEXT(server, i) G_STRUCT_MEMBER(char *, server, texts[i].offset)
#define NUMBER(server, i) G_STRUCT_MEMBER(int, server, numbers[i].offset)

/* A server */

OzPacsServer *oz_pacs_server_new(void) {
  return oz_pacs_server_copy(
      &(OzPacsServer){.calling = "ORGANZA", .port = 104, .timeout = 30, .move_port = 11112});
}

OzPacsServer *oz_pacs_server_copy(const OzPacsServer *self) {
  OzPacsServer *copy = g_memdup2(self, sizeof *self);
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    TEXT(copy, i) = g_strdup(TEXT(self, i) != NULL ? TEXT(self, i) : "");
  return copy;
}

void oz_pacs_server_free(OzPacsServer *self) {
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(TEXT(self, i));
  g_free(self);
}

static gboolean is_title(const char *text) {
  return g_regex_match_simple("^(?! )[ -\\[\\]-~]{1,16}(?<! )\\z", text, G_REGEX_RAW, 0);
}

static gboolean is_host(const char *text) {
  return g_regex_match_simple("^[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}\\z", text, G_REGEX_RAW, 0);
}

static gboolean is_port(int port) {
  return port >= 1 && port <= G_MAXUINT16;
}

static const char *find_fault(const OzPacsServer *self) {
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
    if (!g_utf8_validate(TEXT(self, i), -1, NULL) || strlen(TEXT(self, i)) >= OZ_PATH_SIZE)
      return _("A server’s names and paths must be UTF-8, and shorter than 4,096 bytes");
  if (*self->name == '\0')
    return _("The server needs a name");
  if (!is_host(self->host) || (*self->move_host != '\0' && !is_host(self->move_host)))
    return _("A host is a name or an IPv4 address, without a port");
  if (!is_port(self->port) || !is_port(self->move_port))
    return _("A port is a number from 1 to 65535");
  if (!is_title(self->called) || !is_title(self->calling))
    return _("An AE title has 1 to 16 ASCII characters, and no backslash");
  if (self->timeout < 1 || self->timeout > LONGEST_TIMEOUT)
    return _("The time-out is from 1 to 3600 seconds");
  if ((*self->certificate == '\0') != (*self->key == '\0'))
    return _("Your certificate and its private key are needed together");
  if (!self->uses_tls && (*self->trusted != '\0' || *self->certificate != '\0'))
    return _("Certificates are of use only with TLS");
  return NULL;
}

gboolean oz_pacs_server_check(const OzPacsServer *self, GError **error) {
  const char *fault = find_fault(self);
  return fault == NULL || oz_fail(error, OZ_ERROR_UNSUPPORTED, "%s", fault);
}

char *oz_pacs_server_describe(const OzPacsServer *self) {
  /* Translators: an AE title, a host and a port. */
  return g_strdup_printf(self->uses_tls ? _("%s at %s:%d, with TLS")
                                        : _("%s at %s:%d, not encrypted"),
                         self->called, self->host, self->port);
}

/* The file */

static char *get_path(void) {
  return g_build_filename(g_get_user_config_dir(), "organza", "pacs.ini", NULL);
}

void oz_pacs_settings_free(OzPacsSettings *self) {
  g_ptr_array_unref(self->servers);
  g_free(self);
}

static gboolean fail_damaged(GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is damaged. Mend it, or move it away"));
}

/* A "tls" that cannot be read must not pass for "false". */
static gboolean read_server(OzPacsSettings *self, GKeyFile *keys, const char *group,
                            GError **error) {
  g_autoptr(OzPacsServer) server = oz_pacs_server_new();
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    char *text = g_key_file_get_string(keys, group, texts[i].key, NULL);
    if (text != NULL) {
      g_free(TEXT(server, i));
      TEXT(server, i) = text;
    }
  }
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
    if (g_key_file_has_key(keys, group, numbers[i].key, NULL))
      NUMBER(server, i) = g_key_file_get_integer(keys, group, numbers[i].key, NULL);
  g_autofree char *method = g_key_file_get_string(keys, group, "retrieve", NULL);
  for (OzPacsMethod i = 0; oz_pacs_methods[i] != NULL; i++)
    if (g_strcmp0(method, oz_pacs_methods[i]) == 0)
      server->method = i;
  g_autoptr(GError) failure = NULL;
  server->uses_tls = g_key_file_get_boolean(keys, group, "tls", &failure);
  return failure == NULL ? oz_pacs_settings_put(self, server, NULL, error) : fail_damaged(error);
}

static gboolean read_keys(OzPacsSettings *self, GKeyFile *keys, GError **error) {
  const int version = g_key_file_get_integer(keys, GROUP, "version", NULL);
  if (version < 1)
    return fail_damaged(error);
  if (version > VERSION)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A newer version of Organza wrote this file"));
  const guint64 limit = g_key_file_get_uint64(keys, GROUP, "cache-limit", NULL);
  self->cache_limit = limit > 0 ? limit : self->cache_limit;
  g_auto(GStrv) groups = g_key_file_get_groups(keys, NULL);
  for (char **group = groups; *group != NULL; group++)
    if (g_str_has_prefix(*group, SERVER_GROUP) && !read_server(self, keys, *group, error))
      return FALSE;
  return TRUE;
}

OzPacsSettings *oz_pacs_settings_load(GError **error) {
  g_autoptr(OzPacsSettings) self = g_new(OzPacsSettings, 1);
  *self = (OzPacsSettings){g_ptr_array_new_with_free_func((GDestroyNotify)oz_pacs_server_free),
                           (guint64)USUAL_CACHE_LIMIT};
  g_autofree char *path = get_path();
  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_autoptr(GError) failure = NULL;
  g_key_file_load_from_file(keys, path, G_KEY_FILE_NONE, &failure);
  if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return g_steal_pointer(&self);
  if (failure != NULL && failure->domain == G_FILE_ERROR)
    g_propagate_error(error, g_steal_pointer(&failure));
  else if (failure != NULL)
    fail_damaged(error);
  else if (read_keys(self, keys, error))
    return g_steal_pointer(&self);
  oz_error_name_file(error, path);
  return NULL;
}

gboolean oz_pacs_settings_save(const OzPacsSettings *self, GError **error) {
  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_key_file_set_integer(keys, GROUP, "version", VERSION);
  g_key_file_set_uint64(keys, GROUP, "cache-limit", self->cache_limit);
  for (guint place = 0; place < self->servers->len; place++) {
    const OzPacsServer *server = self->servers->pdata[place];
    g_autofree char *group = g_strdup_printf(SERVER_GROUP "%u", place + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
      g_key_file_set_string(keys, group, texts[i].key, TEXT(server, i));
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
      g_key_file_set_integer(keys, group, numbers[i].key, NUMBER(server, i));
    g_key_file_set_string(keys, group, "retrieve", oz_pacs_methods[server->method]);
    g_key_file_set_boolean(keys, group, "tls", server->uses_tls);
  }
  g_autofree char *path = get_path();
  g_autofree char *text = g_key_file_to_data(keys, NULL, NULL);
  return oz_folder_make_for(path, OZ_FOLDER_PRIVATE, error) &&
         g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

OzPacsServer *oz_pacs_settings_find(const OzPacsSettings *self, const char *name) {
  for (guint i = 0; i < self->servers->len; i++)
    if (g_strcmp0(((const OzPacsServer *)self->servers->pdata[i])->name, name) == 0)
      return self->servers->pdata[i];
  return NULL;
}

gboolean oz_pacs_settings_put(OzPacsSettings *self, const OzPacsServer *server,
                              const char *replaced, GError **error) {
  OzPacsServer *former = oz_pacs_settings_find(self, replaced);
  const OzPacsServer *namesake = oz_pacs_settings_find(self, server->name);
  if (!oz_pacs_server_check(server, error))
    return FALSE;
  if (namesake != NULL && namesake != former)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("There is a server named “%s” already"),
                   server->name);
  guint place = self->servers->len;
  g_ptr_array_find(self->servers, former, &place);
  g_ptr_array_insert(self->servers, (int)place, oz_pacs_server_copy(server));
  g_ptr_array_remove(self->servers, former);
  return TRUE;
}
