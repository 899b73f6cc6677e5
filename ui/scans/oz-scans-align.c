/* Laying a second scan on the first: by a registration in the background, or by hand. */
#include <glib/gi18n.h>

#include "engine/dicom/oz-study.h"
#include "engine/register/oz-register.h"
#include "ui/scans/oz-scans-private.h"

/* A registration of unlike images can be off by so much. */
#define NEAR_VOXELS 2
#define NEAR_DEGREES 5

void oz_registering_clear(OzRegistering *registering) {
  oz_job_cancel(&registering->job);
  g_clear_pointer(&registering->report, g_free);
}

OzRegistering *oz_scans_get_registering(OzScans *self, OzSecondScan second) {
  return second == OZ_SECOND_PRIOR ? &self->prior
                                   : &self->fused[oz_state_get_scan_role(self->state)];
}

const OzAlignment *oz_scans_get_alignment(OzScans *self, OzSecondScan second) {
  const OzFusion *fusion = oz_state_get_fusion(self->state);
  if (second == OZ_SECOND_FUSED)
    return fusion != NULL ? &fusion->alignment : NULL;
  return oz_state_has_prior(self->state) ? oz_state_get_prior_alignment(self->state) : NULL;
}

static OzState *get_fixed(OzScans *self, OzSecondScan second) {
  return second == OZ_SECOND_PRIOR ? oz_state_get_scan(self->state, OZ_SCAN_CURRENT) : self->state;
}

/* NULL where there is none. */
static OzImage *get_moving(OzState *fixed, OzSecondScan second) {
  const OzFusion *fusion = oz_state_get_fusion(fixed);
  const OzCase *prior = oz_state_get_case(oz_state_get_other(fixed));
  if (second == OZ_SECOND_FUSED)
    return fusion != NULL ? fusion->image : NULL;
  return prior != NULL ? prior->image : NULL;
}

static void apply(OzState *fixed, OzSecondScan second, const OzAlignment *alignment) {
  if (second == OZ_SECOND_PRIOR) {
    oz_state_set_prior_alignment(fixed, alignment);
  } else {
    oz_state_get_fusion(fixed)->alignment = *alignment;
    oz_state_fusion_changed(fixed);
  }
}

/* By hand */

void oz_scans_set_alignment(OzScans *self, OzSecondScan second, const OzAlignment *alignment) {
  oz_registering_clear(oz_scans_get_registering(self, second));
  apply(get_fixed(self, second), second, alignment);
}

void oz_scans_nudge(OzScans *self, OzSecondScan second, OzNudge nudge, double step) {
  static const struct {
    OzViewAxis axis;
    int sign;
  } moves[OZ_N_NUDGES] = {{OZ_VIEW_ACROSS, -1}, {OZ_VIEW_ACROSS, 1},  {OZ_VIEW_DOWN, -1},
                          {OZ_VIEW_DOWN, 1},    {OZ_VIEW_THROUGH, 1}, {OZ_VIEW_THROUGH, -1},
                          {OZ_N_VIEW_AXES, 1},  {OZ_N_VIEW_AXES, -1}};
  OzState *fixed = get_fixed(self, second);
  const OzView *view = oz_state_get_view(fixed, oz_state_get_plane(self->state));
  OzAlignment alignment = *oz_scans_get_alignment(self, second);
  step *= moves[nudge].sign;
  if (moves[nudge].axis == OZ_N_VIEW_AXES)
    oz_alignment_turn(&alignment, oz_state_get_crosshair(fixed), oz_view_get_normal(view), step);
  else
    oz_alignment_shift(
        &alignment, oz_vec3_scale(step, oz_vec3_unit(oz_view_get_step(view, moves[nudge].axis))));
  oz_scans_set_alignment(self, second, &alignment);
}

/* Registering */

typedef struct {
  OzSecondScan second;
  OzScanRole fixed_role;
  OzRegistering *registering;
  OzImage *fixed, *moving;
  OzRegisterOptions options;
  OzTransform start;
  gboolean is_asked_for;
  OzRegistration result;
} Request;

static void request_free(gpointer data) {
  Request *request = data;
  oz_image_unref(request->fixed);
  oz_image_unref(request->moving);
  g_free(request);
}

static void register_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Request *request = data;
  oz_register(request->fixed, request->moving, &request->options, &request->result, cancellable,
              error);
}

/* Files without a frame of reference do not say that they come from one hybrid scanner. If they do,
 * they lie better than a registration can lay them, and it ends near where it began. */
static gboolean was_in_place(const Request *request) {
  double coarsest = 0;
  for (int axis = 0; axis < 3; axis++)
    coarsest = fmax(coarsest, oz_grid_spacing(&request->moving->grid, axis));
  return request->second == OZ_SECOND_FUSED &&
         (request->fixed->frame_of_reference == NULL ||
          request->moving->frame_of_reference == NULL) &&
         request->result.shift < NEAR_VOXELS * coarsest && request->result.rotation < NEAR_DEGREES;
}

/* Files that were placed by their scanner are more likely right than a fit that nothing supports,
 * so a poor one that the user has not asked for moves nothing. */
static void take_result(OzScans *self, OzState *fixed, const Request *request) {
  const OzRegistration *result = &request->result;
  const gboolean is_poor = result->fit != OZ_FIT_GOOD;
  const gboolean is_used = request->is_asked_for || !(is_poor || was_in_place(request));
  OzAlignment alignment = oz_alignment_by_position();
  alignment.is_poor = is_poor;
  if (is_used) {
    alignment.transform = result->moving_to_fixed;
    alignment.method = request->options.is_affine ? OZ_ALIGNED_AFFINE : OZ_ALIGNED_RIGID;
  }
  g_autofree char *move =
      is_used ? g_strdup_printf(_("It was moved by %.1f mm and turned by %.1f°."), result->shift,
                                result->rotation)
              : g_strdup_printf(_("It was left where its file places it. Registering would move it "
                                  "by %.1f mm and turn it by %.1f°."),
                                result->shift, result->rotation);
  request->registering->report =
      is_poor ? g_strjoin("\n", oz_fit_get_warning(result->fit), move, NULL) : g_strdup(move);
  apply(fixed, request->second, &alignment);
  if (is_poor)
    oz_feature_host_show_toast(self->host,
                               _("The scans fit poorly. Check their alignment, and nudge it."));
}

static void registered_cb(gpointer owner, gpointer data, const GError *error) {
  OzScans *self = owner;
  const Request *request = data;
  OzState *fixed = oz_state_get_scan(self->state, request->fixed_role);
  const OzImage *moving = get_moving(fixed, request->second);
  if (moving == NULL || moving != request->moving)
    return;
  if (error == NULL) {
    take_result(self, fixed, request);
  } else {
    request->registering->report = g_strdup(error->message);
    g_autofree char *text = g_strdup_printf(_("Not registered: %s"), error->message);
    oz_feature_host_show_toast(self->host, text);
  }
  oz_feature_host_update(self->host);
}

static void start(OzScans *self, OzSecondScan second, OzAlignmentMethod method,
                  gboolean is_asked_for) {
  static const OzJobKind kind = {register_worker, registered_cb, request_free};
  OzState *fixed = get_fixed(self, second);
  const OzAlignment *now = oz_scans_get_alignment(self, second);
  Request *request = g_new(Request, 1);
  *request = (Request){second,
                       oz_state_get_scan_role(fixed),
                       oz_scans_get_registering(self, second),
                       oz_image_ref(oz_state_get_case(fixed)->image),
                       oz_image_ref(get_moving(fixed, second)),
                       {.is_affine = method == OZ_ALIGNED_AFFINE,
                        .fixed_frame = oz_state_get_frame(fixed),
                        .moving_frame = second == OZ_SECOND_FUSED
                                            ? oz_state_get_fusion(fixed)->frame
                                            : oz_state_get_frame(oz_state_get_other(fixed))},
                       now->transform,
                       .is_asked_for = is_asked_for};
  /* The user's own placing is improved, unless it has a scale that a rigid result must not keep. */
  if (now->is_nudged && now->method <= method)
    request->options.start = &request->start;
  oz_registering_clear(request->registering);
  oz_job_start(&request->registering->job, &kind, self, request);
  oz_feature_host_update(self->host);
}

void oz_scans_register(OzScans *self, OzSecondScan second, OzAlignmentMethod method) {
  start(self, second, method, TRUE);
}

void oz_scans_align_new(OzScans *self, OzSecondScan second) {
  const OzImage *fixed = oz_state_get_case(get_fixed(self, second))->image;
  const OzImage *moving = get_moving(get_fixed(self, second), second);
  const char *reason = NULL;
  if (oz_study_share_space(fixed, moving))
    reason = _("The scanner placed both scans in one frame of reference.");
  else if (second == OZ_SECOND_FUSED && oz_grid_equal(&fixed->grid, &moving->grid) &&
           fixed->dicom == NULL)
    reason = _("Both scans are on one grid already.");
  if (reason != NULL)
    oz_scans_get_registering(self, second)->report = g_strdup(reason);
  else
    start(self, second, OZ_ALIGNED_RIGID, FALSE);
}
