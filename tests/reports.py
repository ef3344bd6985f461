"""Reports and fits as tests ask for them: with the options as keywords."""

from xlreg import api
from xlreg.catalogue import cache
from xlreg.data.files.finding import select_in_file
from xlreg.design.design import build_design
from xlreg.design.model import resolve
from xlreg.model.fitted import fit_design
from xlreg.settings import Settings


def report_of(tool, y, x, options):
    return api.run_report({"tool": tool, "options": options}, api.Ranges(y, x))


def regression_report(y, x, **options):
    return report_of("report", y, x, options)


def selection_report(y, x, **options):
    return report_of("select", y, x, options)


def write_workbook(sheets, path):
    """Each is a Document, or a Sheet that has been laid out."""
    laid_out = [api.lay_out(s) if isinstance(s, api.Document) else s for s in sheets]
    path.write_bytes(api.workbook_bytes(laid_out))


def roles_of(y, x, **settings):
    return cache.model_of(y, x, Settings(**settings)).roles


def design_of(y, x, terms="", **settings):
    return build_design(cache.model_of(y, x, Settings(terms=terms, **settings)))


def fitted(known_y, known_x, terms=None, intercept=True):
    return cache.fitted(
        known_y, known_x, Settings(terms=terms or "", constant_is_zero=not intercept)
    )


def file_model(file, y, x, sheet=None, **options):
    settings = Settings(**options)
    return resolve(select_in_file(file, {"sheet": sheet, "y": y, "x": x}, settings), settings)


def file_fit(file, y, x, sheet=None, **options):
    return fit_design(build_design(file_model(file, y, x, sheet, **options)))
