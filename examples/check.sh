#!/bin/sh
# An oracle script for smoothing.cu: the candidate is interesting while its optimized PTX still
# multiplies doubles. Any test will do; exit 0 means "still fails".
nvcc -ptx -arch=sm_90 "$1" -o out.ptx && grep -q 'mul\.f64' out.ptx
