"""What decides a run's calls: the posts, the sample, the models and the conditions."""
