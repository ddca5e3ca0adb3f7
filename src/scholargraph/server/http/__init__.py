"""The parts of HTTP that know nothing of any one route."""
