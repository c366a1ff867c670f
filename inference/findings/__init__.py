"""What a step did that its author probably did not mean."""
