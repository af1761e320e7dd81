"""Running a trained model on frames."""
