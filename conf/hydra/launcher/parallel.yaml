# Jobs side by side on this machine. Needs uavlit[joblib].
defaults:
  - joblib

n_jobs: 2
