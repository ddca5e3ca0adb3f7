"""Turning what sources write into plain text, dates, language codes and IRIs."""
