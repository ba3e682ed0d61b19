# Any other argument of Lightning's Trainer can be added, as in +trainer.accumulate_grad_batches=2.
_target_: lightning.Trainer
max_epochs: ??? # the task sets it
accelerator: ${device}
devices: 1
precision: 32-true
gradient_clip_val: 1.0
log_every_n_steps: 20
num_sanity_val_steps: 0
enable_progress_bar: true
enable_model_summary: false
