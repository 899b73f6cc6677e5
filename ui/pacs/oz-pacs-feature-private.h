/* What the files of this feature share. */
#pragma once

#include "engine/pacs/oz-pacs-cache.h"
#include "engine/pacs/oz-pacs.h"
#include "ui/core/oz-services.h"

/* oz-pacs-feature.c */

typedef struct {
  OzFeatureHost *host;
  OzPacsSettings *settings; /* NULL until a command has needed them */
  GtkStringList *names;     /* of their servers */
  char *last_server;        /* the name of the one that was last used, or NULL */
} OzPacsFeature;

/* Reads the settings anew, as another program may have changed them. Shows its error. */
gboolean oz_pacs_feature_load_settings(OzPacsFeature *self);
gboolean oz_pacs_feature_save_settings(OzPacsFeature *self, GError **error);

/* For a drop-down that lists `names`. The server is NULL where there is none. */
void oz_pacs_feature_select_last_server(OzPacsFeature *self, GtkDropDown *servers);
const OzPacsServer *oz_pacs_feature_use_server(OzPacsFeature *self, GtkDropDown *servers);

void oz_pacs_feature_show_servers(OzPacsFeature *shared, GtkWindow *parent);

typedef enum { OZ_PACS_OPEN_AS_SCAN, OZ_PACS_OPEN_AS_PRIOR, OZ_PACS_OPEN_AS_MASK } OzPacsOpenAs;

/* Opens a folder that has just been retrieved. For a scan, it also looks for priors to offer. */
void oz_pacs_feature_open(OzPacsFeature *shared, const OzPacsServer *server,
                          const OzPacsStudy *study, const char *folder, OzPacsOpenAs as);

/* oz-pacs-browser.c. Closing it only hides it, so that it keeps its search. */

#define OZ_TYPE_PACS_BROWSER (oz_pacs_browser_get_type())
G_DECLARE_FINAL_TYPE(OzPacsBrowser, oz_pacs_browser, OZ, PACS_BROWSER, AdwWindow)

OzPacsBrowser *oz_pacs_browser_new(OzPacsFeature *feature);
void oz_pacs_browser_present(OzPacsBrowser *self);
/* Lists the patient's other studies, to be opened beside the scan. */
void oz_pacs_browser_find_priors(OzPacsBrowser *self, const OzPacsStudy *study);

/* oz-pacs-table.c */

typedef struct {
  const char *title; /* N_() */
  int width;         /* in pixels; 0 takes what is left */
} OzPacsColumn;

/* Its rows are the strings of a GtkStringList, with tabs between their cells. */
void oz_pacs_table_add_columns(GtkColumnView *view, const OzPacsColumn *columns, guint count);

/* oz-pacs-servers.c */

#define OZ_TYPE_PACS_SERVERS (oz_pacs_servers_get_type())
G_DECLARE_FINAL_TYPE(OzPacsServers, oz_pacs_servers, OZ, PACS_SERVERS, AdwWindow)

OzPacsServers *oz_pacs_servers_new(OzPacsFeature *feature, GtkWindow *parent);

/* oz-pacs-sender.c */

#define OZ_TYPE_PACS_SENDER (oz_pacs_sender_get_type())
G_DECLARE_FINAL_TYPE(OzPacsSender, oz_pacs_sender, OZ, PACS_SENDER, AdwWindow)

/* For the open case, which is from DICOM. It goes when the case does. */
OzPacsSender *oz_pacs_sender_new(OzPacsFeature *feature);
