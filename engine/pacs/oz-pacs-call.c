/* Has the helper make one association, and words what went wrong. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/dicom/oz-dcmtk-process.h"
#include "engine/pacs/oz-pacs-private.h"

#define LONGEST_CONTENT (1 << 20)
#define LONGEST_CAUSE 200

static OzPacsRequest *make_request(const OzPacsCall *call) {
  const OzPacsServer *server = call->server;
  OzPacsRequest *request = g_new0(OzPacsRequest, 1);
  request->service = call->service;
  request->port = server->port;
  request->timeout = server->timeout;
  request->uses_tls = server->uses_tls;
  request->may_get = server->method != OZ_PACS_METHOD_MOVE;
  request->may_move = server->method != OZ_PACS_METHOD_GET;
  request->move_port = server->move_port;
  request->most_bytes = call->most_bytes;
  g_strlcpy(request->host, server->host, sizeof request->host);
  g_strlcpy(request->called, server->called, sizeof request->called);
  g_strlcpy(request->calling, server->calling, sizeof request->calling);
  g_strlcpy(request->trusted, server->trusted, sizeof request->trusted);
  g_strlcpy(request->certificate, server->certificate, sizeof request->certificate);
  g_strlcpy(request->key, server->key, sizeof request->key);
  g_strlcpy(request->move_host, server->move_host, sizeof request->move_host);
  g_strlcpy(request->folder, call->folder != NULL ? call->folder : "", sizeof request->folder);
  return request;
}

/* The numbers are those of the standard's part 8. */
static char *explain_rejection(const OzPacsServer *server, int reason) {
  switch (reason) {
  case 0x0103:
    return g_strdup_printf(
        _("The server refused the association: it does not know our AE title %s"), server->calling);
  case 0x0107:
    return g_strdup_printf(_("The server refused the association: its AE title is not %s"),
                           server->called);
  case 0x0301:
  case 0x0302:
    return g_strdup(_("The server refused the association: it is too busy. Try again later"));
  default:
    return g_strdup_printf(_("The server refused the association, and gave no reason. Check both "
                             "AE titles, and that it admits this computer as %s"),
                           server->calling);
  }
}

static char *explain_status(const OzPacsCall *call, const char *comment) {
  const int status = call->last.code;
  GString *text = g_string_new(NULL);
  if (status == 0xa801)
    g_string_printf(text, _("The server does not know %s as a destination for C-MOVE"),
                    call->server->calling);
  else if (status == 0xa702 || (status == 0xb000 && call->service == OZ_PACS_RETRIEVE))
    g_string_assign(text, _("The server could not send every file"));
  else if (status >> 8 == 0xa7)
    g_string_assign(text, _("The server lacks the room or the resources"));
  else if (status == 0x0124)
    g_string_assign(text, _("The server does not permit this"));
  else if (status == 0xfe00)
    g_string_assign(text, _("The server broke off"));
  else
    g_string_assign(text, _("The server reported a failure"));
  g_string_append_c(text, ' ');
  if (*comment != '\0')
    g_string_append_printf(text, _("(status %04X, “%s”)"), status, comment);
  else
    g_string_append_printf(text, _("(status %04X)"), status);
  return g_string_free(text, FALSE);
}

static const char *explain_not_offered(const OzPacsCall *call) {
  static const char *const by_method[] = {N_("The server offers us neither C-GET nor C-MOVE"),
                                          N_("The server does not offer us C-GET"),
                                          N_("The server does not offer us C-MOVE")};
  switch (call->service) {
  case OZ_PACS_ECHO:
    return _("The server answers, but does not offer us C-ECHO");
  case OZ_PACS_FIND:
    return _("The server does not offer us searching with C-FIND");
  case OZ_PACS_RETRIEVE:
    return _(by_method[call->server->method]);
  default:
    return _("The server does not take this kind of object");
  }
}

static char *explain(const OzPacsCall *call, const char *cause) {
  const OzPacsServer *server = call->server;
  const int code = call->last.code;
  switch (call->last.event) {
  case OZ_PACS_FINISHED:
    return explain_status(call, cause);
  case OZ_PACS_UNKNOWN_HOST:
    return g_strdup_printf(_("The host %s was not found: %s"), server->host, cause);
  case OZ_PACS_UNREACHABLE: {
    /* DCMTK puts its own steps before the system's reason. */
    const char *last = g_strrstr(cause, ": ");
    return g_strdup_printf(_("Port %d of %s cannot be reached: %s"), server->port, server->host,
                           last != NULL ? last + 2 : cause);
  }
  case OZ_PACS_BAD_CREDENTIALS:
    return g_strdup_printf(_("“%s” cannot be used. Certificates and keys must be PEM files without "
                             "a password, and a key must fit its certificate"),
                           cause);
  case OZ_PACS_UNTRUSTED:
    return g_strdup_printf(_("The server’s certificate was refused, and nothing was sent: %s"),
                           cause);
  case OZ_PACS_NO_HANDSHAKE:
    return g_strdup(server->uses_tls
                        ? _("The server ended the connection at once. It may not use TLS on this "
                            "port, or may want a certificate of yours that it trusts")
                        : _("The server ended the connection at once. It may want TLS, or may not "
                            "speak DICOM on this port"));
  case OZ_PACS_REJECTED:
    return explain_rejection(server, code);
  case OZ_PACS_NOT_OFFERED:
    return g_strdup(explain_not_offered(call));
  case OZ_PACS_TIMED_OUT:
    return g_strdup_printf(ngettext("The server did not answer within %d second",
                                    "The server did not answer within %d seconds", server->timeout),
                           server->timeout);
  case OZ_PACS_NO_LISTENER:
    if (code == 0)
      return g_strdup(_("C-MOVE over TLS needs a certificate and key of your own"));
    return g_strdup_printf(_("Port %d cannot be opened for C-MOVE: %s"), server->move_port,
                           g_strerror(code));
  case OZ_PACS_TOO_LARGE:
    return g_strdup(_("This is more than the cache may hold. Raise its limit"));
  case OZ_PACS_FILE_ERROR:
    if (code == 0)
      return g_strdup(cause);
    return g_strdup_printf(_("The cache cannot be written: %s"), g_strerror(code));
  default:
    if (call->service != OZ_PACS_ECHO && call->last.n_done == 0)
      return g_strdup_printf(_("The connection to the server was lost. Some servers end it when "
                               "they do not permit %s to do this"),
                             server->calling);
    return g_strdup(_("The connection to the server was lost"));
  }
}

static gboolean fail(const OzPacsCall *call, OzDataset content, GError **error) {
  g_autofree char *cause = g_utf8_make_valid(content.size > 0 ? content.data : "",
                                             (gssize)MIN(content.size, LONGEST_CAUSE));
  g_autofree char *message = explain(call, g_strdelimit(cause, "\n", ' '));
  return oz_fail(error, OZ_ERROR_DEVICE, "%s", message);
}

gboolean oz_pacs_call(OzPacsCall *call, GCancellable *cancellable, GError **error) {
  if (!oz_pacs_server_check(call->server, error))
    return FALSE;
  g_autoptr(OzHelperProcess) helper =
      oz_dcmtk_process_start(OZ_DCMTK_NETWORK, call->dataset, cancellable, error);
  g_autofree OzPacsRequest *request = make_request(call);
  if (helper == NULL ||
      !oz_helper_process_send(helper, request, sizeof *request, cancellable, error))
    return FALSE;
  for (;;) {
    OzPacsReply reply;
    if (!oz_dcmtk_process_receive(helper, &reply, sizeof reply, cancellable, error))
      return FALSE;
    if (reply.size > LONGEST_CONTENT)
      return oz_fail(error, OZ_ERROR_CORRUPT, _("The server’s answer is too long to be DICOM"));
    g_autofree char *bytes = g_malloc(reply.size);
    if (!oz_dcmtk_process_receive(helper, bytes, reply.size, cancellable, error))
      return FALSE;
    const OzDataset content = {bytes, reply.size};
    call->last = reply;
    if (reply.event >= OZ_PACS_FINISHED)
      return (reply.event == OZ_PACS_FINISHED && reply.code == 0) || fail(call, content, error);
    if (call->listen != NULL && !call->listen(&reply, content, call->data))
      return TRUE;
  }
}

gboolean oz_pacs_test(const OzPacsServer *server, GCancellable *cancellable, GError **error) {
  g_autoptr(GByteArray) nothing = g_byte_array_new();
  return oz_pacs_call(&(OzPacsCall){.server = server, .service = OZ_PACS_ECHO, .dataset = nothing},
                      cancellable, error);
}
