/* What a report says about its case. Nothing that can name a person is written anywhere else. */
#include "config.h"

#include "engine/report/oz-report-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/measure/oz-display-structures.h"

/* Takes `value`, and leaves the fact out when that is NULL. */
static void add_fact(GStrvBuilder *facts, const char *name, char *value) {
  if (value != NULL)
    g_strv_builder_add_many(facts, name, value, NULL);
  g_free(value);
}

static char *name_file(const char *path) {
  return path != NULL ? g_filename_display_basename(path) : NULL;
}

static void add_identity(GStrvBuilder *facts, const OzCase *open_case) {
  const OzImage *image = open_case->image;
  const OzMaskLayer *mask = oz_case_get_layer(open_case, OZ_ROLE_MASK);
  const OzMaskLayer *truth = oz_case_get_layer(open_case, OZ_ROLE_TRUTH);
  add_fact(facts, _("Patient"), g_strdup(image->patient_name));
  add_fact(facts, _("Patient ID"), g_strdup(image->patient_id));
  add_fact(facts, _("Study date"), g_strdup(image->date));
  add_fact(facts, _("Series"), g_strdup(image->series_description));
  add_fact(facts, _("Image file"), name_file(open_case->path));
  add_fact(facts, _("Mask file"), name_file(mask != NULL ? mask->path : NULL));
  add_fact(facts, _("Truth file"), name_file(truth != NULL ? truth->path : NULL));
}

static char *describe_image(const OzCase *open_case) {
  const OzImage *image = open_case->image;
  const int *size = image->grid.size;
  g_autofree char *grid =
      g_strdup_printf(_("%d × %d × %d voxels of %.3g × %.3g × %.3g mm"), size[0], size[1], size[2],
                      oz_grid_spacing(&image->grid, 0), oz_grid_spacing(&image->grid, 1),
                      oz_grid_spacing(&image->grid, 2));
  const char *kind = open_case->path == NULL ? _("Synthetic, not a real scan") : image->modality;
  return kind != NULL ? g_strdup_printf("%s · %s", kind, grid) : g_steal_pointer(&grid);
}

static char *describe_origin(const OzMask *mask) {
  if (mask->origin == OZ_ORIGIN_SYNTHETIC)
    return g_strdup(_("None: the labels were generated with the image"));
  if (mask->model == NULL)
    return g_strdup(_("None is recorded in the mask"));
  return mask->origin == OZ_ORIGIN_MODEL ? g_strdup_printf(_("%s, uncorrected"), mask->model)
                                         : g_strdup_printf(_("%s, corrected since"), mask->model);
}

/* They are among the warnings too, but those can be pages away from the figures. */
static void add_caveats(GStrvBuilder *facts, OzCaveat kinds) {
  for (guint caveat = 1; caveat <= kinds; caveat <<= 1)
    if (kinds & caveat)
      add_fact(facts, _("Caution"), g_strdup(oz_caveat_describe(caveat)));
}

static char *describe_comparison(const OzCase *open_case, const OzMaskLayer *layer) {
  const OzComparison *comparison = open_case->comparison;
  if (layer->role == OZ_ROLE_TRUTH)
    return g_strdup(_("Shown and measured here, as there is no mask"));
  if (comparison == NULL)
    return g_strdup(oz_case_get_layer(open_case, OZ_ROLE_TRUTH) != NULL ? _("Not compared") : NULL);
  return isnan(comparison->mean.dice) ? NULL
                                      : g_strdup_printf(_("Mean Dice %.4f"), comparison->mean.dice);
}

static void add_prior(GStrvBuilder *facts, const OzCase *prior, gboolean identify) {
  const OzMaskLayer *layer = oz_display_structures_choose_layer(prior);
  add_fact(facts, _("Prior"), describe_image(prior));
  if (identify) {
    add_fact(facts, _("Prior’s ID"), g_strdup(prior->image->patient_id));
    add_fact(facts, _("Prior’s date"), g_strdup(prior->image->date));
    add_fact(facts, _("Prior’s file"), name_file(prior->path));
  }
  add_fact(facts, _("Prior’s model"), describe_origin(layer->mask));
}

GStrv oz_report_list_facts(const OzCase *open_case, const OzMaskLayer *layer, int frame,
                           const OzCase *prior, gboolean identify) {
  g_autoptr(GStrvBuilder) facts = g_strv_builder_new();
  if (identify)
    add_identity(facts, open_case);
  add_fact(facts, _("Image"), describe_image(open_case));
  if (prior != NULL)
    add_prior(facts, prior, identify);
  if (layer != NULL && open_case->image->n_frames > 1)
    add_fact(facts, _("Frame"),
             g_strdup_printf(_("%d of %d is shown and measured"), frame + 1,
                             open_case->image->n_frames));
  if (!open_case->image->oriented)
    add_fact(facts, _("Sides"), g_strdup(_("Unknown: the image has no orientation")));
  if (layer != NULL) {
    add_fact(facts, _("Model"), describe_origin(layer->mask));
    add_caveats(facts, layer->mask->caveats.kinds);
    add_fact(facts, _("Truth"), describe_comparison(open_case, layer));
  }
  add_fact(facts, _("Read by"), g_strdup(open_case->findings->reader));
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *today = g_date_time_format(now, "%F");
  add_fact(facts, _("Report"), g_strdup_printf(_("Organza %s, on %s"), OZ_VERSION, today));
  return g_strv_builder_end(facts);
}

GStrv oz_report_list_warnings(const OzCase *open_case, gboolean identify) {
  g_auto(GStrv) all = oz_case_list_warnings(open_case);
  const guint count = open_case->image->n_identifying_warnings;
  if (identify || count == 0)
    return g_steal_pointer(&all);

  g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
  g_strv_builder_addv(warnings, (const char **)all + count);
  g_autofree char *withheld = g_strdup_printf(
      ngettext("Choosing the scan’s files gave %u warning. It is left out, as it can name a file.",
               "Choosing the scan’s files gave %u warnings. They are left out, as they can name "
               "files.",
               count),
      count);
  g_strv_builder_add(warnings, withheld);
  return g_strv_builder_end(warnings);
}
