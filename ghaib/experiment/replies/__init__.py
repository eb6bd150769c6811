"""What a reply amounts to: a label, a translation, or neither."""
