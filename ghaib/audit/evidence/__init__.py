"""From a paper's words to its languages and its topic."""
