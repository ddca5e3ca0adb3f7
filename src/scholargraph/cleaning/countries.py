"""The names of countries."""


def country_name(code: str) -> str:
    """Return the usual English name for an ISO code, or the code itself if it has none."""
    import pycountry  # slow to import

    country = pycountry.countries.get(alpha_2=code)
    return str(getattr(country, "common_name", None) or getattr(country, "name", code))
