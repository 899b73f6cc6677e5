#include <glib/gi18n.h>

#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"
#include "engine/nn/oz-backend.h"
#include "engine/segment/oz-segmenter.h"

typedef struct {
  const char *kind; /* as --device takes it */
  OzDeviceInfo info;
} Row;

/* A failure to find any device of a kind is a row too, without a name. */
static void add_failure(GArray *rows, const char *kind, const GError *error) {
  Row row = {.kind = kind};
  g_strlcpy(row.info.problem, error->message, sizeof row.info.problem);
  g_array_append_val(rows, row);
}

static void add_cpu(GArray *rows) {
  g_autoptr(GError) error = NULL;
  const OzBackend *backend = oz_backend_load("cpu", &error);
  Row row = {.kind = "cpu"};
  if (backend != NULL && backend->list_devices(&row.info, 1, &error) > 0)
    g_array_append_val(rows, row);
  else
    add_failure(rows, row.kind, error);
}

static void add_gpus(GArray *rows) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  g_autoptr(GArray) gpus = oz_segmenter_list_gpus(segmenter, NULL, &error);
  if (gpus == NULL)
    add_failure(rows, "cuda", error);
  for (guint i = 0; gpus != NULL && i < gpus->len; i++)
    g_array_append_vals(rows, &(Row){"cuda", g_array_index(gpus, OzDeviceInfo, i)}, 1);
}

static void print_json(const Row *rows, guint count) {
  OzCliJson json = oz_cli_json_start();
  oz_cli_json_open(&json, "devices", '[');
  for (const Row *row = rows; row < rows + count; row++) {
    oz_cli_json_open(&json, NULL, '{');
    oz_cli_json_string(&json, "device", row->kind);
    oz_cli_json_string(&json, "name", *row->info.name ? row->info.name : NULL);
    oz_cli_json_string(&json, "problem", *row->info.problem ? row->info.problem : NULL);
    oz_cli_json_close(&json, '}');
  }
  oz_cli_json_close(&json, ']');
  oz_cli_json_close(&json, '}');
}

static void print_table(const Row *rows, guint count) {
  g_autoptr(OzCliTable) table = oz_cli_table_new("lll");
  for (const Row *row = rows; row < rows + count; row++) {
    oz_cli_table_add(table, "%s", row->kind);
    oz_cli_table_add(table, "%s", *row->info.name ? row->info.name : _("None"));
    oz_cli_table_add(table, "%s", *row->info.problem ? row->info.problem : _("Ready"));
  }
  oz_cli_table_print(table);
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  gboolean as_json = FALSE;
  OzExit status;
  g_auto(GStrv) operands = oz_cli_parse_json_only(command, arguments, &as_json, &status);
  if (operands == NULL)
    return status;

  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
  add_cpu(rows);
  add_gpus(rows);
  if (as_json)
    print_json((const Row *)rows->data, rows->len);
  else
    print_table((const Row *)rows->data, rows->len);
  return OZ_EXIT_SUCCESS;
}

const OzCliCommand oz_cli_devices = {"devices", N_("[--json]"),
                                     N_("List the processors that can run models"), 0, run};
