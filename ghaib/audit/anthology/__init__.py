"""From the Anthology's repository and PDFs to papers and their words."""
