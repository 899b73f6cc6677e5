/* For the cross-checks: correct-file IMAGE MASK OUTPUT LABEL OPERATION MM, with an operation's
 * title.
 */
#include <stdlib.h>

#include "engine/edit/oz-saving.h"
#include "tests/engine/edit/oz-test-editor.h"

static gboolean correct(char **argv, GError **error) {
  OzCase *open_case = oz_case_open(argv[1], NULL, NULL, error);
  if (open_case == NULL)
    return FALSE;
  g_autoptr(OzTestEditor) test = oz_test_editor_new_for_case("/", open_case, NULL);
  g_autoptr(GPtrArray) layers =
      oz_mask_layers_load(open_case->image, argv[2], OZ_ROLE_MASK, NULL, NULL, error);
  if (layers == NULL)
    return FALSE;
  oz_editor_add_mask(test->editor, layers->pdata[0], FALSE);
  OzOperation operation = {.label = strtol(argv[4], NULL, 10), .mm = g_ascii_strtod(argv[6], NULL)};
  while (!g_str_equal(oz_operation_get_title(operation.kind), argv[5]))
    g_assert_cmpint(++operation.kind, <, OZ_N_OPERATIONS);
  return oz_test_editor_operate(test, &operation, error) &&
         oz_test_editor_save(test, layers->pdata[0], argv[3], error);
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_assert_cmpint(argc, ==, 7);
  correct(argv, &error);
  g_assert_no_error(error);
  return EXIT_SUCCESS;
}
