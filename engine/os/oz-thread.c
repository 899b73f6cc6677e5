#include "engine/os/oz-thread.h"

#include <locale.h>
#include <sys/resource.h>
#include <unistd.h>

/* Enough for the window to win every time, without starving a job on a busy machine. */
#define NICENESS 5

void oz_thread_lower_priority(void) {
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + NICENESS);
}

void oz_thread_enter_c_locale(void) {
  uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

void oz_thread_leave_c_locale(void) {
  locale_t plain = uselocale(LC_GLOBAL_LOCALE);
  if (plain != LC_GLOBAL_LOCALE)
    freelocale(plain);
}
