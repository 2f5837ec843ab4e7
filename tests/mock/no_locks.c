/* A library for LD_PRELOAD that makes every file system refuse locks, as NFS does without its lock
 * service. */
#include <errno.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

static int control(int file, int command, void *argument) {
  if (command != F_GETLK && command != F_SETLK && command != F_SETLKW)
    return (int)syscall(SYS_fcntl, file, command, argument);
  errno = ENOLCK;
  return -1;
}

int fcntl(int file, int command, ...) {
  va_list arguments;
  va_start(arguments, command);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  return control(file, command, argument);
}

int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));
