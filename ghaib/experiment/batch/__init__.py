"""Making calls elsewhere: request files for a batch service or vLLM, and their results."""
