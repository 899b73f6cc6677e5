/* Retrieving into the cache, series by series. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/pacs/oz-pacs-cache.h"
#include "engine/pacs/oz-pacs-private.h"

typedef struct {
  const OzPacsServer *server;
  const OzPacsStudy *study;
  OzProgress progress;
  guint64 room; /* in bytes */

  /* A series weighs as much as it has files. */
  const OzPacsSeries *series;
  double weight_done, weight_of_all, reported;
} Retrieval;

static double weigh(const OzPacsSeries *series) {
  return MAX(series->n_files, 1);
}

static guint count_expected(const Retrieval *retrieval, const OzPacsReply *reply) {
  return MAX((guint)retrieval->series->n_files, reply->n_announced);
}

static gboolean progress_cb(const OzPacsReply *reply, OzDataset match, gpointer data) {
  Retrieval *retrieval = data;
  const double share =
      reply->n_done / (double)MAX(count_expected(retrieval, reply), reply->n_done + 1);
  retrieval->reported =
      MAX(retrieval->reported,
          (retrieval->weight_done + share * weigh(retrieval->series)) / retrieval->weight_of_all);
  oz_progress_report(retrieval->progress, retrieval->reported);
  return TRUE;
}

/* `cause` is NULL where the server reported success. */
static gboolean fail_partial(const Retrieval *retrieval, const OzPacsReply *last, const char *cause,
                             GError **error) {
  const OzPacsServer *server = retrieval->server;
  const OzPacsSeries *series = retrieval->series;
  const char *name = *series->number != '\0' ? series->number : series->modality;
  const guint expected = count_expected(retrieval, last);
  g_autoptr(GString) text =
      g_string_new(cause != NULL ? cause : _("The server sent less than it has"));
  g_string_append(text, ". ");
  if (expected > last->n_done)
    g_string_append_printf(text,
                           ngettext("Of series %s, %u of %u file arrived, and nothing was kept",
                                    "Of series %s, %u of %u files arrived, and nothing was kept",
                                    expected),
                           name, last->n_done, expected);
  else
    g_string_append_printf(text, _("Nothing of series %s was kept"), name);
  if (last->n_foreign > 0)
    g_string_append_printf(g_string_append(text, ". "),
                           ngettext("%u file was refused, as it is not of that series",
                                    "%u files were refused, as they are not of that series",
                                    last->n_foreign),
                           last->n_foreign);
  if (last->n_strangers > 0)
    g_string_append_printf(g_string_append(text, ". "),
                           _("A connection to port %d was refused: it came from another host than "
                             "the server, or had the wrong AE title or certificate"),
                           server->move_port);
  else if (last->is_move && last->n_done == 0 && last->event != OZ_PACS_NO_LISTENER)
    g_string_append_printf(g_string_append(text, ". "),
                           _("For C-MOVE, the server must know this computer as %s on port %d, "
                             "and no firewall may be in the way"),
                           server->calling, server->move_port);
  return oz_fail(error, OZ_ERROR_DEVICE, "%s", text->str);
}

/* Some servers accept C-GET for the association, and then do not permit it. */
static gboolean is_get_refused(const OzPacsCall *call) {
  const OzPacsReply *last = &call->last;
  return call->server->method == OZ_PACS_METHOD_AUTO && !last->is_move && last->n_done == 0 &&
         (last->event == OZ_PACS_DROPPED || last->event == OZ_PACS_FINISHED);
}

static void call_by_either_method(OzPacsCall *call, GCancellable *cancellable, GError **failure) {
  if (oz_pacs_call(call, cancellable, failure) || !is_get_refused(call))
    return;
  OzPacsServer moving = *call->server;
  moving.method = OZ_PACS_METHOD_MOVE;
  OzPacsCall second = *call;
  second.server = &moving;
  g_autoptr(GError) second_failure = NULL;
  oz_pacs_call(&second, cancellable, &second_failure);
  if (!second.last.is_move)
    return;
  call->last = second.last;
  g_clear_error(failure);
  *failure = g_steal_pointer(&second_failure);
}

static gboolean fetch(Retrieval *retrieval, const char *folder, GCancellable *cancellable,
                      GError **error) {
  g_autoptr(OzPacsHold) transfer = oz_pacs_cache_make_transfer_folder(error);
  if (transfer == NULL)
    return FALSE;
  g_autoptr(GByteArray) keys = g_byte_array_new();
  oz_dataset_put(keys, OZ_TAG_STUDY_UID, retrieval->study->uid);
  oz_dataset_put(keys, OZ_TAG_SERIES_UID, retrieval->series->uid);
  oz_dataset_put(keys, OZ_TAG_MODALITY, retrieval->series->modality);
  OzPacsCall call = {
      retrieval->server, OZ_PACS_RETRIEVE, keys, oz_pacs_hold_get_folder(transfer), retrieval->room,
      progress_cb,       .data = retrieval};
  g_autoptr(GError) failure = NULL;
  call_by_either_method(&call, cancellable, &failure);
  const OzPacsReply *last = &call.last;
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  /* A server can report success for a part, so its own counts are checked too. */
  if (failure != NULL || last->n_done == 0 || last->n_failed > 0 ||
      (last->n_foreign > 0 && !last->is_move) || last->n_done < count_expected(retrieval, last))
    return fail_partial(retrieval, last, failure != NULL ? failure->message : NULL, error);
  return oz_pacs_cache_install_series(transfer, folder, error);
}

/* Two servers can hold other files under one UID, and a study can be given to another patient. */
static OzPacsHold *hold_study(const OzPacsServer *server, const OzPacsStudy *study,
                              GError **error) {
  g_autofree char *key =
      g_strdup_printf("%s\n%d\n%s\n%s\n%s\n%s", server->host, server->port, server->called,
                      study->uid, study->patient_id, study->patient_name);
  return oz_pacs_cache_hold_study(key, error);
}

static char *retrieve_each(Retrieval *retrieval, const OzPacsHold *study, const GPtrArray *series,
                           GCancellable *cancellable, GError **error) {
  g_autofree char *folder = NULL;
  for (guint i = 0; i < series->len; i++) {
    retrieval->series = series->pdata[i];
    g_free(folder);
    folder = oz_pacs_cache_get_series_folder(study, retrieval->series->uid);
    if (!oz_pacs_cache_has_series(folder, retrieval->series->n_files) &&
        !fetch(retrieval, folder, cancellable, error))
      return NULL;
    const guint64 bytes = oz_pacs_cache_measure(folder);
    retrieval->room -= MIN(retrieval->room, bytes);
    retrieval->weight_done += weigh(retrieval->series);
  }
  oz_progress_report(retrieval->progress, 1);
  return series->len == 1 ? g_steal_pointer(&folder) : g_strdup(oz_pacs_hold_get_folder(study));
}

char *oz_pacs_retrieve(const OzPacsServer *server, const OzPacsStudy *study,
                       const GPtrArray *series, guint64 cache_limit, OzProgress progress,
                       GCancellable *cancellable, GError **error) {
  if (series->len == 0) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("The server has no series of this study"));
    return NULL;
  }
  g_autoptr(OzPacsHold) hold = hold_study(server, study, error);
  if (hold == NULL)
    return NULL;
  Retrieval retrieval = {server, study, progress, .room = cache_limit};
  for (guint i = 0; i < series->len; i++)
    retrieval.weight_of_all += weigh(series->pdata[i]);
  char *folder = retrieve_each(&retrieval, hold, series, cancellable, error);
  /* A study that cannot be removed is no reason to withhold this one. */
  oz_pacs_cache_trim(cache_limit, NULL, NULL);
  return folder;
}
