# Optuna looks for the best validation score in ranges such as 'task.learning_rate=tag(log,interval(1e-4,1e-2))'.
# Needs uavlit[optuna].
defaults:
  - optuna

direction: maximize
n_trials: 20
n_jobs: 1
study_name: uavlit
storage: sqlite:///${run_dir}/optuna.db
