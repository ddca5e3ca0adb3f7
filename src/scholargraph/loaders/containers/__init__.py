"""Getting records out of whatever holds them: folders, archives, compression, envelopes and tables."""
