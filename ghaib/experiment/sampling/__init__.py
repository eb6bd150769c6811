"""From a corpus to the sampled posts and their given renderings."""
