"""Crossref works, funders, journals and members, and the CSL-JSON that doi.org serves."""
