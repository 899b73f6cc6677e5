#include "app/cli/oz-cli-volumes.h"

#include <glib/gi18n.h>
#include <math.h>

#include "app/cli/oz-cli-table.h"
#include "engine/labels/oz-cut-off.h"
#include "engine/volume/oz-union.h"

/* One structure in one frame. */
typedef struct {
  const OzStructure *structure;
  int frame;
  double volume_ml;
  gboolean is_cut_off;
  const OzEstimate *estimate;
} Volume;

/* By frame, and then as the mask lists its structures. */
static GArray *list_volumes(const OzMask *mask) {
  GArray *volumes = g_array_new(FALSE, FALSE, sizeof(Volume));
  for (int frame = 0; frame < mask->n_frames; frame++) {
    g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
    g_autofree guint8 *cut_off = oz_cut_off_find(mask, frame);
    for (guint i = 0; i < mask->structures->len; i++) {
      const OzStructure *structure = mask->structures->pdata[i];
      const Volume volume = {structure, frame,
                             (double)counts[structure->number] * oz_grid_voxel_ml(&mask->grid),
                             cut_off[structure->number],
                             oz_assessment_find(mask->assessment, frame, structure->number)};
      g_array_append_val(volumes, volume);
    }
  }
  return volumes;
}

void oz_cli_print_volumes(const OzMask *mask) {
  const gboolean with_frames = mask->n_frames > 1;
  g_autoptr(GArray) volumes = list_volumes(mask);
  g_autoptr(OzCliTable) table = oz_cli_table_new(with_frames ? "rrlrl" : "rlrl");
  if (with_frames)
    oz_cli_table_add(table, "%s", _("Frame"));
  oz_cli_table_add(table, "%s", _("Label"));
  oz_cli_table_add(table, "%s", _("Structure"));
  oz_cli_table_add(table, "%s", _("Volume ml"));
  oz_cli_table_add(table, "%s", "");
  for (guint i = 0; i < volumes->len; i++) {
    const Volume *volume = &g_array_index(volumes, Volume, i);
    g_autofree char *name = oz_structure_display_name(volume->structure);
    if (with_frames)
      oz_cli_table_add(table, "%d", volume->frame);
    oz_cli_table_add(table, "%d", volume->structure->number);
    oz_cli_table_add(table, "%s", name);
    if (volume->volume_ml > 0)
      oz_cli_table_add_number(table, volume->volume_ml, 2);
    else
      oz_cli_table_add(table, "%s", _("not found"));
    oz_cli_table_add(table, "%s", oz_cut_off_note(volume->is_cut_off));
  }
  oz_cli_table_print(table);
}

static void print_members(OzCliJson *json, double label, const char *name, const Volume *volume) {
  oz_cli_json_number(json, "label", label);
  oz_cli_json_string(json, "name", name);
  oz_cli_json_number(json, "frame", volume->frame);
  oz_cli_json_number(json, "volume_ml", volume->volume_ml);
  const OzEstimate *estimate = volume->estimate;
  oz_cli_json_number(json, "agreement", round(1e3 * estimate->agreement) / 1e3);
  oz_cli_json_number(json, "expected_dice", estimate->expected_dice);
  oz_cli_json_flags(json, "flags", volume->is_cut_off, estimate->flags);
  oz_cli_json_string(json, "flag_reason",
                     estimate->flags != 0 ? oz_flag_reason_get_key(estimate->reason) : NULL);
}

/* `parts` are the frame's volumes, of which there is one for each of the union's labels. */
static void print_union(OzCliJson *json, const OzMask *mask, const OzUnion *whole,
                        const Volume *parts) {
  Volume sum = {.frame = parts->frame,
                .estimate = oz_assessment_find_union(mask->assessment, parts->frame,
                                                     g_array_index(whole->labels, guint16, 0))};
  for (guint i = 0; i < whole->labels->len; i++) {
    while (parts->structure->number != g_array_index(whole->labels, guint16, i))
      parts++;
    sum.volume_ml += parts->volume_ml;
    sum.is_cut_off |= parts->is_cut_off;
  }
  oz_cli_json_open(json, NULL, '{');
  print_members(json, NAN, whole->organ->whole, &sum);
  oz_cli_json_labels(json, "labels", whole->labels);
  oz_cli_json_close(json, '}');
}

static void print_lesions(OzCliJson *json, const OzAssessment *assessment) {
  oz_cli_json_open(json, "lesions", '[');
  for (guint i = 0; assessment != NULL && i < assessment->lesions->len; i++) {
    const OzLesionEstimate *lesion = &g_array_index(assessment->lesions, OzLesionEstimate, i);
    oz_cli_json_open(json, NULL, '{');
    oz_cli_json_number(json, "label", lesion->label);
    oz_cli_json_number(json, "frame", lesion->frame);
    oz_cli_json_number(json, "volume_ml", lesion->volume_ml);
    oz_cli_json_open(json, "position_mm", '[');
    for (int axis = 0; axis < 3; axis++)
      oz_cli_json_number(json, NULL, oz_vec3_get(lesion->centre, axis));
    oz_cli_json_close(json, ']');
    oz_cli_json_number(json, "agreement", round(1e3 * lesion->agreement) / 1e3);
    oz_cli_json_number(json, "confidence", lesion->confidence);
    oz_cli_json_close(json, '}');
  }
  oz_cli_json_close(json, ']');
}

void oz_cli_print_volumes_json(OzCliJson *json, const OzMask *mask) {
  g_autoptr(GArray) volumes = list_volumes(mask);
  oz_cli_json_open(json, "structures", '[');
  for (guint i = 0; i < volumes->len; i++) {
    const Volume *volume = &g_array_index(volumes, Volume, i);
    g_autofree char *name = oz_structure_plain_name(volume->structure);
    oz_cli_json_open(json, NULL, '{');
    print_members(json, volume->structure->number, name, volume);
    oz_cli_json_close(json, '}');
  }
  oz_cli_json_close(json, ']');

  g_autoptr(GArray) unions = oz_unions_find(mask->structures);
  oz_cli_json_open(json, "unions", '[');
  for (guint first = 0; first < volumes->len; first += mask->structures->len)
    for (guint i = 0; i < unions->len; i++)
      print_union(json, mask, &g_array_index(unions, OzUnion, i),
                  &g_array_index(volumes, Volume, first));
  oz_cli_json_close(json, ']');
  print_lesions(json, mask->assessment);
}
