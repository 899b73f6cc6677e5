/* Preloaded into Orthanc, which has no setting for the address of its DICOM port. It keeps that
 * port on the loopback interface. It can also stop or kill Orthanc at a known point of a transfer:
 * ORTHANC_SHIM_SIGNAL="9 50000" raises signal 9 once 50,000 bytes have gone to sockets. */
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A test that fails must not leave a server behind. */
__attribute__((constructor)) static void end_with_parent(void) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
  if (address.__sockaddr__->sa_family != AF_INET)
    return -1;
  struct sockaddr_in loopback = *address.__sockaddr_in__;
  loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return (int)syscall(SYS_bind, fd, &loopback, sizeof loopback);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t write(int fd, const void *data, size_t size) {
  static size_t sent;
  const char *order = getenv("ORTHANC_SHIM_SIGNAL");
  struct stat status;
  if (order != NULL && fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode)) {
    char *rest;
    const int number = (int)strtol(order, &rest, 10);
    if (__atomic_add_fetch(&sent, size, __ATOMIC_RELAXED) > strtoul(rest, NULL, 10))
      raise(number);
  }
  return syscall(SYS_write, fd, data, size);
}
