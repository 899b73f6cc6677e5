/* Keeps a command that writes a model's mask from replacing somebody's work. */
#pragma once

#include <gio/gio.h>

/* Fails, naming --overwrite, unless `path` holds nothing, or a mask exactly as a model made it. */
gboolean oz_cli_check_overwrite(const char *path, GCancellable *cancellable, GError **error);
