"""Making the calls: workers, pacing, retries and the budget."""
