#!/bin/bash
# A reduction as a batch job, with one worker on each node. Its arguments go to cureduce:
#
#   sbatch -p gpu examples/reduce.sbatch kernel.cu --launch '...'
#
# If the job is preempted or requeued, the same command runs again, and so resumes.
#SBATCH --job-name=cureduce
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --gpus-per-node=1
#SBATCH --time=8:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

exec cureduce --slurm "--ntasks=$SLURM_JOB_NUM_NODES --cpus-per-task=$SLURM_CPUS_PER_TASK" "$@"
