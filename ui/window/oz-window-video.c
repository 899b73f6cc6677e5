/* Exporting a scroll, a cine or a spin. A video is the panes as they are, taken step by step, so it
 * shows what the window shows and hides what that hides. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/io/oz-video.h"
#include "ui/viewer/oz-view-3d.h"

#define SUFFIX ".mp4"
#define MM_PER_SECOND 25.0
#define SLOWEST_RATE 4.0 /* pictures a second */
#define FASTEST_RATE 30.0
#define LOOP_MS 1000.0 /* a heartbeat, for a cine that does not give its times */
#define LEAST_CINE_SECONDS 4
#define SPIN_STEPS 180
#define SPIN_RATE 20
#define WIDEST_DOUBLED 1000 /* panes up to this wide are drawn at twice their size */

typedef enum { SCROLL, CINE, SPIN } Motion;

static const char *const motion_names[] = {"scroll", "cine", "spin"};

/* What the workers share, one after another. */
typedef struct {
  char *path;
  double rate;
  int size[2];
  OzVideo *video;
  GdkTexture *picture; /* the next one, or NULL to finish */
} Encoding;

typedef struct {
  OzWindow *window;
  Motion motion;
  gboolean only_structures;

  /* While it records. */
  Encoding *encoding;
  OzJob *job;
  guint tick;
  int n_steps, step, first_slice, ticks_to_wait;
  OzPlane plane;
  OzAlert *dialog;
  GtkProgressBar *bar;
  /* To return to. */
  OzVec3 crosshair;
  int frame, degrees_turned;
  OzPaneLayout layout;
} Recorder;

static OzView3d *get_view_3d(const Recorder *self) {
  return OZ_VIEW_3D(
      gtk_widget_get_first_child(GTK_WIDGET(oz_viewer_get_fourth_pane(self->window->viewer))));
}

static const OzImage *get_image(const Recorder *self) {
  return oz_state_get_case(self->window->state)->image;
}

/* Encoding */

static void encoding_clear(gpointer data) {
  Encoding *encoding = data;
  g_free(encoding->path);
  g_clear_pointer(&encoding->video, oz_video_free);
  g_clear_object(&encoding->picture);
}

static void encoding_unref(gpointer data) {
  g_rc_box_release_full(data, encoding_clear);
}

static void encode_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Encoding *encoding = data;
  g_autoptr(GdkTexture) picture = g_steal_pointer(&encoding->picture);
  if (picture == NULL) {
    oz_video_finish(encoding->video, encoding->path, cancellable, error);
    return;
  }
  const int width = gdk_texture_get_width(picture), height = gdk_texture_get_height(picture);
  if (encoding->video == NULL) {
    encoding->video = oz_video_new(width, height, encoding->rate, error);
    encoding->size[0] = width;
    encoding->size[1] = height;
  }
  if (encoding->video == NULL)
    return;
  if (width != encoding->size[0] || height != encoding->size[1]) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                        _("The panes changed their size meanwhile. Try again."));
    return;
  }
  g_autofree guint32 *pixels = g_new(guint32, (size_t)width * height);
  gdk_texture_download(picture, (guchar *)pixels, width * sizeof *pixels);
  oz_video_add(encoding->video, pixels, cancellable, error);
}

/* Recording */

static void stop(Recorder *self) {
  OzState *state = self->window->state;
  if (self->encoding == NULL)
    return;
  oz_job_cancel(&self->job);
  gtk_widget_remove_tick_callback(GTK_WIDGET(self->window), self->tick);
  g_clear_pointer(&self->encoding, encoding_unref);
  g_signal_handlers_disconnect_by_data(self->dialog, self);
  if (oz_alert_is_open(self->dialog))
    oz_alert_dismiss(self->dialog);
  g_clear_object(&self->dialog);
  oz_view_3d_turn(get_view_3d(self), -self->degrees_turned);
  if (oz_state_get_display(state)->layout != self->layout)
    g_object_set(oz_state_get_display(state), "layout", self->layout, NULL);
  oz_state_set_frame(state, self->frame);
  oz_state_set_crosshair(state, self->crosshair);
}

static void take_step(Recorder *self) {
  OzState *state = self->window->state;
  if (self->motion == SCROLL) {
    /* From the top of the slider down, which for axial slices is from the head. */
    oz_state_set_slice(state, self->plane, self->first_slice + self->n_steps - 1 - self->step);
  } else if (self->motion == CINE) {
    oz_state_set_frame(state, self->step % get_image(self)->n_frames);
  } else {
    const int degrees = 360 * self->step / SPIN_STEPS;
    oz_view_3d_turn(get_view_3d(self), degrees - self->degrees_turned);
    self->degrees_turned = degrees;
  }
}

static void encoded_cb(gpointer owner, gpointer data, const GError *error) {
  Recorder *self = owner;
  OzFeatureHost *host = OZ_FEATURE_HOST(self->window);
  if (error != NULL) {
    stop(self);
    oz_feature_host_show_error(host, _("Could Not Export the Video"), error->message);
  } else if (self->step > self->n_steps) {
    g_autofree char *name = g_filename_display_basename(self->encoding->path);
    g_autofree char *text = g_strdup_printf(_("Saved “%s”"), name);
    stop(self);
    oz_feature_host_show_toast(host, text);
  }
}

/* At any other scale than the screen's, the surfaces would be drawn again on the main thread. */
static int choose_scale(const Recorder *self) {
  const gboolean is_small =
      gtk_widget_get_width(GTK_WIDGET(self->window->viewer)) <= WIDEST_DOUBLED;
  return is_small && !gtk_widget_get_mapped(GTK_WIDGET(get_view_3d(self))) ? 2 : 1;
}

/* The next step is laid out while the encoder takes the last. */
static gboolean tick_cb(GtkWidget *window, GdkFrameClock *clock, gpointer data) {
  static const OzJobKind kind = {encode_worker, encoded_cb, encoding_unref};
  Recorder *self = data;
  if (self->ticks_to_wait > 0) {
    self->ticks_to_wait--;
    return G_SOURCE_CONTINUE;
  }
  if (self->job != NULL || !oz_view_3d_is_drawn(get_view_3d(self)))
    return G_SOURCE_CONTINUE;
  if (self->step < self->n_steps)
    self->encoding->picture =
        oz_viewer_take_scaled_picture(self->window->viewer, choose_scale(self));
  oz_job_start(&self->job, &kind, self, g_rc_box_acquire(self->encoding));
  gtk_progress_bar_set_fraction(self->bar, (double)self->step / self->n_steps);
  if (++self->step < self->n_steps)
    take_step(self);
  return G_SOURCE_CONTINUE;
}

static gboolean shows_structure(OzState *state, const OzView *view) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzMaskLayer *layer = oz_state_get_layer(state, role);
    const GArray *all = layer != NULL ? layer->label_stats->pdata[oz_state_get_frame(state)] : NULL;
    for (guint i = 0; all != NULL && i < all->len; i++) {
      const OzLabelStats *stats = &g_array_index(all, OzLabelStats, i);
      if (stats->in_image && !oz_state_is_hidden(state, role, stats->label) &&
          oz_view_crosses_box(view, &stats->box))
        return TRUE;
    }
  }
  return FALSE;
}

/* Each returns the pictures a second. */

static double plan_scroll(Recorder *self) {
  OzState *state = self->window->state;
  OzView view = *oz_state_get_view(state, self->plane);
  const int count = oz_view_count(&view, OZ_VIEW_THROUGH);
  int first = count, last = -1;
  for (int slice = 0; self->only_structures && slice < count; slice++) {
    oz_view_set_slice(&view, slice);
    if (shows_structure(state, &view)) {
      first = MIN(first, slice);
      last = slice;
    }
  }
  self->first_slice = last >= 0 ? first : 0;
  self->n_steps = last >= 0 ? last - first + 1 : count;
  return CLAMP(MM_PER_SECOND / oz_view_get_thickness(&view), SLOWEST_RATE, FASTEST_RATE);
}

static double plan_cine(Recorder *self) {
  const OzImage *image = get_image(self);
  const int count = image->n_frames;
  const double *times = image->frame_times;
  const double step_ms =
      times != NULL ? (times[count - 1] - times[0]) / (count - 1) : LOOP_MS / count;
  const double rate = fmin(fmax(1000 / step_ms, SLOWEST_RATE), FASTEST_RATE);
  self->n_steps = count * (int)ceil(LEAST_CINE_SECONDS * rate / count);
  return rate;
}

static double plan_spin(Recorder *self) {
  self->n_steps = SPIN_STEPS;
  return SPIN_RATE;
}

static void present_progress(Recorder *self) {
  self->bar = GTK_PROGRESS_BAR(gtk_progress_bar_new());
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->bar), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Recording the Video"), -1);
  self->dialog = g_object_ref(
      oz_alert_new(GTK_WINDOW(self->window), self->window->state, _("Recording the Video"), NULL));
  oz_alert_set_extra_child(self->dialog, GTK_WIDGET(self->bar));
  oz_alert_add_response(self->dialog, "cancel", _("_Cancel"));
  oz_alert_set_close_response(self->dialog, "cancel");
  g_signal_connect_swapped(self->dialog, "response", G_CALLBACK(stop), self);
  oz_alert_present(self->dialog);
}

static void start(gpointer data, const char *path) {
  Recorder *self = data;
  OzState *state = self->window->state;
  OzDisplaySettings *display = oz_state_get_display(state);
  stop(self);
  oz_player_set_playing(oz_viewer_get_player(self->window->viewer), FALSE);
  self->crosshair = oz_state_get_crosshair(state);
  self->frame = oz_state_get_frame(state);
  self->layout = display->layout;
  self->plane = oz_state_get_plane(state);
  self->step = self->degrees_turned = 0;
  oz_view_3d_turn(get_view_3d(self), 0);
  if (self->motion == SPIN)
    g_object_set(display, "layout", OZ_PANE_LAYOUT_3D, NULL);
  else if (self->motion == SCROLL && self->layout == OZ_PANE_LAYOUT_3D)
    g_object_set(display, "layout", self->plane, NULL);

  self->encoding = g_rc_box_new0(Encoding);
  self->encoding->path = g_strdup(path);
  if (self->motion == SCROLL)
    self->encoding->rate = plan_scroll(self);
  else
    self->encoding->rate = self->motion == CINE ? plan_cine(self) : plan_spin(self);
  take_step(self);
  /* The panes have their new size only after a frame. */
  self->ticks_to_wait = 2;
  self->tick = gtk_widget_add_tick_callback(GTK_WIDGET(self->window), tick_cb, self, NULL);
  present_progress(self);
}

/* Asking */

static void path_chosen_cb(gpointer self, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    oz_feature_host_complete_target(OZ_FEATURE_HOST(((Recorder *)self)->window), path, SUFFIX,
                                    start, self);
}

static void motion_chosen_cb(Recorder *self, const char *response, OzAlert *question) {
  if (g_str_equal(response, "cancel"))
    return;
  for (Motion motion = 0; motion < G_N_ELEMENTS(motion_names); motion++)
    if (g_str_equal(response, motion_names[motion]))
      self->motion = motion;
  GtkWidget *check = oz_alert_get_extra_child(question);
  self->only_structures = check != NULL && gtk_check_button_get_active(GTK_CHECK_BUTTON(check));
  /* Translators: the name of a video's file. */
  g_autofree char *name = g_strconcat(_("video"), SUFFIX, NULL);
  OzFileChooser *chooser =
      oz_feature_host_new_chooser(OZ_FEATURE_HOST(self->window), _("Export a Video"),
                                  OZ_CHOOSE_TARGET, name, path_chosen_cb, self);
  oz_file_chooser_add_filter(chooser, _("MP4 Videos"), "mp4");
  oz_file_chooser_present(chooser);
}

static void export_cb(gpointer data) {
  Recorder *self = data;
  OzFeatureHost *host = OZ_FEATURE_HOST(self->window);
  g_autoptr(GError) error = NULL;
  if (!oz_video_check(&error)) {
    oz_feature_host_show_error(host, _("Could Not Export the Video"), error->message);
    return;
  }
  const gboolean has_layer = oz_feature_host_get_layer(host, OZ_ROLE_MASK) != NULL ||
                             oz_feature_host_get_layer(host, OZ_ROLE_TRUTH) != NULL;
  OzAlert *question = oz_feature_host_new_question(
      host, _("Export a Video"),
      _("It shows the panes as they are now. A scroll goes through the slices, a cine through the "
        "frames, and a spin once around the 3D view."));
  if (has_layer)
    oz_alert_set_extra_child(question,
                             g_object_new(GTK_TYPE_CHECK_BUTTON, "label",
                                          _("Scroll _only through the structures on show"),
                                          "use-underline", TRUE, "active", TRUE, NULL));
  oz_alert_add_response(question, motion_names[SPIN], _("S_pin…"));
  oz_alert_add_response(question, motion_names[CINE], _("C_ine…"));
  oz_alert_add_response(question, motion_names[SCROLL], _("_Scroll…"));
  oz_alert_set_response_enabled(question, motion_names[SPIN], has_layer);
  oz_alert_set_response_enabled(question, motion_names[CINE], get_image(self)->n_frames > 1);
  oz_alert_set_default_response(question,
                                motion_names[get_image(self)->n_frames > 1 ? CINE : SCROLL]);
  g_signal_connect_swapped(question, "response", G_CALLBACK(motion_chosen_cb), self);
  oz_alert_present(question);
}

void oz_window_init_video(OzWindow *window) {
  static const OzCommand commands[] = {
      {"export-video", N_("Export a V_ideo…"), NULL, OZ_MENU_SAVE, .run = export_cb,
       .needs_finished_edits = TRUE},
  };
  Recorder *self = g_new0(Recorder, 1);
  self->window = window;
  oz_window_keep_part(window, self);
  oz_feature_host_add_commands(OZ_FEATURE_HOST(window), _("General"), commands,
                               G_N_ELEMENTS(commands), self);
  g_signal_connect_swapped(window, "leaving-case", G_CALLBACK(stop), self);
}
