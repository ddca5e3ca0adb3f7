"""What Oxigraph's errors mean."""


def is_corruption(error: BaseException) -> bool:
    """Whether Oxigraph says that its files are damaged. A SERVICE's answer can be quoted, but never first."""
    return isinstance(error, RuntimeError) and str(error).startswith("Corruption: ")
