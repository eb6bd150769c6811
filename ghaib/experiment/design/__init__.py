"""What decides a run's calls: its posts, models, prompts and conditions."""
