#!/usr/bin/env bash
# A simulated study as a Slurm job array, in a folder that all nodes share:
#   sbatch --array=1-8 scripts/simulate.sbatch STUDY PARTICIPANTS FOLDER
#SBATCH --job-name=phosnav
#SBATCH --cpus-per-task=1
set -euo pipefail
export RAYON_NUM_THREADS=$SLURM_CPUS_PER_TASK LP_NUM_THREADS=$SLURM_CPUS_PER_TASK
phosnav study simulate "$1" --participants "$2" --out "$3" \
  --shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT"
