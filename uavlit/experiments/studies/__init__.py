"""What is measured on a trained model, for each task."""
