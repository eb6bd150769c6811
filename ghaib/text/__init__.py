"""What depends on the language: normalising, masking, varieties and sound keys."""
