/* The file names of libraries that are loaded at run time. */
#pragma once

/* What the build puts around the name of a module. */
#define OZ_MODULE_PREFIX "lib"
#define OZ_MODULE_SUFFIX ".so"

#define OZ_NVIDIA_DRIVER_LIBRARY "libcuda.so.1"
