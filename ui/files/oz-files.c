#include "ui/files/oz-files.h"

#include "ui/files/oz-reviews.h"

void oz_files_attach(OzFeatureHost *host) {
  OzServices *services = oz_feature_host_get_services(host);
  services->open_answered = oz_open_scan;
  services->open_dropped = oz_open_dropped;
  services->load_layer = oz_load_layer;
  services->ask_about_file = oz_file_question_present;
  services->ask_about_forms = oz_form_question_present;
  services->guard_unsaved = oz_unsaved_guard;
  services->guard_unsaved_scan = oz_unsaved_guard_scan;
  services->withdraw_pending = oz_unsaved_withdraw_pending;
  oz_open_add_commands(host);
  oz_file_progress_attach(host);
  oz_form_question_attach(host);
  oz_table_import_attach(host);
  oz_save_add_commands(host);
  oz_review_save_attach(host);
  oz_review_open_attach(host);
  oz_unsaved_attach(host);
}
