"""A store's folder, and the generations in it: whole Oxigraph stores that never change."""
