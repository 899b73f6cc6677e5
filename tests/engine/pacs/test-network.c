/* Searching, retrieving and failing, against Orthanc. */
#include <glib/gstdio.h>
#include <signal.h>

#include "engine/dicom/oz-dicom-file.h"
#include "engine/io/oz-io.h"
#include "engine/pacs/oz-pacs-cache.h"
#include "tests/support/oz-orthanc.h"
#include "tests/support/oz-test.h"

#define N_SLICES 12
#define MID_TRANSFER 50000 /* bytes */
#define NO_LIMIT G_MAXUINT64

static const OzOrthancSeries current = {"Müller^Anna", "P-1",    "19700101", "20240331", "A77",
                                        "CT",          "Portal", "2.25.11",  3,          N_SLICES};

static void assert_says(const GError *error, const char *words) {
  g_assert_nonnull(error);
  if (strstr(error->message, words) == NULL)
    g_error("“%s” lacks “%s”", error->message, words);
}

static OzOrthanc *start_with_series(const char **folder) {
  OzOrthanc *orthanc = oz_orthanc_new();
  if (orthanc == NULL)
    return NULL;
  g_assert_true(oz_pacs_cache_trim(0, NULL, NULL));
  oz_orthanc_start(orthanc, "", 0, 0);
  *folder = oz_orthanc_add_series(orthanc, &current);
  return orthanc;
}

static GPtrArray *search(const OzOrthanc *orthanc, OzPacsQuery query) {
  g_autoptr(GError) error = NULL;
  gboolean is_cut;
  GPtrArray *studies = oz_pacs_find_studies(orthanc->server, &query, &is_cut, NULL, &error);
  g_assert_no_error(error);
  g_assert_false(is_cut);
  return studies;
}

static void assert_uids(GPtrArray *taken, const char *expected) {
  g_autoptr(GPtrArray) studies = taken;
  g_autoptr(GString) uids = g_string_new(NULL);
  for (guint i = 0; i < studies->len; i++)
    g_string_append_printf(uids, "%s ", ((OzPacsStudy *)studies->pdata[i])->uid + strlen("2.25."));
  g_assert_cmpstr(g_strchomp(uids->str), ==, expected);
}

static char *retrieve_with(const OzOrthanc *orthanc, guint64 limit, OzProgress progress,
                           GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) studies = search(orthanc, (OzPacsQuery){.accession = "A77"});
  g_autoptr(GPtrArray) series = oz_pacs_find_series(orthanc->server, studies->pdata[0], NULL, NULL);
  return oz_pacs_retrieve(orthanc->server, studies->pdata[0], series, limit, progress, cancellable,
                          error);
}

static GPtrArray *list_files(const char *folder) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_assert_true(oz_dicom_find_files(folder, OZ_ANY_DEPTH, G_MAXUINT, paths, NULL, NULL));
  return paths;
}

static void assert_nothing_kept(void) {
  g_autofree char *cache = oz_pacs_cache_get_folder();
  g_autoptr(GPtrArray) files = list_files(cache);
  g_assert_cmpuint(files->len, ==, 0);
}

static void assert_retrieval_fails(const OzOrthanc *orthanc, const char *cause, const char *more) {
  g_autoptr(GError) error = NULL;
  g_assert_null(retrieve_with(orthanc, NO_LIMIT, (OzProgress){0}, NULL, &error));
  g_test_message("%s", error->message);
  assert_says(error, cause);
  assert_says(error, more);
  assert_nothing_kept();
}

static void assert_retrieves(const OzOrthanc *orthanc, const char *source) {
  g_autoptr(GError) error = NULL;
  g_autofree char *folder = retrieve_with(orthanc, NO_LIMIT, (OzProgress){0}, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(OzImage) ours = oz_io_load_image(folder, NULL, &error);
  g_autoptr(OzImage) original = oz_io_load_image(source, NULL, &error);
  g_assert_no_error(error);
  g_assert_true(oz_grid_equal(&ours->grid, &original->grid));
  g_assert_cmpmem(ours->voxels.data, oz_grid_count(&ours->grid) * 2, original->voxels.data,
                  oz_grid_count(&ours->grid) * 2);
  g_autoptr(GPtrArray) files = list_files(folder);
  GStatBuf status;
  g_assert_cmpint(g_stat(files->pdata[0], &status), ==, 0);
  g_assert_cmpint(status.st_mode & 0777, ==, 0600);
  g_assert_true(oz_pacs_cache_trim(0, NULL, NULL));
}

static void assert_test_fails(const OzPacsServer *server, const char *words) {
  g_autoptr(GError) error = NULL;
  g_assert_false(oz_pacs_test(server, NULL, &error));
  g_test_message("%s", error->message);
  assert_says(error, words);
}

static void test_search(void) {
  const char *source;
  g_autoptr(OzOrthanc) orthanc = start_with_series(&source);
  if (orthanc == NULL)
    return;
  static const OzOrthancSeries others[] = {
      {"Müller^Anna", "P-1", "19700101", "20230228", "A12", "MR", "Liver", "2.25.12", 1, 1},
      {"Müller^Bert", "P-10", "19500505", "20240301", "A13", "CT", "Chest", "2.25.13", 1, 1},
      {"山田^太郎", "P-2", "19881224", "20200101", "A14", "CT", "../../<b>&", "2.25.14", 1, 1},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    oz_orthanc_add_series(orthanc, &others[i]);
  g_assert_true(oz_pacs_test(orthanc->server, NULL, NULL));
  assert_uids(search(orthanc, (OzPacsQuery){.name = "müller"}), "11 13 12");
  assert_uids(search(orthanc, (OzPacsQuery){.name = " Müller, An"}), "11 12");
  assert_uids(search(orthanc, (OzPacsQuery){.name = "山田"}), "14");
  assert_uids(search(orthanc, (OzPacsQuery){.patient_id = "P-1"}), "11 12");
  assert_uids(search(orthanc, (OzPacsQuery){.accession = "A13"}), "13");
  assert_uids(search(orthanc, (OzPacsQuery){.modality = "mr"}), "12");
  assert_uids(search(orthanc, (OzPacsQuery){.date = "2024-03"}), "11 13");
  assert_uids(search(orthanc, (OzPacsQuery){.date = "..2023-02"}), "12 14");
  assert_uids(search(orthanc, (OzPacsQuery){.date = "20240331", .modality = "CT"}), "11");
  assert_uids(search(orthanc, (OzPacsQuery){.name = "Nobody"}), "");

  g_autoptr(GPtrArray) found = search(orthanc, (OzPacsQuery){.accession = "A77"});
  OzPacsStudy *study = found->pdata[0];
  g_assert_cmpstr(study->patient_name, ==, "Müller, Anna");
  g_assert_cmpint(study->n_files, ==, N_SLICES);
  gboolean is_cut;
  assert_uids(oz_pacs_find_priors(orthanc->server, study, &is_cut, NULL, NULL), "12");
  /* The same ID for somebody else. */
  study->birth_date[0] = '2';
  assert_uids(oz_pacs_find_priors(orthanc->server, study, &is_cut, NULL, NULL), "");

  const OzPacsQuery refused[] = {{0}, {.date = "2024-02-30"}, {.date = ".."}, {.name = "a\\b"}};
  for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
    g_assert_null(oz_pacs_find_studies(orthanc->server, &refused[i], &is_cut, NULL, NULL));
}

/* It can be bound only if nothing listens there. */
static GSocket *take_port(int port) {
  GSocket *socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr(GSocketAddress) address = g_inet_socket_address_new_from_string("127.0.0.1", port);
  g_assert_true(g_socket_bind(socket, address, TRUE, NULL) && g_socket_listen(socket, NULL));
  return socket;
}

static void test_methods(void) {
  const char *source;
  g_autoptr(OzOrthanc) orthanc = start_with_series(&source);
  if (orthanc == NULL)
    return;
  /* C-GET needs no port. */
  GSocket *taken = take_port(orthanc->server->move_port);
  assert_retrieves(orthanc, source);
  orthanc->server->method = OZ_PACS_METHOD_MOVE;
  assert_retrieval_fails(orthanc, "cannot be opened for C-MOVE", "0 of 12");
  g_object_unref(taken);
  assert_retrieves(orthanc, source);
  g_object_unref(take_port(orthanc->server->move_port));

  g_autofree char *only_move = g_strdup_printf(
      "\"DicomModalities\": {\"us\": {\"AET\": \"ORGANZA\", \"Host\": \"127.0.0.1\", \"Port\": %d, "
      "\"AllowGet\": false}},",
      orthanc->server->move_port);
  oz_orthanc_start(orthanc, only_move, 0, 0);
  orthanc->server->method = OZ_PACS_METHOD_GET;
  assert_retrieval_fails(orthanc, "do not permit ORGANZA", "0 of 12");
  orthanc->server->method = OZ_PACS_METHOD_AUTO;
  assert_retrieves(orthanc, source);
}

static gpointer retrieve_worker(gpointer orthanc) {
  GError *error = NULL;
  g_assert_null(retrieve_with(orthanc, NO_LIMIT, (OzProgress){0}, NULL, &error));
  return error;
}

static void assert_turned_away(const char *from, int port) {
  g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr(GSocketAddress) own = g_inet_socket_address_new_from_string(from, 0);
  g_autoptr(GSocketAddress) listener = g_inet_socket_address_new_from_string("127.0.0.1", port);
  g_socket_set_timeout(socket, 60);
  g_assert_true(g_socket_bind(socket, own, FALSE, NULL));
  g_assert_true(g_socket_connect(socket, listener, NULL, NULL));
  g_assert_cmpint(g_socket_receive(socket, &(char){0}, 1, NULL, NULL), ==, 0);
}

/* Orthanc has a wrong port for us, on which the test keeps it waiting. Meanwhile others call. */
static void test_listener(void) {
  const char *source;
  g_autoptr(OzOrthanc) orthanc = start_with_series(&source);
  if (orthanc == NULL)
    return;
  const OzOrthancSeries other = {"Roe", "P-3", "", "", "", "CT", "", "2.25.15", 1, 1};
  g_autoptr(GPtrArray) foreign = oz_pacs_list_outgoing(
      (const char *[]){oz_orthanc_add_series(orthanc, &other), NULL}, NULL, NULL);
  GSocket *wrong_port = take_port(orthanc->server->move_port);
  g_autoptr(OzOrthanc) spare = oz_orthanc_new();
  OzPacsServer us = *spare->server;
  orthanc->server->move_port = us.port;
  orthanc->server->method = OZ_PACS_METHOD_MOVE;
  GThread *retrieval = g_thread_new("retrieve", retrieve_worker, orthanc);
  GSocket *waiting = g_socket_accept(wrong_port, NULL, NULL);

  assert_turned_away("127.0.0.2", us.port);
  assert_test_fails(&us, "its AE title is not ARCHIVE");
  us.called = orthanc->server->calling;
  g_assert_true(oz_pacs_test(&us, NULL, NULL));
  g_assert_false(oz_pacs_send(&us, foreign, (OzProgress){0}, NULL, NULL));

  g_object_unref(wrong_port);
  g_object_unref(waiting);
  g_autoptr(GError) error = g_thread_join(retrieval);
  assert_says(error, "1 file was refused");
  assert_says(error, "came from another host");
  assert_nothing_kept();
  g_object_unref(take_port(us.port));
}

static void cancel_cb(double fraction, gpointer cancellable) {
  g_cancellable_cancel(cancellable);
}

static void test_interrupted(void) {
  const char *source;
  g_autoptr(OzOrthanc) orthanc = start_with_series(&source);
  if (orthanc == NULL)
    return;
  for (OzPacsMethod method = OZ_PACS_METHOD_GET; method <= OZ_PACS_METHOD_MOVE; method++) {
    orthanc->server->method = method;
    oz_orthanc_start(orthanc, "", SIGKILL, MID_TRANSFER);
    assert_retrieval_fails(orthanc, "connection to the server was lost", " of 12 files arrived");
  }
  g_object_unref(take_port(orthanc->server->move_port));

  orthanc->server->method = OZ_PACS_METHOD_AUTO;
  oz_orthanc_start(orthanc, "", SIGSTOP, MID_TRANSFER);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_assert_null(
      retrieve_with(orthanc, NO_LIMIT, (OzProgress){cancel_cb, cancellable}, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_nothing_kept();

  oz_orthanc_start(orthanc, "", SIGSTOP, 0);
  orthanc->server->timeout = 1;
  assert_test_fails(orthanc->server, "did not answer within 1 second");
}

static void test_partial(void) {
  const char *source;
  g_autoptr(OzOrthanc) orthanc = start_with_series(&source);
  if (orthanc == NULL)
    return;
  g_autoptr(GError) error = NULL;
  g_assert_null(retrieve_with(orthanc, MID_TRANSFER, (OzProgress){0}, NULL, &error));
  assert_says(error, "more than the cache may hold");
  assert_nothing_kept();

  /* The archive has filed another patient's slice in the place of one of these. */
  g_autofree char *storage = g_build_filename(orthanc->folder, "storage", NULL);
  g_autoptr(GPtrArray) stored = list_files(storage);
  const OzOrthancSeries other = {"Roe", "P-3", "", "", "", "CT", "", "2.25.15", 1, 1};
  g_autoptr(GPtrArray) foreign = list_files(oz_orthanc_add_series(orthanc, &other));
  g_assert_cmpint(g_rename(foreign->pdata[0], stored->pdata[5]), ==, 0);
  oz_orthanc_start(orthanc, "", 0, 0);
  for (OzPacsMethod method = OZ_PACS_METHOD_GET; method <= OZ_PACS_METHOD_MOVE; method++) {
    orthanc->server->method = method;
    assert_retrieval_fails(orthanc, "1 file was refused", "of 12 files arrived");
  }
  g_unlink(stored->pdata[5]);
  /* Otherwise Orthanc answers a search from one of the files, which can be the missing one. */
  oz_orthanc_start(orthanc, "\"StorageAccessOnFind\": \"Never\",", 0, 0);
  orthanc->server->method = OZ_PACS_METHOD_AUTO;
  assert_retrieval_fails(orthanc, "nothing was kept", "of 12 files arrived");
}

static void set_text(char **member, const char *text) {
  g_free(*member);
  *member = g_strdup(text);
}

static void test_refused(void) {
  g_autoptr(OzOrthanc) orthanc = oz_orthanc_new();
  if (orthanc == NULL)
    return;
  OzPacsServer *server = orthanc->server;
  oz_orthanc_start(orthanc, "\"DicomAlwaysAllowEcho\": false, \"DicomAlwaysAllowStore\": false,", 0,
                   0);
  set_text(&server->called, "OTHER");
  assert_test_fails(server, "its AE title is not OTHER");
  set_text(&server->called, "ARCHIVE");
  set_text(&server->calling, "STRANGER");
  assert_test_fails(server, "does not know our AE title STRANGER");
  g_subprocess_force_exit(orthanc->process);
  g_subprocess_wait(orthanc->process, NULL, NULL);
  assert_test_fails(server, "cannot be reached: Connection refused");
}

/* Returns the path of a new certificate that signs itself. Its key is in the same file. */
static const char *make_certificate(const char *name, const char *owner) {
  const char *path = oz_test_path(name);
  g_autofree char *names = g_strconcat("subjectAltName=", owner, NULL);
  g_autofree char *subject = g_strconcat("/CN=", name, NULL);
  g_autoptr(GSubprocess) openssl = g_subprocess_new(
      G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL, "openssl", "req", "-x509", "-nodes", "-newkey",
      "rsa:2048", "-subj", subject, "-addext", names, "-keyout", path, "-out", path, NULL);
  g_assert_true(g_subprocess_wait_check(openssl, NULL, NULL));
  return path;
}

static void start_with_tls(OzOrthanc *orthanc, const char *own, const char *trusted) {
  g_autofree char *settings = g_strdup_printf(
      "\"DicomTlsEnabled\": true, \"DicomTlsCertificate\": \"%s\", \"DicomTlsPrivateKey\": \"%s\","
      "\"DicomTlsTrustedCertificates\": \"%s\", \"DicomModalities\": {\"us\": {\"AET\": "
      "\"ORGANZA\", \"Host\": \"127.0.0.1\", \"Port\": %d, \"UseDicomTls\": true}},",
      own, own, trusted, orthanc->server->move_port);
  oz_orthanc_start(orthanc, settings, 0, 0);
}

static void test_tls(void) {
  const char *source;
  g_autoptr(OzOrthanc) orthanc = start_with_series(&source);
  if (orthanc == NULL)
    return;
  OzPacsServer *server = orthanc->server;
  const char *theirs = make_certificate("archive.pem", "IP:127.0.0.1");
  const char *ours = make_certificate("ours.pem", "DNS:workstation.invalid");
  start_with_tls(orthanc, theirs, ours);
  assert_test_fails(server, "may want TLS");
  server->uses_tls = TRUE;
  assert_test_fails(server, "certificate was refused");
  set_text(&server->trusted, ours);
  assert_test_fails(server, "certificate was refused");
  set_text(&server->trusted, source);
  assert_test_fails(server, "cannot be used");
  set_text(&server->trusted, theirs);
  assert_test_fails(server, "may want a certificate of yours");
  set_text(&server->certificate, ours);
  set_text(&server->key, ours);
  for (server->method = OZ_PACS_METHOD_GET; server->method <= OZ_PACS_METHOD_MOVE; server->method++)
    assert_retrieves(orthanc, source);

  /* One that is trusted, but is another host's. */
  server->method = OZ_PACS_METHOD_AUTO;
  start_with_tls(orthanc, ours, ours);
  set_text(&server->trusted, ours);
  assert_test_fails(server, "mismatch");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/pacs/search", test_search);
  g_test_add_func("/pacs/methods", test_methods);
  g_test_add_func("/pacs/listener", test_listener);
  g_test_add_func("/pacs/interrupted", test_interrupted);
  g_test_add_func("/pacs/partial", test_partial);
  g_test_add_func("/pacs/refused", test_refused);
  g_test_add_func("/pacs/tls", test_tls);
  return g_test_run();
}
