defaults:
  - default

template: |
  uavlit ${hydra.job.name} [-m] [GROUP=OPTION ...] [KEY=VALUE ...]

  With -m, values with commas make a sweep: -m backbone=cnn,cldnn seed=0,1

  Config groups:

  $APP_CONFIG_GROUPS
  The config that these arguments give:

  $CONFIG
