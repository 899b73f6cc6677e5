/* What the reader says of the selected lesion. */
#include "ui/measure/oz-measure-page-private.h"

#include <glib/gi18n.h>

#include "engine/base/oz-statistics.h"
#include "engine/measure/oz-display-structures.h"
#include "ui/core/oz-state-scans.h"
#include "ui/measure/oz-findings-edit.h"

/* A form outlasts the lists, so it finds its lesions again by their places. */
typedef struct {
  OzMeasurePage *page;
  OzVisit visit;
  OzLesionPlace lesion;
  OzLesionPlace partners[]; /* that a list of choices offers */
} Subject;

/* The choices before those */
enum { CHOICE_AUTOMATIC, CHOICE_NONE, N_FIXED_CHOICES };

static Subject *subject_new(OzMeasurePage *self, guint n_partners) {
  Subject *subject = g_malloc0(sizeof *subject + n_partners * sizeof(OzLesionPlace));
  subject->page = self;
  subject->visit = self->selected_visit;
  subject->lesion = self->selected_place;
  return subject;
}

static int find_lesion(OzMeasurePage *self, OzVisit visit, const OzLesionPlace *place) {
  const OzLesionList *list = self->follow_up != NULL ? self->follow_up->lists[visit] : NULL;
  const int index = list != NULL ? oz_lesion_list_find(list, place) : -1;
  if (index < 0)
    oz_feature_host_show_toast(self->host, _("That lesion is no longer in the mask"));
  return index;
}

static gboolean has_selection_cb(gpointer data) {
  OzMeasurePage *self = data;
  return self->selected >= 0 && !oz_state_withholds_names(self->state);
}

static gboolean has_own_selection_cb(gpointer data) {
  return has_selection_cb(data) && ((OzMeasurePage *)data)->selected_visit == OZ_VISIT_CURRENT;
}

static gboolean has_change_cb(gpointer data) {
  OzMeasurePage *self = data;
  return has_selection_cb(self) &&
         self->follow_up->change_of[self->selected_visit][self->selected] >= 0;
}

/* Deciding */

static gboolean can_reject_cb(gpointer data) {
  OzMeasurePage *self = data;
  return oz_measure_page_get_layer(self) != NULL && !oz_state_withholds_names(self->state);
}

static gboolean is_on_prior(OzMeasurePage *self) {
  return self->selected >= 0 && self->selected_visit == OZ_VISIT_PRIOR;
}

static gboolean can_accept_cb(gpointer self) {
  return can_reject_cb(self) && !is_on_prior(self);
}

void oz_measure_page_go_to_undecided(OzMeasurePage *self) {
  const OzLesionList *list = self->lists[OZ_VISIT_CURRENT];
  const int next = oz_lesion_list_find_undecided(list, self->selected);
  if (next >= 0)
    oz_measure_page_go_to_lesion(self, OZ_VISIT_CURRENT, next);
  else
    oz_feature_host_show_toast(self->host, list->lesions->len > 0
                                               ? _("Every lesion is accepted or rejected")
                                               : _("The mask has no lesions here"));
}

static gboolean is_in_sight(OzMeasurePage *self, const OzLesion *lesion) {
  const OzView *view = oz_state_get_view(self->state, oz_state_get_plane(self->state));
  const OzVec3 offset = oz_vec3_add(oz_state_get_crosshair(self->state), -1, lesion->point);
  return !lesion->in_image ||
         oz_lesion_list_find_at(self->lists[OZ_VISIT_CURRENT],
                                oz_state_get_crosshair(self->state)) == self->selected ||
         fabs(oz_vec3_dot(offset, oz_view_get_normal(view))) <=
             lesion->diameter_mm + oz_view_get_thickness(view);
}

/* Nothing is decided of a lesion that is out of sight: the key then goes to one. */
static void decide(OzMeasurePage *self, OzLesionDecision decision, const char *title) {
  oz_feature_host_show_page(self->host, OZ_MEASURE_PAGE_NAME);
  self->awaits_lesions = !oz_measure_page_has_lesions(self);
  if (self->awaits_lesions)
    return;
  if (self->selected >= 0) {
    const OzLesionList *list = self->lists[OZ_VISIT_CURRENT];
    if (!is_in_sight(self, oz_lesion_list_get(list, self->selected)->lesion)) {
      oz_measure_page_go_to_lesion(self, OZ_VISIT_CURRENT, self->selected);
      return;
    }
    OzFindings *findings = oz_findings_edit_begin(self->host);
    oz_lesion_list_edit_note(list, self->selected, OZ_OWN_SCAN, findings)->decision = decision;
    oz_findings_edit_commit(self->host, title, findings);
  }
  oz_measure_page_go_to_undecided(self);
}

static void accept_cb(gpointer self) {
  decide(self, OZ_LESION_ACCEPTED, _("Accept Lesion"));
}

/* A model's false lesion on the prior would otherwise count as one that has vanished. */
static void reject_on_prior(OzMeasurePage *self) {
  OzDocument *prior = oz_state_get_document(oz_state_get_other(self->state));
  OzFindings *findings = oz_findings_copy(oz_document_get_case(prior)->findings);
  oz_lesion_list_edit_note(self->lists[OZ_VISIT_PRIOR], self->selected, OZ_OWN_SCAN, findings)
      ->decision = OZ_LESION_REJECTED;
  self->has_place = FALSE;
  oz_editor_set_findings(oz_document_get_editor(prior), _("Reject Lesion"), findings);
  oz_feature_host_update(self->host);
  oz_feature_host_show_toast(self->host,
                             _("Rejected on the prior. To undo that, work on the prior."));
}

static void reject_cb(gpointer self) {
  if (!is_on_prior(self))
    decide(self, OZ_LESION_REJECTED, _("Reject Lesion"));
  else if (oz_measure_page_has_lesions(self))
    reject_on_prior(self);
}

static gboolean can_erase_cb(gpointer data) {
  OzMeasurePage *self = data;
  return gtk_widget_get_visible(self->erase_button) && !oz_state_get_presenting(self->state);
}

static GArray *list_rejected_runs(OzMeasurePage *self, GError **error) {
  const OzLesionList *list = self->lists[OZ_VISIT_CURRENT];
  g_autoptr(GArray) edit = oz_runs_new();
  for (guint i = 0; i < list->lesions->len; i++) {
    const OzListedLesion *listed = oz_lesion_list_get(list, i);
    if (listed->note->decision != OZ_LESION_REJECTED)
      continue;
    if (!oz_editor_check_structure(oz_feature_host_get_editor(self->host), listed->structure->label,
                                   error))
      return NULL;
    oz_lesion_erase(listed->lesion, oz_measure_page_get_layer(self)->on_image, list->frame, edit);
  }
  oz_runs_tidy(edit, list->image->grid.size[0]);
  return g_steal_pointer(&edit);
}

static void erase_cb(gpointer data) {
  OzMeasurePage *self = data;
  g_autoptr(GError) error = NULL;
  if (!oz_measure_page_has_lesions(self))
    return;
  g_autoptr(GArray) edit = list_rejected_runs(self, &error);
  OzEditor *editor = oz_feature_host_get_editor(self->host);
  if (edit != NULL)
    oz_editor_apply(editor, _("Erase Rejected Lesions"), self->lists[OZ_VISIT_CURRENT]->frame, edit,
                    &error);
  if (error != NULL)
    oz_feature_host_show_toast(self->host, error->message);
}

/* Targets */

static void target_cb(gpointer data) {
  OzMeasurePage *self = data;
  const int change = self->follow_up->change_of[self->selected_visit][self->selected];
  const gboolean is_target = !oz_follow_up_get(self->follow_up, change)->is_target;
  g_autoptr(OzFindings) findings = oz_findings_edit_begin(self->host);
  g_autoptr(GError) error = NULL;
  oz_feature_host_show_page(self->host, OZ_MEASURE_PAGE_NAME);
  if (!oz_measure_page_has_lesions(self))
    return;
  if (oz_follow_up_set_target(self->follow_up, change, is_target, findings, &error))
    oz_findings_edit_commit(self->host, _("Target"), g_steal_pointer(&findings));
  else
    oz_feature_host_show_toast(self->host, error->message);
}

/* Naming */

static void named_cb(OzFeatureHost *host, GtkBuilder *form, gpointer data) {
  const Subject *subject = data;
  const int index = find_lesion(subject->page, OZ_VISIT_CURRENT, &subject->lesion);
  if (index < 0)
    return;
  OzFindings *findings = oz_findings_edit_begin(host);
  OzLesionNote *note = oz_lesion_list_edit_note(subject->page->lists[OZ_VISIT_CURRENT], index,
                                                OZ_OWN_SCAN, findings);
  oz_findings_set_text(&note->name, oz_findings_edit_read_entry(form, "lesion_name"));
  oz_findings_set_text(&note->organ, oz_findings_edit_read_entry(form, "organ"));
  note->is_node =
      gtk_check_button_get_active(GTK_CHECK_BUTTON(gtk_builder_get_object(form, "node")));
  oz_findings_edit_commit(host, _("Name Lesion"), findings);
}

static void name_cb(gpointer data) {
  OzMeasurePage *self = data;
  const OzListedLesion *listed = oz_lesion_list_get(self->lists[OZ_VISIT_CURRENT], self->selected);
  const OzStructureFigures *structure = listed->structure;
  GtkBuilder *form;
  OzAlert *question = oz_findings_edit_new_form(self->host, _("Name the Lesion"), "lesion",
                                                named_cb, subject_new(self, 0), &form);
  oz_findings_edit_fill_entry(form, "lesion_name", listed->note->name);
  oz_findings_edit_fill_entry(form, "organ", listed->note->organ);
  g_object_set(gtk_builder_get_object(form, "organ"), "placeholder-text",
               structure->organ != NULL ? _(structure->organ->name) : structure->name, NULL);
  g_object_set(gtk_builder_get_object(form, "node"), "active", oz_listed_lesion_is_node(listed),
               "sensitive", !structure->is_node, NULL);
  oz_alert_present(question);
  gtk_widget_grab_focus(GTK_WIDGET(gtk_builder_get_object(form, "lesion_name")));
}

/* Matching */

static gboolean can_match_cb(gpointer data) {
  return has_change_cb(data) && ((OzMeasurePage *)data)->follow_up->lists[OZ_VISIT_PRIOR] != NULL;
}

static OzVisit other_than(OzVisit visit) {
  return visit == OZ_VISIT_CURRENT ? OZ_VISIT_PRIOR : OZ_VISIT_CURRENT;
}

static void matched_cb(OzFeatureHost *host, GtkBuilder *form, gpointer data) {
  const Subject *subject = data;
  OzMeasurePage *self = subject->page;
  const guint choice =
      gtk_drop_down_get_selected(GTK_DROP_DOWN(gtk_builder_get_object(form, "partner")));
  const int index = find_lesion(self, subject->visit, &subject->lesion);
  if (index < 0 || self->follow_up->lists[OZ_VISIT_PRIOR] == NULL)
    return;
  int partner = choice == CHOICE_AUTOMATIC ? OZ_MATCH_AUTOMATIC : OZ_MATCH_NONE;
  if (choice >= N_FIXED_CHOICES) {
    partner =
        find_lesion(self, other_than(subject->visit), &subject->partners[choice - N_FIXED_CHOICES]);
    if (partner < 0)
      return;
  }
  OzFindings *findings = oz_findings_edit_begin(host);
  oz_follow_up_set_match(self->follow_up, subject->visit, index, partner, findings);
  oz_findings_edit_commit(host, _("Match Lesion"), findings);
}

typedef struct {
  double distance;
  guint index;
} Candidate;

static int compare_candidates(gconstpointer a, gconstpointer b) {
  return oz_order_doubles(&((const Candidate *)a)->distance, &((const Candidate *)b)->distance);
}

/* The other visit's lesions that are not rejected, the nearest first. */
static GArray *list_candidates(OzMeasurePage *self) {
  const OzVisit visit = self->selected_visit, other = other_than(visit);
  const OzVec3 own = oz_lesion_list_get(self->lists[visit], self->selected)->lesion->centre;
  const OzVec3 there = oz_state_map_to_other(
      visit == OZ_VISIT_CURRENT ? self->state : oz_state_get_other(self->state), own);
  GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  for (guint i = 0; i < self->lists[other]->lesions->len; i++) {
    const Candidate candidate = {
        oz_vec3_distance(there, oz_lesion_list_get(self->lists[other], i)->lesion->centre), i};
    if (self->follow_up->change_of[other][i] >= 0)
      g_array_append_val(candidates, candidate);
  }
  g_array_sort(candidates, compare_candidates);
  return candidates;
}

static void match_cb(gpointer data) {
  OzMeasurePage *self = data;
  const OzVisit other = other_than(self->selected_visit);
  const int change = self->follow_up->change_of[self->selected_visit][self->selected];
  g_autoptr(GArray) candidates = list_candidates(self);
  Subject *subject = subject_new(self, candidates->len);
  g_autoptr(GtkStringList) choices = gtk_string_list_new((const char *[]){
      _("Decide automatically"),
      other == OZ_VISIT_PRIOR ? _("None: it is new") : _("None: it has vanished"), NULL});
  guint chosen =
      oz_follow_up_get(self->follow_up, change)->is_by_hand ? CHOICE_NONE : CHOICE_AUTOMATIC;
  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index(candidates, Candidate, i);
    const OzListedLesion *listed = oz_lesion_list_get(self->lists[other], candidate->index);
    g_autofree char *name = oz_listed_lesion_get_name(listed);
    /* Translators: a lesion's name, its diameter, and its distance from another. */
    gtk_string_list_take(choices,
                         g_strdup_printf(_("%s: %.1f mm, %.0f mm away"), name,
                                         listed->lesion->diameter_mm, candidate->distance));
    subject->partners[i] =
        oz_lesion_list_get_place(self->lists[other], candidate->index, OZ_OWN_SCAN);
    if (chosen < N_FIXED_CHOICES && self->follow_up->change_of[other][candidate->index] == change)
      chosen = N_FIXED_CHOICES + i;
  }
  GtkBuilder *form;
  OzAlert *question = oz_findings_edit_new_form(
      self->host, other == OZ_VISIT_PRIOR ? _("Which Is It on the Prior?") : _("Which Is It Now?"),
      "partner", matched_cb, subject, &form);
  GtkDropDown *partner = GTK_DROP_DOWN(gtk_builder_get_object(form, "partner"));
  gtk_drop_down_set_model(partner, G_LIST_MODEL(choices));
  gtk_drop_down_set_selected(partner, chosen);
  oz_alert_present(question);
}

/* Lesions by choice */

static const OzStructure *find_selected_structure(OzMeasurePage *self) {
  const OzMaskLayer *layer = oz_measure_page_get_layer(self);
  const guint16 label = layer != NULL ? oz_state_get_selected(self->state, layer->role) : 0;
  return label != 0 ? oz_mask_find_structure(layer->mask, label) : NULL;
}

static gboolean can_list_cb(gpointer self) {
  return find_selected_structure(self) != NULL &&
         !oz_structure_is_lesion(find_selected_structure(self));
}

static void list_cb(gpointer data) {
  OzMeasurePage *self = data;
  g_autoptr(GPtrArray) structures =
      oz_display_structures_list(oz_state_get_case(self->state), oz_measure_page_get_layer(self));
  OzFindings *findings = oz_findings_edit_begin(self->host);
  for (guint i = 0, place; i < structures->len; i++) {
    if (((const OzStructure *)structures->pdata[i])->number !=
        find_selected_structure(self)->number)
      continue;
    g_autofree char *name = oz_structure_plain_name(structures->pdata[i]);
    if (g_ptr_array_find_with_equal_func(findings->lesion_structures, name, g_str_equal, &place))
      g_ptr_array_remove_index(findings->lesion_structures, place);
    else
      g_ptr_array_add(findings->lesion_structures, g_steal_pointer(&name));
  }
  oz_findings_edit_commit(self->host, _("List as Lesions"), findings);
  oz_feature_host_show_page(self->host, OZ_MEASURE_PAGE_NAME);
}

void oz_measure_page_add_lesion_commands(OzMeasurePage *self) {
  static const OzCommand commands[] = {
      {"list-lesions", N_("List as _Lesions"), NULL, OZ_MENU_STRUCTURE, .run = list_cb,
       can_list_cb},
      {"accept-lesion", N_("Accept the Lesion, and Go On"), "8 KP_8", .run = accept_cb,
       can_accept_cb},
      {"reject-lesion", N_("Reject the Lesion, and Go On"), "9 KP_9", .run = reject_cb,
       can_reject_cb},
      {"target-lesion", N_("Make the Lesion a Target, or Not"), "<Shift>t", .run = target_cb,
       has_change_cb},
      {"name-lesion", N_("Name the Lesion…"), "<Shift>F2", .run = name_cb, has_own_selection_cb},
      {"match-lesion", N_("Match the Lesion…"), NULL, .run = match_cb, can_match_cb},
      {"erase-rejected", N_("Erase Rejected Lesions"), NULL, .run = erase_cb, can_erase_cb,
       .needs_finished_edits = TRUE},
  };
  oz_feature_host_add_commands(self->host, _("Measuring"), commands, G_N_ELEMENTS(commands), self);
}
