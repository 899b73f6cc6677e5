/* The application, which the program and the tests start alike. */
#pragma once

#include <adwaita.h>

/* Shares nothing with other running copies. Its "activate" handler makes the window. */
GtkApplication *oz_application_new(void);
