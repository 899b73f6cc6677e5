#include "engine/segment/oz-device-record.h"

#include <math.h>

#include "engine/models/oz-model-contents.h"

#define VERSION 1
/* For one model, as on a machine with several GPUs. The oldest goes. */
#define MAX_TRIALS 8
/* A GPU that was slow once, because it was busy, gets another chance after so long. */
#define TIMES_LAST_SECONDS (7 * 24 * 3600)

static const struct {
  const char *key;
  size_t offset;
} time_keys[] = {
    {"start-seconds", offsetof(OzDeviceTimes, start_seconds)},
    {"load-seconds", offsetof(OzDeviceTimes, load_seconds)},
    {"gpu-work", offsetof(OzDeviceTimes, gpu_work)},
    {"gpu-seconds", offsetof(OzDeviceTimes, gpu_seconds)},
    {"cpu-rate", offsetof(OzDeviceTimes, cpu_rate)},
};

typedef struct {
  char *path;
  GKeyFile *keys;
  char group[16];
  gboolean is_newer;
} Record;

static void record_clear(Record *record) {
  g_free(record->path);
  g_key_file_unref(record->keys);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Record, record_clear)

static Record read_record(const OzModel *model) {
  Record record = {.path = g_build_filename(g_get_user_cache_dir(), "organza", "devices.ini", NULL),
                   .keys = g_key_file_new()};
  g_snprintf(record.group, sizeof record.group, "model %08x", model->checksum);
  const int version = g_key_file_load_from_file(record.keys, record.path, G_KEY_FILE_NONE, NULL)
                          ? g_key_file_get_integer(record.keys, "organza", "version", NULL)
                          : 0;
  record.is_newer = version > VERSION;
  if (version != VERSION) {
    g_key_file_unref(record.keys);
    record.keys = g_key_file_new();
    g_key_file_set_integer(record.keys, "organza", "version", VERSION);
  }
  return record;
}

static void write_record(const Record *record) {
  g_autofree char *folder = g_path_get_dirname(record->path);
  if (!record->is_newer && g_mkdir_with_parents(folder, 0700) == 0)
    g_key_file_save_to_file(record->keys, record->path, NULL);
}

gboolean oz_device_record_has_trial(const OzModel *model, const char *setup) {
  g_auto(Record) record = read_record(model);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, setup, -1);
  g_auto(GStrv) trials =
      g_key_file_get_string_list(record.keys, record.group, "trials", NULL, NULL);
  return trials != NULL && g_strv_contains((const char *const *)trials, digest);
}

void oz_device_record_add_trial(const OzModel *model, const char *setup) {
  g_auto(Record) record = read_record(model);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, setup, -1);
  g_auto(GStrv) before =
      g_key_file_get_string_list(record.keys, record.group, "trials", NULL, NULL);
  const char *trials[MAX_TRIALS] = {digest};
  size_t count = 1;
  for (; before != NULL && before[count - 1] != NULL && count < MAX_TRIALS; count++)
    trials[count] = before[count - 1];
  g_key_file_set_string_list(record.keys, record.group, "trials", trials, count);
  write_record(&record);
}

static gboolean has_fresh_times(const Record *record) {
  const double since = g_key_file_get_double(record->keys, record->group, "measured", NULL);
  const double age = (double)g_get_real_time() / G_USEC_PER_SEC - since;
  return age >= 0 && age < TIMES_LAST_SECONDS;
}

OzDeviceTimes oz_device_record_get_times(const OzModel *model) {
  g_auto(Record) record = read_record(model);
  OzDeviceTimes times = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(time_keys) && has_fresh_times(&record); i++) {
    const double value = g_key_file_get_double(record.keys, record.group, time_keys[i].key, NULL);
    G_STRUCT_MEMBER(double, &times, time_keys[i].offset) = isfinite(value) ? fmax(value, 0) : 0;
  }
  return times;
}

void oz_device_record_set_times(const OzModel *model, OzDeviceTimes times) {
  g_auto(Record) record = read_record(model);
  if (!has_fresh_times(&record))
    g_key_file_set_int64(record.keys, record.group, "measured", g_get_real_time() / G_USEC_PER_SEC);
  for (size_t i = 0; i < G_N_ELEMENTS(time_keys); i++)
    g_key_file_set_double(record.keys, record.group, time_keys[i].key,
                          G_STRUCT_MEMBER(double, &times, time_keys[i].offset));
  write_record(&record);
}
