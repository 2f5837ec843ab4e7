/* Runs the probes on the first device, of compute capability 9.0, and prints answers.txt.
 *
 *   ptx_record [RESULTS] > tests/ptx/answers.txt
 *
 * The file RESULTS receives every result in full. With its name in $PTX_RESULTS,
 * ptx_instruction_test shows the operands on which the emulator differs. */
#include "oracle/sides/gpu/library_loader.h"
#include "tests/ptx/probe.h"

#include <stdio.h>

typedef struct {
  int (*start)(unsigned flags);
  int (*device_name)(char *name, int size, int device);
  int (*version)(int *version);
  int (*retain_context)(void **context, int device);
  int (*set_context)(void *context);
  int (*allocate)(guint64 *address, size_t size);
  int (*copy_in)(guint64 to, const void *from, size_t size);
  int (*copy_out)(void *to, guint64 from, size_t size);
  int (*load)(void **module, const void *image);
  int (*unload)(void *module);
  int (*find_kernel)(void **kernel, void *module, const char *name);
  int (*launch)(void *kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                unsigned shared, void *stream, void **arguments, void **extra);
  guint64 operands, results;
  FILE *full;
} Recorder;

static void record(const InstructionProbe *probe, gpointer data) {
  Recorder *self = data;
  guint64 results[PROBE_THREADS];
  void *module, *kernel, *arguments[] = {&self->operands, &self->results};
  if (self->load(&module, probe->ptx) || self->find_kernel(&kernel, module, "probe") ||
      self->copy_in(self->operands, probe->operands, sizeof probe->operands) ||
      self->launch(kernel, PROBE_BLOCKS, 1, 1, PROBE_BLOCK_THREADS, 1, 1, 0, NULL, arguments,
                   NULL) ||
      self->copy_out(results, self->results, sizeof results) || self->unload(module))
    g_error("the device cannot run %s", probe->opcode);
  g_autofree char *line = probe_summarize(probe, results);
  puts(line);
  if (self->full && fwrite(results, sizeof results, 1, self->full) != 1) g_error("cannot write");
}

int main(int argc, char **argv) {
  Recorder self = {.full = argc > 1 ? fopen(argv[1], "wb") : NULL};
  const Import imports[] = {
      {"cuInit", &self.start},
      {"cuDeviceGetName", &self.device_name},
      {"cuDriverGetVersion", &self.version},
      {"cuDevicePrimaryCtxRetain", &self.retain_context},
      {"cuCtxSetCurrent", &self.set_context},
      {"cuMemAlloc_v2", &self.allocate},
      {"cuMemcpyHtoD_v2", &self.copy_in},
      {"cuMemcpyDtoH_v2", &self.copy_out},
      {"cuModuleLoadData", &self.load},
      {"cuModuleUnload", &self.unload},
      {"cuModuleGetFunction", &self.find_kernel},
      {"cuLaunchKernel", &self.launch},
  };
  void *context;
  char name[100];
  int version;
  if (!library_load("libcuda.so.1", imports, G_N_ELEMENTS(imports), NULL) || self.start(0) ||
      self.device_name(name, sizeof name, 0) || self.version(&version) ||
      self.retain_context(&context, 0) || self.set_context(context) ||
      self.allocate(&self.operands, sizeof(guint64) * PROBE_THREADS * PROBE_OPERANDS) ||
      self.allocate(&self.results, sizeof(guint64) * PROBE_THREADS))
    g_error("there is no device to use");
  printf("# Recorded by ptx_record on an %s, with the driver of CUDA %d.%d.\n", name,
         version / 1000, version % 1000 / 10);
  probe_each(record, &self);
  return self.full && fclose(self.full) != 0;
}
