"""Japanese and English words and sentences."""
