// How far may each account still move? The tightest of three limits decides.
#include <stdio.h>
#include <stdlib.h>

#define ACCOUNTS 1000

#define CHECK(call)                                                       \
  do {                                                                    \
    cudaError_t err = (call);                                             \
    if (err != cudaSuccess) {                                             \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(err)); \
      exit(2);                                                            \
    }                                                                     \
  } while (0)

typedef struct {
  int balance;  // in half cents
  int credit;   // in half cents
  int cap;      // in cents
} Account;

__global__ void headroom_kernel(const Account *accounts, int *headroom, int count) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= count) return;
  int balance = accounts[id].balance >> 1;
  int credit = accounts[id].credit >> 1;
  headroom[id] = min(min(-balance, credit), accounts[id].cap);
}

static int headroom_host(const Account *a) {
  int best = -(a->balance >> 1);
  if ((a->credit >> 1) < best) best = a->credit >> 1;
  if (a->cap < best) best = a->cap;
  return best;
}

int main(void) {
  static Account accounts[ACCOUNTS];
  static int headroom[ACCOUNTS];
  srand(7);
  for (int i = 0; i < ACCOUNTS; i++) {
    accounts[i].balance = rand() % 20001 - 10000;
    accounts[i].credit = rand() % 10000;
    accounts[i].cap = rand() % 5000;
  }

  Account *d_accounts;
  int *d_headroom;
  CHECK(cudaMalloc((void **)&d_accounts, sizeof(accounts)));
  CHECK(cudaMalloc((void **)&d_headroom, sizeof(headroom)));
  CHECK(cudaMemcpy(d_accounts, accounts, sizeof(accounts), cudaMemcpyHostToDevice));
  headroom_kernel<<<(ACCOUNTS + 127) / 128, 128>>>(d_accounts, d_headroom, ACCOUNTS);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(headroom, d_headroom, sizeof(headroom), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_accounts));
  CHECK(cudaFree(d_headroom));

  for (int i = 0; i < ACCOUNTS; i++) {
    if (headroom[i] != headroom_host(&accounts[i])) {
      puts("FAILED");
      return 1;
    }
  }
  return 0;
}
