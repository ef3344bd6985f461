"""All the example and template workbooks."""

from collections.abc import Iterator

import numpy as np

from xlreg.data.files.file import DataFile
from xlreg.render.xlsx import workbook_bytes
from xlreg.templates.correlations import from_correlations
from xlreg.templates.examples import catering, worked_examples
from xlreg.templates.functions import function_tour, lambda_functions
from xlreg.templates.pasted import multiple_regression, simple_regression

# Each gives its name to its file.
_WORKBOOKS = (
    catering,
    simple_regression,
    multiple_regression,
    from_correlations,
    worked_examples,
    lambda_functions,
    function_tour,
)


def template_workbooks() -> Iterator[DataFile]:
    """Makes each workbook in turn, starting with the one that a new user should open first."""
    for make in _WORKBOOKS:
        with np.errstate(all="ignore"):
            workbook = make()
        yield DataFile(f"{make.__name__}.xlsx", workbook_bytes(workbook.sheets, workbook.names))
