"""The main REG_* functions as named LAMBDAs, for Microsoft 365 and Excel 2024 with no add-in."""

import re

from xlreg.templates.calls import (
    DRINKS,
    HOUSES,
    Call,
    call_sheet,
    data_sheet,
    range_names,
)
from xlreg.templates.workbook import Workbook
from xlreg.tools.live.plan import text_formula
from xlreg.tools.longhand.formulas import QUANTITIES, names_in, substituted
from xlreg.writing import glossary as g

_GUIDE = (
    "This workbook defines REG_SLOPE, REG_INTERCEPT, REG_R, REG_RSQ, REG_SEEST, REG_ANOVA, "
    "REG_COEF and REG_PREDICT with no add-in and no macros. It needs Microsoft 365 or Excel 2024.",
    "Add a sheet, paste your data, and type a formula such as =REG_COEF(B1:B13, A1:A13). Y comes "
    "first. The Examples sheet shows each function, on the shaded data below.",
    "Use numbers in columns, with or without headings. A row with an empty cell is left out. Text "
    "among the numbers gives #VALUE!, and an X that repeats the others gives #NUM!.",
)
_EXAMPLES: list[Call] = [
    *((f"REG_{name}", *DRINKS) for name in ("SLOPE", "INTERCEPT", "R", "RSQ", "SEEST")),
    ("REG_PREDICT", *DRINKS, 14),
    ("REG_PREDICT", *HOUSES, ((1900, 10),)),
    ("REG_ANOVA", *HOUSES),
    ("REG_COEF", *HOUSES),
]
_RANGES = "[known_y],[known_x]"
# What a LAMBDA may use. Each is bound by LET, after those that it uses in turn.
_SHARED = {
    "cells": 'HSTACK(IF([known_y]="","",[known_y]),IF([known_x]="","",[known_x]))',
    "headed": 'AND(INDEX([known_y],1,1)<>"",COUNT(INDEX([known_y],1,1),INDEX([known_x],1,1))=0)',
    "body": "IF([headed],DROP([cells],1),[cells])",
    "filled": 'MAP([body],LAMBDA([one],IF(ISNUMBER([one]),1,IF([one]="",0,#VALUE!))))',
    "numbers": "MMULT([filled],SEQUENCE(COLUMNS([body]),1,1,0))",
    "complete": "FILTER([body],[numbers]=COLUMNS([body]))",
    "linest": "LINEST(CHOOSECOLS([complete],1),DROP([complete],0,1),TRUE,TRUE)",
    "k": "COLUMNS([known_x])",
    "fit": f"xlreg_fit({_RANGES})",
    "df": "INDEX([fit],4,2)",
    "ssr": "INDEX([fit],5,1)",
    "sse": "INDEX([fit],5,2)",
    "sst": "[ssr]+[sse]",
    **{name: QUANTITIES[name].formula for name in ("r_square", "mse", "msr", "s", "f", "p")},
    # LINEST lists the coefficients last to first.
    "estimates": "MAP(SEQUENCE([k]+1),LAMBDA([at],INDEX([fit],1,[k]+2-[at])))",
    "errors": "MAP(SEQUENCE([k]+1),LAMBDA([at],INDEX([fit],2,[k]+2-[at])))",
    "slopes": "DROP([estimates],1)",
    "labels": 'IF([headed],TOCOL(TAKE([known_x],1)),"X Variable "&SEQUENCE([k]))',
    "given": "IF(ISOMITTED([confidence]),95,[confidence])",
    "level": "ROUND(IF([given]>1,1,100)*[given],8)",
    "margins": "T.INV.2T(1-[level]/100,[df])*[errors]",
    "t_stats": "[estimates]/[errors]",
    "p_values": "MAP([t_stats],LAMBDA([t],T.DIST.2T(ABS([t]),[df])))",
    "place": "IF(ISNUMBER([term]),[term],XMATCH([term],[labels]))",
    "cases": "IF([k]=1,TOCOL([new_x]),[new_x])",
}


def _row(*labels: str) -> str:
    return f"HSTACK({','.join(text_formula(label, level='[level]') for label in labels)})"


_ANOVA = (
    _row("", *(each.label for each in (g.DF, g.SS, g.MS, g.F, g.SIGNIFICANCE_F))),
    'HSTACK("Regression",[k],[ssr],[msr],[f],[p])',
    'HSTACK("Residual",[df],[sse],[mse],"","")',
    'HSTACK("Total",[k]+[df],[sst],"","","")',
)
_STATISTICS = (g.COEFFICIENTS, g.COEFFICIENT_ERROR, g.T_STAT, g.P_VALUE, g.LOWER, g.UPPER)
_COEFFICIENTS = (
    _row("Term", *(each.label for each in _STATISTICS)),
    'HSTACK(VSTACK("Intercept",[labels]),[estimates],[errors],[t_stats],[p_values],'
    "[estimates]-[margins],[estimates]+[margins])",
)
# Each function's parameters after the ranges, and its result. A ? marks an optional parameter.
_FUNCTIONS = {
    # LINEST has more residual df than the rows allow when it has dropped a redundant column.
    "xlreg_fit": (
        "",
        "IF(OR(ROWS([known_y])<>ROWS([known_x]),COLUMNS([known_y])>1),#VALUE!,IF(SUM([filled])=0,#NUM!,"
        "IF(INDEX([linest],4,2)=ROWS([complete])-[k]-1,[linest],#NUM!)))",
    ),
    "REG_SLOPE": ("?term", "IF(ISOMITTED([term]),[slopes],INDEX([estimates],[place]+1,1))"),
    "REG_INTERCEPT": ("", "INDEX([fit],1,[k]+1)"),
    "REG_R": ("", "SQRT([r_square])*IF([k]=1,SIGN(INDEX([fit],1,1)),1)"),
    "REG_RSQ": ("", "[r_square]"),
    "REG_SEEST": (
        "?method",
        'IF(ISOMITTED([method]),[s],IF([method]="excel",[s],'
        'IF([method]="textbook",SQRT([sse]/([df]+[k])),#VALUE!)))',
    ),
    "REG_ANOVA": ("", f"IF([df]>=0,VSTACK({','.join(_ANOVA)}))"),
    "REG_COEF": (
        "?confidence",
        f"IF([df]>=0,IF(AND([level]>=50,[level]<100),VSTACK({','.join(_COEFFICIENTS)}),#NUM!))",
    ),
    "REG_PREDICT": (
        "new_x",
        'IF(SUM(IF([new_x]="",1,0))>0,#N/A,INDEX([fit],1,[k]+1)+MMULT([cases],[slopes]))',
    ),
}
# How a file spells the functions that are newer than Excel 2007.
_NEWER = re.compile(
    r"\b(CHOOSECOLS|DROP|FILTER|[HV]STACK|ISOMITTED|LAMBDA|LET|MAP|SEQUENCE|TAKE|TOCOL|XMATCH"
    r"|F\.DIST\.RT|T\.DIST\.2T|T\.INV\.2T)\("
)


def _needed(formula: str) -> set[str]:
    names = _SHARED.keys() & names_in(formula)
    return names.union(*(_needed(_SHARED[name]) for name in names))


def _definition(parameter: str, result: str) -> str:
    needed = _needed(result)
    bindings = "".join(f"[{name}],{each}," for name, each in _SHARED.items() if name in needed)
    last = f"_xlop.{parameter[1:]}," if "?" in parameter else f"[{parameter}]," * bool(parameter)
    formula = substituted(f"LAMBDA({_RANGES},{last}LET({bindings}{result}))", "_xlpm.{}".format)
    return _NEWER.sub(r"_xlfn.\1(", formula).replace(".FILTER(", "._xlws.FILTER(")


def lambda_functions() -> Workbook:
    definitions = {name: _definition(*parts) for name, parts in _FUNCTIONS.items()}
    sheets = [
        data_sheet("REGRESSION FUNCTIONS", _GUIDE),
        call_sheet("Examples", _EXAMPLES, in_full=False),
    ]
    return Workbook(sheets, range_names() | definitions)
