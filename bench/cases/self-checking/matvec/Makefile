NVCC = nvcc
NVCCFLAGS = -arch=sm_90 -O2

test_matvec: main.o matvec.o
	$(NVCC) $(NVCCFLAGS) $^ -o $@

%.o: %.cu matvec.h
	$(NVCC) $(NVCCFLAGS) -c $< -o $@
