"""Reading a report's files back, as a user's own tools would."""

from collections import defaultdict

import openpyxl


class Workbook:
    """A report's workbook: each figure's rows by its title, and the works behind each row."""

    def __init__(self, file):
        *sections, works, behind = openpyxl.load_workbook(file, read_only=True).worksheets
        self.figures, self.sentences = {}, defaultdict(str)
        for sheet in sections:
            title = None
            for first, *values in sheet.iter_rows(values_only=True):
                if first == "Key figure" or (first and title is None and sheet is not sections[0]):
                    title = first.lstrip("0123456789 ")
                    self.figures[title] = []
                elif first is None:
                    title = None
                elif title is None or first.startswith(("Base: ", "Method: ")):
                    self.sentences[title] += first + " "
                else:
                    self.figures[title].append((first, *values))
        heading, *rows = works.iter_rows(values_only=True)
        self.works = [dict(zip(heading, row, strict=False)) for row in rows]
        self.behind = defaultdict(set)
        for figure, row, work, *_ in behind.iter_rows(min_row=2, values_only=True):
            self.behind[figure.lstrip("0123456789 "), row].add(work)

    def rows(self, title, width):
        """The label and the first values of a figure's rows, without the headings."""
        return [row[: width + 1] for row in self.figures[title][title != "Key figure" :]]
