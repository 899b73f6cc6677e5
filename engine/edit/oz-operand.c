#include "engine/edit/oz-operand.h"

OzOperand *oz_operand_new(void) {
  return g_atomic_rc_box_new0(OzOperand);
}

static void runs_free(gpointer runs) {
  if (runs != NULL)
    g_array_unref(runs);
}

OzOperand *oz_operand_new_for_frames(int n_frames) {
  OzOperand *self = oz_operand_new();
  self->frames = g_ptr_array_new_with_free_func(runs_free);
  g_ptr_array_set_size(self->frames, n_frames);
  return self;
}

OzOperand *oz_operand_ref(OzOperand *self) {
  return self != NULL ? g_atomic_rc_box_acquire(self) : NULL;
}

static void operand_clear(gpointer data) {
  OzOperand *self = data;
  g_clear_pointer(&self->frames, g_ptr_array_unref);
  g_clear_pointer(&self->pressed, g_array_unref);
  g_clear_pointer(&self->outline, g_array_unref);
  g_clear_object(&self->other);
}

void oz_operand_unref(OzOperand *self) {
  if (self != NULL)
    g_atomic_rc_box_release_full(self, operand_clear);
}
