/* The real kernels, compiled as C. The threads of a block are coroutines that take turns from one
 * barrier to the next, forwards in one block and backwards in the next, so that a missing barrier
 * gives a wrong result. */
#include <ucontext.h>

#include "engine/nn/cuda/oz-cuda-kernels.h"
#include "tests/engine/nn/cuda/oz-simulated.h"

#define MAX_THREADS 256
#define STACK_SIZE (32 << 10)

typedef struct {
  void (*kernel)(const void *argument);
  unsigned blocks_x, blocks_y, threads;
  max_align_t argument[64];
} Launch;

static struct { unsigned x, y; } threadIdx, blockIdx, blockDim;

/* Other threads run inside such a function, so its callers may assume nothing from its body. */
#if __has_attribute(noipa)
#define SWITCHES __attribute__((noipa, no_sanitize_address))
#else
#define SWITCHES __attribute__((optnone, noinline, no_sanitize_address))
#endif

typedef void *Place[5];

static const Launch *current;
static Place scheduler, places[MAX_THREADS];
static gboolean started[MAX_THREADS], in_coroutine;
static unsigned at_barrier;

/* swapcontext() makes a system call, which is too slow for millions of barriers. */
SWITCHES static void jump(Place to) {
  __builtin_longjmp(to, 1);
}

SWITCHES static void switch_to(Place to, Place from) {
  if (__builtin_setjmp(from) == 0)
    jump(to);
}

static void __syncthreads(void) {
  /* Else the first thread ended without reaching this barrier. */
  g_assert_true(in_coroutine);
  at_barrier++;
  switch_to(scheduler, places[threadIdx.x]);
}

static void coroutine(void) {
  started[threadIdx.x] = TRUE;
  while (TRUE) {
    current->kernel(current->argument);
    switch_to(scheduler, places[threadIdx.x]);
  }
}

SWITCHES static void start_coroutine(void) {
  static char stacks[MAX_THREADS][STACK_SIZE];
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stacks[threadIdx.x], .ss_size = STACK_SIZE};
  makecontext(&context, coroutine, 0);
  if (__builtin_setjmp(scheduler) == 0)
    setcontext(&context);
}

/* Until its next barrier or the end of its kernel. */
static void resume(unsigned thread) {
  threadIdx.x = thread;
  in_coroutine = TRUE;
  if (!started[thread])
    start_coroutine();
  else
    switch_to(places[thread], scheduler);
  in_coroutine = FALSE;
}

static unsigned thread_in_turn(unsigned turn) {
  return (blockIdx.x + blockIdx.y) % 2 ? blockDim.x - 1 - turn : turn;
}

static void run_block(void) {
  at_barrier = 0;
  resume(thread_in_turn(0));
  /* Most kernels have no barriers, and their threads need no coroutines. */
  for (unsigned turn = 1; turn < blockDim.x; turn++) {
    threadIdx.x = thread_in_turn(turn);
    if (at_barrier > 0)
      resume(threadIdx.x);
    else
      current->kernel(current->argument);
  }
  while (at_barrier > 0) {
    g_assert_cmpuint(at_barrier, ==, blockDim.x);
    at_barrier = 0;
    for (unsigned turn = 0; turn < blockDim.x; turn++)
      resume(thread_in_turn(turn));
  }
}

static void run_grid(const void *data) {
  current = data;
  blockDim.x = current->threads;
  /* Last block first: one that writes past its own part then spoils a finished part. */
  for (blockIdx.y = current->blocks_y; blockIdx.y-- > 0;)
    for (blockIdx.x = current->blocks_x; blockIdx.x-- > 0;)
      run_block();
}

static void launch(Launch job, cudaStream_t stream, const void *argument, size_t size) {
  g_assert_true(job.blocks_x > 0 && job.blocks_y > 0 && job.blocks_y <= 65535);
  g_assert_true(job.threads > 0 && job.threads <= MAX_THREADS && size <= sizeof job.argument);
  memcpy(job.argument, argument, size);
  oz_simulated_queue(stream, run_grid, &job, sizeof job);
}

/* The other keywords already mean nothing to a C compiler. */
#undef __shared__
#define __shared__ static
#define UNROLLED
#define __dmul_rn(a, b) ((a) * (b))
#undef __forceinline__
#define __forceinline__ inline
#define KERNEL(name, Argument, argument)                                                           \
  static inline void name(Argument argument);                                                      \
  static void name##_entry(const void *data) {                                                     \
    name(*(const Argument *)data);                                                                 \
  }                                                                                                \
  static inline void name(const Argument argument)
#define LAUNCH(name, x, y, n_threads, stream, argument)                                            \
  launch(                                                                                          \
      (Launch){.kernel = name##_entry, .blocks_x = (x), .blocks_y = (y), .threads = (n_threads)},  \
      stream, &(argument), sizeof(argument))

#include "engine/nn/cuda/oz-cuda-kernels.cu"
