#include "oracle/gpu/device_worker.h"
#include "oracle/gpu/nvrtc_worker.h"

int main(int argc, char **argv) {
  if (argc == 4 && g_str_equal(argv[1], "worker")) nvrtc_worker_main(argv[3]);
  if (argc == 3 && g_str_equal(argv[1], "worker")) device_worker_main();
  return 2;
}
