#include "ui/segment/oz-channel-question.h"

#include <glib/gi18n.h>

#include "engine/dicom/oz-study.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-path.h"
#include "engine/segment/oz-channel-fit.h"
#include "ui/core/oz-state-scans.h"

/* A folder with more volumes than this holds other patients' too. */
#define MOST_NEIGHBOURS 12
#define NAME_CHARS 34

struct _OzChannelQuestion {
  OzFeatureHost *host;
  OzChannelsChosenFunc chosen;
  gpointer data;
  OzJob *listing;

  OzModel *model;
  GPtrArray *sources;           /* OzChannelSource; the first is the open scan */
  int choices[OZ_MAX_CHANNELS]; /* places among them, or -1 */
};

static int count_channels(const OzChannelQuestion *self) {
  return oz_model_count_channels(self->model);
}

/* The question */

static gboolean is_complete(const OzChannelQuestion *self) {
  gboolean has_open_scan = FALSE;
  for (int i = 0; i < count_channels(self); i++) {
    has_open_scan |= self->choices[i] == 0;
    for (int other = 0; other < i; other++)
      if (self->choices[other] == self->choices[i])
        return FALSE;
    if (self->choices[i] < 0)
      return FALSE;
  }
  return has_open_scan;
}

static void selected_cb(OzAlert *question, GParamSpec *spec, GtkDropDown *choice) {
  OzChannelQuestion *self = g_object_get_data(G_OBJECT(question), "owner");
  const int channel = GPOINTER_TO_INT(g_object_get_data(G_OBJECT(choice), "channel"));
  self->choices[channel] = (int)gtk_drop_down_get_selected(choice) - 1;
  oz_alert_set_response_enabled(question, "segment", is_complete(self));
}

static void segment_cb(OzChannelQuestion *self) {
  g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(oz_channel_source_unref);
  for (int i = 0; i < count_channels(self); i++)
    g_ptr_array_add(chosen, oz_channel_source_ref(self->sources->pdata[self->choices[i]]));
  self->chosen(self->data, chosen);
}

static void present(OzChannelQuestion *self);

static void file_chosen_cb(gpointer data, const char *path, OzFileChooser *chooser) {
  OzChannelQuestion *self = data;
  int empty = 0;
  while (empty < count_channels(self) && self->choices[empty] >= 0)
    empty++;
  if (path != NULL && empty < count_channels(self))
    self->choices[empty] = (int)self->sources->len;
  if (path != NULL)
    g_ptr_array_add(self->sources, oz_channel_source_new(NULL, path, NULL));
  present(self);
}

static void add_file_cb(OzChannelQuestion *self) {
  oz_file_chooser_present(oz_feature_host_new_chooser(self->host, _("Add a Scan"), OZ_CHOOSE_FILE,
                                                      NULL, file_chosen_cb, self));
}

static char *name_source(const OzChannelQuestion *self, guint place) {
  const OzChannelSource *source = self->sources->pdata[place];
  const OzCase *open_case = oz_feature_host_get_case(self->host);
  const char *role = place == 0              ? _("This scan")
                     : source->image == NULL ? NULL
                     : open_case->fusion && open_case->fusion->image == source->image ? _("Fused")
                                                                                      : _("Beside");
  g_autofree char *numbered = g_strdup_printf(_("Scan %u"), place + 1);
  if (oz_state_get_hide_identity(oz_feature_host_get_state(self->host)))
    return g_strjoin("  ·  ", role != NULL ? role : numbered, source->modality, NULL);
  g_autofree char *name =
      g_utf8_strlen(source->name, -1) > NAME_CHARS
          ? g_strconcat("…",
                        g_utf8_offset_to_pointer(source->name + strlen(source->name), -NAME_CHARS),
                        NULL)
          : g_strdup(source->name);
  return role != NULL ? g_strjoin("  ·  ", role, name, NULL) : g_steal_pointer(&name);
}

static void present(OzChannelQuestion *self) {
  OzAlert *question = oz_feature_host_new_question(
      self->host, _("Choose the Model’s Scans"),
      _("This model takes several scans of one patient. Choose a different one for each of its "
        "channels, with the open scan among them."));
  g_object_set_data(G_OBJECT(question), "owner", self);
  g_autoptr(GtkStringList) names = gtk_string_list_new((const char *[]){_("Choose…"), NULL});
  for (guint i = 0; i < self->sources->len; i++)
    gtk_string_list_take(names, name_source(self, i));
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 12, NULL);
  for (int i = 0; i < count_channels(self); i++) {
    g_autofree char *title = oz_channel_get_title(self->model, i);
    GtkWidget *choice = g_object_new(GTK_TYPE_DROP_DOWN, "model", names, "hexpand", TRUE, NULL);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(choice), self->choices[i] + 1);
    gtk_accessible_update_property(GTK_ACCESSIBLE(choice), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                   -1);
    g_object_set_data(G_OBJECT(choice), "channel", GINT_TO_POINTER(i));
    g_signal_connect_object(choice, "notify::selected", G_CALLBACK(selected_cb), question,
                            G_CONNECT_SWAPPED);
    gtk_grid_attach(grid, g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0, NULL), 0, i,
                    1, 1);
    gtk_grid_attach(grid, choice, 1, i, 1, 1);
  }
  oz_alert_set_extra_child(question, GTK_WIDGET(grid));
  oz_alert_add_response(question, "file", _("_Add a File…"));
  oz_alert_add_response(question, "segment", _("_Segment"));
  oz_alert_mark_suggested(question, "segment");
  oz_alert_set_default_response(question, "segment");
  oz_alert_set_response_enabled(question, "segment", is_complete(self));
  g_signal_connect_swapped(question, "response::file", G_CALLBACK(add_file_cb), self);
  g_signal_connect_swapped(question, "response::segment", G_CALLBACK(segment_cb), self);
  oz_alert_present(question);
}

/* Finding the scans to offer */

typedef struct {
  OzModel *model;
  GPtrArray *sources;
  int choices[OZ_MAX_CHANNELS];
} Listing;

static void listing_free(gpointer data) {
  Listing *listing = data;
  oz_model_unref(listing->model);
  g_ptr_array_unref(listing->sources);
  g_free(listing);
}

static void add_series(GPtrArray *sources, const OzStudyMember *member) {
  for (guint i = 0; i < sources->len; i++) {
    const OzImage *open = ((OzChannelSource *)sources->pdata[i])->image;
    if (open != NULL && oz_study_member_is(member, open))
      return;
  }
  const OzDicomSeries *series = member->series;
  OzChannelSource *source = oz_channel_source_new(NULL, member->path, member->answers);
  g_free(source->name);
  source->name = g_strjoin("  ", series->number, series->modality, series->description, NULL);
  source->modality = g_strdup(series->modality);
  g_ptr_array_add(sources, source);
}

static void add_file(GPtrArray *sources, const char *path) {
  for (guint i = 0; i < sources->len; i++) {
    const char *listed = ((OzChannelSource *)sources->pdata[i])->path;
    if (listed != NULL && oz_path_is_same_file(listed, path))
      return;
  }
  g_ptr_array_add(sources, oz_channel_source_new(NULL, path, NULL));
}

static void add_neighbours(GPtrArray *sources, const char *path, int n_channels) {
  const guint before = sources->len;
  for (int i = 0; i < n_channels; i++) {
    g_autofree char *numbered = oz_channel_source_find_numbered(path, i);
    if (numbered != NULL && g_file_test(numbered, G_FILE_TEST_EXISTS))
      add_file(sources, numbered);
  }
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GPtrArray) volumes = sources->len == before ? oz_io_list_volumes(folder) : NULL;
  for (guint i = 0; volumes != NULL && volumes->len <= MOST_NEIGHBOURS && i < volumes->len; i++)
    add_file(sources, volumes->pdata[i]);
}

/* A folder that cannot be read just adds nothing. */
static void list_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Listing *listing = data;
  const OzChannelSource *scan = listing->sources->pdata[0];
  if (scan->path != NULL && scan->image->dicom != NULL) {
    g_autoptr(GPtrArray) members = oz_study_list(scan->path, scan->image, cancellable, NULL);
    for (guint i = 0; members != NULL && i < members->len; i++)
      add_series(listing->sources, members->pdata[i]);
  } else if (scan->path != NULL) {
    add_neighbours(listing->sources, scan->path, oz_model_count_channels(listing->model));
  }
  oz_channel_sources_suggest(listing->sources, listing->model, listing->choices);
}

static void listed_cb(gpointer owner, gpointer data, const GError *error) {
  OzChannelQuestion *self = owner;
  const Listing *listing = data;
  self->model = oz_model_ref(listing->model);
  self->sources = g_ptr_array_ref(listing->sources);
  memcpy(self->choices, listing->choices, sizeof self->choices);
  present(self);
}

/* `transform` takes it to the open scan. */
static void add_aligned(GPtrArray *sources, OzImage *image, const char *path,
                        const OzAlignment *alignment, OzTransform transform) {
  OzChannelSource *source = oz_channel_source_new(image, path, NULL);
  source->is_moved = alignment->method != OZ_ALIGNED_BY_POSITION || alignment->is_nudged;
  source->transform = transform;
  g_ptr_array_add(sources, source);
}

/* From the other scan's patient space to that of the one that is worked on. */
static OzTransform find_transform_from_other(OzState *state) {
  const OzTransform *to_current = &oz_state_get_prior_alignment(state)->transform;
  return oz_state_get_scan_role(state) == OZ_SCAN_PRIOR ? oz_transform_invert(to_current)
                                                        : *to_current;
}

static void forget(OzChannelQuestion *self) {
  oz_job_cancel(&self->listing);
  g_clear_pointer(&self->model, oz_model_unref);
  g_clear_pointer(&self->sources, g_ptr_array_unref);
}

void oz_channel_question_ask(OzChannelQuestion *self, OzModel *model) {
  static const OzJobKind kind = {list_worker, listed_cb, listing_free};
  OzState *state = oz_feature_host_get_state(self->host);
  const OzCase *open_case = oz_state_get_case(state);
  const OzFusion *fusion = open_case->fusion;
  Listing *listing = g_new0(Listing, 1);
  listing->model = oz_model_ref(model);
  listing->sources = g_ptr_array_new_with_free_func(oz_channel_source_unref);
  g_ptr_array_add(listing->sources, oz_channel_source_new(open_case->image, open_case->path, NULL));
  if (fusion != NULL)
    add_aligned(listing->sources, fusion->image, fusion->path, &fusion->alignment,
                fusion->alignment.transform);
  if (oz_state_has_prior(state)) {
    const OzCase *other = oz_state_get_case(oz_state_get_other(state));
    add_aligned(listing->sources, other->image, other->path, oz_state_get_prior_alignment(state),
                find_transform_from_other(state));
  }
  oz_feature_host_withdraw_questions(self->host);
  oz_feature_host_close_chooser(self->host);
  forget(self);
  oz_job_start(&self->listing, &kind, self, listing);
}

static void question_free(gpointer self) {
  forget(self);
  g_free(self);
}

OzChannelQuestion *oz_channel_question_attach(OzFeatureHost *host, OzChannelsChosenFunc chosen,
                                              gpointer data) {
  OzChannelQuestion *self = g_new(OzChannelQuestion, 1);
  *self = (OzChannelQuestion){.host = host, .chosen = chosen, .data = data};
  g_object_set_data_full(G_OBJECT(host), "oz-channel-question", self, question_free);
  g_signal_connect_swapped(host, "leaving-case", G_CALLBACK(forget), self);
  g_signal_connect_swapped(host, "closing", G_CALLBACK(forget), self);
  return self;
}
