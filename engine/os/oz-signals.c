#include "engine/os/oz-signals.h"

#include <signal.h>

void oz_signals_survive_failed_writes(void) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

static sigset_t stop_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

static gpointer wait_for_signal_worker(gpointer cancellable) {
  const sigset_t signals = stop_signals();
  int number;
  sigwait(&signals, &number);
  g_cancellable_cancel(cancellable);
  return NULL;
}

GCancellable *oz_signals_cancel_on_stop(void) {
  static GCancellable *cancellable;
  const sigset_t signals = stop_signals();
  cancellable = g_cancellable_new();
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  g_thread_unref(g_thread_new("signals", wait_for_signal_worker, cancellable));
  return cancellable;
}
