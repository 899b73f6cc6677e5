/* Settings that hold for the calling thread alone. */
#pragma once

/* Lets the main thread go first. Threads that this one starts, such as OpenMP's, inherit that. */
void oz_thread_lower_priority(void);

/* Between these two calls, the C library reads and writes numbers as in the C locale. */
void oz_thread_enter_c_locale(void);
void oz_thread_leave_c_locale(void);
