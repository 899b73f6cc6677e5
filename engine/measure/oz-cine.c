#include "engine/measure/oz-cine.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/measure/oz-display-structures.h"

static void curve_clear(gpointer data) {
  OzCurve *curve = data;
  g_free(curve->name);
  g_free(curve->volumes_ml);
  g_free(curve->is_cut_off);
}

static void add_curve(OzCine *cine, const OzMaskLayer *layer, const OzStructure *structure) {
  g_autofree double *volumes = g_new(double, cine->n_frames);
  g_autofree gboolean *is_cut_off = g_new(gboolean, cine->n_frames);
  gboolean is_present = FALSE;
  for (int frame = 0; frame < cine->n_frames; frame++) {
    const OzLabelStats *extent = oz_mask_layer_find_stats(layer, frame, structure->number);
    volumes[frame] = extent != NULL ? extent->volume_ml : NAN;
    is_cut_off[frame] = extent != NULL && extent->is_cut_off;
    is_present |= extent != NULL;
  }
  if (!is_present)
    return;
  OzCurve curve = {structure->number,         oz_structure_display_name(structure),
                   structure->color,          oz_structure_term(structure),
                   g_steal_pointer(&volumes), g_steal_pointer(&is_cut_off)};
  g_array_append_val(cine->curves, curve);
}

/* The heart */

static const OzCurve *find_curve(const OzCine *cine, const char *key) {
  for (guint i = 0; i < cine->curves->len; i++) {
    const OzCurve *curve = &g_array_index(cine->curves, OzCurve, i);
    if (curve->term != NULL && g_str_equal(curve->term->key, key))
      return curve;
  }
  return NULL;
}

static const double *find_volumes(const OzCine *cine, const char *key) {
  const OzCurve *curve = find_curve(cine, key);
  return curve != NULL ? curve->volumes_ml : NULL;
}

static double volume_in(const double *volumes, int frame) {
  return volumes != NULL && frame >= 0 ? volumes[frame] : NAN;
}

static void find_phases(OzHeart *heart, const double *cavity, int n_frames) {
  int largest = -1, smallest = -1;
  for (int frame = 0; cavity != NULL && frame < n_frames; frame++) {
    if (isnan(cavity[frame]))
      continue;
    heart->n_frames++;
    if (largest < 0 || cavity[frame] > cavity[largest])
      largest = frame;
    if (smallest < 0 || cavity[frame] < cavity[smallest])
      smallest = frame;
  }
  /* One frame, or copies of one, say nothing of the beat. */
  heart->diastole = largest != smallest ? largest : -1;
  heart->systole = largest != smallest ? smallest : -1;
}

/* A phase that is chosen by hand stands, labelled or not. */
static void choose_phases(OzHeart *heart, const OzFindings *findings) {
  heart->is_by_hand[0] = findings->diastole >= 0;
  heart->is_by_hand[1] = findings->systole >= 0;
  if (heart->is_by_hand[0])
    heart->diastole = findings->diastole;
  if (heart->is_by_hand[1])
    heart->systole = findings->systole;
  if (heart->diastole == heart->systole || heart->diastole < 0 || heart->systole < 0)
    heart->diastole = heart->systole = -1;
}

static void measure_ventricle(const OzHeart *heart, const double *volumes, double *figures) {
  double full = volume_in(volumes, heart->diastole), empty = volume_in(volumes, heart->systole);
  figures[OZ_HEART_DIASTOLIC] = full;
  figures[OZ_HEART_SYSTOLIC] = empty;
  figures[OZ_HEART_STROKE] = full - empty;
  figures[OZ_HEART_EJECTION] = 100 * (full - empty) / full;
  figures[OZ_HEART_MASS] = NAN;
}

static void measure_heart(OzCine *cine, const OzFindings *findings) {
  const double *left = find_volumes(cine, "left_ventricle");
  const double *right = find_volumes(cine, "right_ventricle");
  const double *wall = find_volumes(cine, "myocardium");
  OzHeart *heart = &cine->heart;
  cine->is_heart = wall != NULL || (cine->n_frames > 1 && (left != NULL || right != NULL));
  find_phases(heart, left != NULL ? left : right, cine->n_frames);
  if (findings != NULL)
    choose_phases(heart, findings);
  measure_ventricle(heart, left, heart->left);
  measure_ventricle(heart, right, heart->right);

  heart->mass_frame = isnan(volume_in(wall, heart->diastole)) ? -1 : heart->diastole;
  for (int frame = 0; heart->mass_frame < 0 && frame < cine->n_frames; frame++)
    if (!isnan(volume_in(wall, frame)))
      heart->mass_frame = frame;
  heart->left[OZ_HEART_MASS] = OZ_MYOCARDIAL_DENSITY * volume_in(wall, heart->mass_frame);
}

static OzCine *cine_new(const OzMaskLayer *layer, const GPtrArray *structures,
                        const OzFindings *findings) {
  OzCine *cine = g_new0(OzCine, 1);
  cine->n_frames = layer->image->n_frames;
  cine->times_ms = g_memdup2(layer->image->frame_times, cine->n_frames * sizeof(double));
  cine->curves = g_array_new(FALSE, FALSE, sizeof(OzCurve));
  g_array_set_clear_func(cine->curves, curve_clear);
  for (guint i = 0; i < structures->len; i++)
    add_curve(cine, layer, structures->pdata[i]);
  measure_heart(cine, findings);
  cine->surface_m2 = NAN;
  return cine;
}

OzCine *oz_cine_new(const OzMaskLayer *layer, const GPtrArray *structures) {
  return cine_new(layer, structures, NULL);
}

/* A truth is often labelled in two frames only, so it keeps its own phases. */
static void add_truth(OzCine *cine, const OzCase *open_case, const OzMaskLayer *truth) {
  g_autoptr(GPtrArray) structures = oz_display_structures_list(open_case, truth);
  g_autoptr(OzCine) of_truth = oz_cine_new(truth, structures);
  cine->has_truth = of_truth->is_heart;
  cine->truth = of_truth->heart;
}

OzCine *oz_cine_new_for_case(const OzCase *open_case, const GPtrArray *structures) {
  const OzFindings *findings = open_case->findings;
  const OzMaskLayer *layer = oz_display_structures_choose_layer(open_case);
  const OzMaskLayer *truth = oz_case_get_layer(open_case, OZ_ROLE_TRUTH);
  OzCine *cine = cine_new(layer, structures, findings);
  if (cine->is_heart && truth != NULL && truth != layer)
    add_truth(cine, open_case, truth);
  cine->height_cm = findings->height_cm;
  cine->weight_kg = findings->weight_kg;
  if (cine->height_cm > 0 && cine->weight_kg > 0)
    cine->surface_m2 = sqrt(cine->height_cm * cine->weight_kg / 3600);
  return cine;
}

void oz_cine_free(OzCine *cine) {
  g_free(cine->times_ms);
  g_array_unref(cine->curves);
  g_free(cine);
}

guint oz_cine_list_columns(const OzCine *cine, OzHeartColumn columns[OZ_MOST_HEART_COLUMNS]) {
  guint count = 0;
  columns[count++] = (OzHeartColumn){_("Left ventricle"), cine->heart.left};
  if (cine->has_truth)
    columns[count++] = (OzHeartColumn){_("Truth, left"), cine->truth.left};
  columns[count++] = (OzHeartColumn){_("Right ventricle"), cine->heart.right};
  if (cine->has_truth)
    columns[count++] = (OzHeartColumn){_("Truth, right"), cine->truth.right};
  return count;
}

gboolean oz_cine_has_figure(const OzCine *cine, OzHeartFigure figure) {
  OzHeartColumn columns[OZ_MOST_HEART_COLUMNS];
  for (guint i = oz_cine_list_columns(cine, columns); i-- > 0;)
    if (!isnan(columns[i].figures[figure]))
      return TRUE;
  return FALSE;
}

static char *describe_phases(const OzCine *cine) {
  const OzHeart *heart = &cine->heart;
  if (heart->diastole < 0)
    return g_strdup(_("An ejection fraction needs a ventricle labelled in two different phases of "
                      "a cine."));
  if (heart->is_by_hand[0] || heart->is_by_hand[1])
    return g_strdup_printf(
        _("End-diastole is frame %d (%s) and end-systole frame %d (%s). Volumes are sums of "
          "voxels."),
        heart->diastole + 1, heart->is_by_hand[0] ? _("chosen by hand") : _("the largest"),
        heart->systole + 1, heart->is_by_hand[1] ? _("chosen by hand") : _("the smallest"));
  return g_strdup_printf(
      isnan(heart->left[OZ_HEART_DIASTOLIC])
          ? _("End-diastole is frame %d and end-systole frame %d, where the right ventricle is "
              "largest and smallest. Volumes are sums of voxels.")
          : _("End-diastole is frame %d and end-systole frame %d, where the left ventricle is "
              "largest and smallest. Volumes are sums of voxels."),
      heart->diastole + 1, heart->systole + 1);
}

char *oz_cine_describe_heart(const OzCine *cine) {
  const OzHeart *heart = &cine->heart;
  g_autofree char *phases = describe_phases(cine);
  GString *text = g_string_new(phases);
  if (!isnan(heart->left[OZ_HEART_MASS])) {
    g_string_append_c(text, ' ');
    if (cine->n_frames > 1)
      g_string_append_printf(text, _("Mass is the myocardium’s volume in frame %d at %.2f g/ml."),
                             heart->mass_frame + 1, OZ_MYOCARDIAL_DENSITY);
    else
      g_string_append_printf(text, _("Mass is the myocardium’s volume at %.2f g/ml."),
                             OZ_MYOCARDIAL_DENSITY);
  }
  if (cine->has_truth && cine->truth.diastole >= 0) {
    g_string_append_c(text, ' ');
    g_string_append_printf(text, _("The truth’s own phases are frames %d and %d."),
                           cine->truth.diastole + 1, cine->truth.systole + 1);
  }
  if (!isnan(cine->surface_m2)) {
    g_string_append_c(text, ' ');
    g_string_append_printf(
        text, _("The body surface is %.2f m², by Mosteller’s formula from %g cm and %g kg."),
        cine->surface_m2, cine->height_cm, cine->weight_kg);
  }
  return g_string_free(text, FALSE);
}

/* Adds the structure's name if it is cut off in either frame. */
static void list_if_cut_off(GString *names, const OzCurve *curve, int first, int second) {
  if (curve != NULL && first >= 0 && (curve->is_cut_off[first] || curve->is_cut_off[second]))
    g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", curve->name);
}

char *oz_cine_describe_gaps(const OzCine *cine) {
  const OzHeart *heart = &cine->heart;
  GString *text = g_string_new(NULL);
  if (heart->diastole >= 0 && isnan(heart->left[OZ_HEART_STROKE]) &&
      isnan(heart->right[OZ_HEART_STROKE]))
    g_string_append(text, _("No ventricle is labelled in both of the chosen frames."));
  else if (heart->left[OZ_HEART_STROKE] < 0 ||
           (isnan(heart->left[OZ_HEART_STROKE]) && heart->right[OZ_HEART_STROKE] < 0))
    g_string_append(
        text,
        _("The ventricle is larger at end-systole than at end-diastole. Check the chosen frames."));
  else if (heart->diastole >= 0 && heart->n_frames < cine->n_frames &&
           !(heart->is_by_hand[0] && heart->is_by_hand[1]))
    g_string_printf(text,
                    _("Only %d of the %d frames have the ventricle labelled. These figures "
                      "hold only if end-diastole and end-systole are among them."),
                    heart->n_frames, cine->n_frames);
  g_autoptr(GString) names = g_string_new(NULL);
  list_if_cut_off(names, find_curve(cine, "left_ventricle"), heart->diastole, heart->systole);
  list_if_cut_off(names, find_curve(cine, "right_ventricle"), heart->diastole, heart->systole);
  list_if_cut_off(names, find_curve(cine, "myocardium"), heart->mass_frame, heart->mass_frame);
  if (names->len > 0) {
    g_string_append(text, text->len > 0 ? " " : "");
    /* Translators: %s is a list of structures. */
    g_string_append_printf(text, _("Cut off, so that these figures may be incomplete: %s."),
                           names->str);
  }
  if (oz_stroke_volumes_differ(heart->left[OZ_HEART_STROKE], heart->right[OZ_HEART_STROKE]))
    g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "",
                           _(oz_flag_reason_get_sentence(OZ_REASON_STROKE_VOLUMES)));
  return g_string_free(text, text->len == 0);
}

const char *oz_heart_figure_name(OzHeartFigure figure) {
  static const char *const names[OZ_N_HEART_FIGURES] = {
      N_("End-diastolic volume"), N_("End-systolic volume"), N_("Stroke volume"),
      N_("Ejection fraction"), N_("Myocardial mass")};
  return _(names[figure]);
}

char *oz_heart_figure_format(OzHeartFigure figure, double value) {
  if (isnan(value))
    return g_strdup("–");
  if (figure == OZ_HEART_EJECTION)
    return g_strdup_printf(_("%.1f %%"), value);
  return g_strdup_printf(figure == OZ_HEART_MASS ? _("%.1f g") : _("%.1f ml"), value);
}

char *oz_heart_figure_format_index(OzHeartFigure figure, double value, double surface_m2) {
  if (isnan(value / surface_m2) || figure == OZ_HEART_EJECTION)
    return g_strdup("–");
  return g_strdup_printf(figure == OZ_HEART_MASS ? _("%.1f g/m²") : _("%.1f ml/m²"),
                         value / surface_m2);
}
