"""The report on a selection of works: its figures, as a page to print or as a workbook."""
