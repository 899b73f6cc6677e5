/* Steps that change the findings. */
#include "engine/edit/oz-editor-private.h"

/* The findings on the other side of a step. */
typedef struct {
  OzEditor *editor;
  OzFindings *findings;
} Step;

static void exchange(gpointer data) {
  Step *step = data;
  OzCase *open_case = step->editor->open_case;
  OzFindings *former = open_case->findings;
  open_case->findings = step->findings;
  step->findings = former;
  oz_editor_announce(step->editor, NULL, NULL, OZ_EDITED_FINDINGS);
}

static void step_free(gpointer step) {
  oz_findings_unref(((Step *)step)->findings);
  g_free(step);
}

void oz_editor_set_findings(OzEditor *self, const char *title, OzFindings *findings) {
  g_autoptr(JsonObject) before = oz_findings_to_json(self->open_case->findings);
  g_autoptr(JsonObject) after = oz_findings_to_json(findings);
  if (json_object_equal(before, after)) {
    oz_findings_unref(findings);
    return;
  }
  Step *step = g_new(Step, 1);
  *step = (Step){self, findings};
  oz_editor_add_exchange(self, title, exchange, step, step_free);
  exchange(step);
}
