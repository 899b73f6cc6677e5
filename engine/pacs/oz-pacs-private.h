/* What the files of this folder share. */
#pragma once

#include "engine/dicom/oz-dataset.h"
#include "engine/pacs/oz-pacs-protocol.h"
#include "engine/pacs/oz-pacs.h"

/* One association. The caller fills in the first members. */
typedef struct {
  const OzPacsServer *server;
  OzPacsService service;
  const GByteArray *dataset;
  const char *folder; /* to retrieve into */
  guint64 most_bytes;
  /* Is shown each match and each step, and returns FALSE when it has seen enough. Can be NULL. */
  gboolean (*listen)(const OzPacsReply *reply, OzDataset match, gpointer data);
  gpointer data;

  OzPacsReply last; /* also after a failure */
} OzPacsCall;

/* Fails unless the server reported success, or the listener had seen enough. */
gboolean oz_pacs_call(OzPacsCall *call, GCancellable *cancellable, GError **error);

OzPacsStudy *oz_pacs_study_read(OzDataset dataset);
