#include "tests/support/oz-orthanc.h"

#include "engine/dicom/oz-encoder.h"
#include "tests/support/oz-test.h"

#define ORTHANC "/usr/sbin/Orthanc"
#define SHIM "liborthanc-shim.so"

static GSocket *bind_free_port(int *port) {
  GSocket *socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
  g_assert_true(g_socket_bind(socket, any, FALSE, NULL));
  g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, NULL);
  *port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
  return socket;
}

OzOrthanc *oz_orthanc_new(void) {
  static int count;
  if (!g_file_test(ORTHANC, G_FILE_TEST_IS_EXECUTABLE)) {
    g_test_skip("The orthanc package is not installed");
    return NULL;
  }
  g_autofree char *name = g_strdup_printf("orthanc-%d", ++count);
  OzOrthanc *self = g_new0(OzOrthanc, 1);
  self->folder = oz_test_scratch_file(name);
  g_mkdir_with_parents(self->folder, 0700);
  self->server = oz_pacs_server_copy(&(OzPacsServer){"Archive", "127.0.0.1", .called = "ARCHIVE",
                                                     .calling = "ORGANZA", .timeout = 120});
  g_autoptr(GSocket) first G_GNUC_UNUSED = bind_free_port(&self->server->port);
  g_autoptr(GSocket) second G_GNUC_UNUSED = bind_free_port(&self->server->move_port);
  return self;
}

static void stop(OzOrthanc *self) {
  if (self->process != NULL) {
    g_subprocess_force_exit(self->process);
    g_subprocess_wait(self->process, NULL, NULL);
  }
  g_clear_object(&self->log);
  g_clear_object(&self->process);
}

void oz_orthanc_free(OzOrthanc *self) {
  stop(self);
  oz_pacs_server_free(self->server);
  g_free(self->folder);
  g_free(self);
}

static void assert_only_on_loopback(int port) {
  g_autofree char *sockets = NULL;
  g_assert_true(g_file_get_contents("/proc/net/tcp", &sockets, NULL, NULL));
  g_autofree char *everywhere = g_strdup_printf(" 00000000:%04X 00000000:0000 0A", port);
  g_assert_null(strstr(sockets, everywhere));
}

void oz_orthanc_start(OzOrthanc *self, const char *settings, int signal, int signal_bytes) {
  stop(self);
  /* Of two members with one name the later counts, so `settings` follow those they may overrule. */
  g_autofree char *text = g_strdup_printf(
      "{\"DicomModalities\": {\"us\": [\"ORGANZA\", \"127.0.0.1\", %d]}, %s"
      "\"HttpServerEnabled\": false, \"DicomAet\": \"ARCHIVE\", \"DicomPort\": %d,"
      "\"DicomCheckCalledAet\": true, \"DefaultEncoding\": \"Utf8\", \"SaveJobs\": false,"
      "\"StoreMD5ForAttachments\": false, \"DicomThreadsCount\": 2, \"ConcurrentJobs\": 1,"
      "\"StorageDirectory\": \"storage\", \"IndexDirectory\": \"index\"}",
      self->server->move_port, settings, self->server->port);
  g_autofree char *path = g_build_filename(self->folder, "orthanc.json", NULL);
  g_assert_true(g_file_set_contents(path, text, -1, NULL));

  /* The loader would only warn of a missing shim, and cannot take a path with a space. */
  g_autofree char *shim = g_test_build_filename(G_TEST_BUILT, "tests", "support", SHIM, NULL);
  g_assert_true(g_file_test(shim, G_FILE_TEST_IS_REGULAR));
  g_autofree char *shim_folder = g_path_get_dirname(shim);
  g_autofree char *order = g_strdup_printf("%d %d", signal, signal_bytes);
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_subprocess_launcher_set_cwd(launcher, shim_folder);
  g_subprocess_launcher_setenv(launcher, "LD_PRELOAD", "./" SHIM, TRUE);
  g_subprocess_launcher_setenv(launcher, "ORTHANC_SHIM_SIGNAL", order, TRUE);
  self->process = g_subprocess_launcher_spawn(launcher, NULL, ORTHANC, path, NULL);
  g_assert_nonnull(self->process);
  self->log = g_data_input_stream_new(g_subprocess_get_stderr_pipe(self->process));
  g_autoptr(GString) said = g_string_new(NULL);
  while (strstr(said->str, "Orthanc has started") == NULL) {
    g_autofree char *line = g_data_input_stream_read_line(self->log, NULL, NULL, NULL);
    if (line == NULL)
      g_error("Orthanc did not start:\n%s", said->str);
    g_string_append_printf(said, "%s\n", line);
  }
  assert_only_on_loopback(self->server->port);
}

static void write_pixels(GByteArray *out, double z) {
  oz_encode_head(out, OZ_TAG_PIXEL_DATA, sizeof(gint16) * OZ_ORTHANC_SIDE * OZ_ORTHANC_SIDE);
  /* The encoder knows only the VR for bytes. */
  out->data[out->len - 7] = 'W';
  for (int y = 0; y < OZ_ORTHANC_SIDE; y++) {
    for (int x = 0; x < OZ_ORTHANC_SIDE; x++) {
      const gint16 value = (x - 24) * (x - 24) + (y - 30) * (y - 30) + z * z < 150 ? 200 : x - y;
      g_byte_array_append(out, (const guint8 *)&value, sizeof value);
    }
  }
}

static void write_slice(const char *folder, const OzOrthancSeries *series, const char *series_uid,
                        int slice) {
  g_autofree char *uid = oz_uid_new(), *space = g_strconcat(series->study_uid, ".9", NULL);
  const char *class = g_str_equal(series->modality, "MR") ? OZ_STORAGE "4" : OZ_STORAGE "2";
  const int from_middle = slice - series->n_slices / 2;
  g_autoptr(GByteArray) out = g_byte_array_new();
  oz_encode_file_start(out, class, uid);
  oz_encode_text(out, OZ_TAG_CHARACTER_SET, "ISO_IR 192");
  oz_encode_text(out, OZ_TAG_CLASS_UID, class);
  oz_encode_text(out, OZ_TAG_INSTANCE_UID, uid);
  oz_encode_text(out, OZ_TAG_STUDY_DATE, series->date);
  oz_encode_text(out, OZ_TAG_ACCESSION_NUMBER, series->accession);
  oz_encode_text(out, OZ_TAG_MODALITY, series->modality);
  oz_encode_text(out, OZ_TAG_STUDY_DESCRIPTION, series->description);
  oz_encode_text(out, OZ_TAG_SERIES_DESCRIPTION, series->description);
  oz_encode_text(out, OZ_TAG_PATIENT_NAME, series->name);
  oz_encode_text(out, OZ_TAG_PATIENT_ID, series->id);
  oz_encode_text(out, OZ_TAG_PATIENT_BIRTH_DATE, series->birth_date);
  oz_encode_text(out, OZ_TAG_STUDY_UID, series->study_uid);
  oz_encode_text(out, OZ_TAG_SERIES_UID, series_uid);
  oz_encode_number(out, OZ_TAG_SERIES_NUMBER, series->number);
  oz_encode_number(out, OZ_TAG_INSTANCE_NUMBER, slice + 1);
  oz_encode_numbers(out, OZ_TAG_POSITION, (double[]){-60, -60, 2.0 * from_middle}, 3);
  oz_encode_numbers(out, OZ_TAG_ORIENTATION, (double[]){1, 0, 0, 0, 1, 0}, 6);
  oz_encode_text(out, OZ_TAG_FRAME_OF_REFERENCE, space);
  oz_encode_number(out, OZ_TAG_SAMPLES, 1);
  oz_encode_text(out, OZ_TAG_PHOTOMETRIC, "MONOCHROME2");
  oz_encode_number(out, OZ_TAG_ROWS, OZ_ORTHANC_SIDE);
  oz_encode_number(out, OZ_TAG_COLUMNS, OZ_ORTHANC_SIDE);
  oz_encode_numbers(out, OZ_TAG_PIXEL_SPACING, (double[]){2, 2}, 2);
  oz_encode_number(out, OZ_TAG_BITS_ALLOCATED, 16);
  oz_encode_number(out, OZ_TAG_BITS_STORED, 16);
  oz_encode_number(out, OZ_TAG_HIGH_BIT, 15);
  oz_encode_number(out, OZ_TAG_PIXEL_REPRESENTATION, 1);
  write_pixels(out, from_middle);
  g_autofree char *path = g_strdup_printf("%s/%d.dcm", folder, slice);
  g_assert_true(g_file_set_contents_full(path, (char *)out->data, out->len, 0, 0600, NULL));
}

const char *oz_orthanc_add_series(OzOrthanc *self, const OzOrthancSeries *series) {
  g_autofree char *uid = oz_uid_new();
  const char *folder = oz_test_path(uid);
  g_mkdir_with_parents(folder, 0700);
  for (int slice = 0; slice < series->n_slices; slice++)
    write_slice(folder, series, uid, slice);
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) outgoing =
      oz_pacs_list_outgoing((const char *[]){folder, NULL}, NULL, &error);
  g_assert_no_error(error);
  oz_pacs_send(self->server, outgoing, (OzProgress){0}, NULL, &error);
  g_assert_no_error(error);
  return folder;
}
