"""Static features of a linear or mixed-integer program, from an MPS or LP file that HiGHS reads. Nothing is solved."""

import re

import highspy
import numpy as np

from asel.extractors._unpacking import lines_from_the_end, mapped, plain_copy

_MPS_ROWS = re.compile(rb"^ROWS\s*$", re.MULTILINE | re.IGNORECASE)
_MPS_END = re.compile(rb"^ENDATA\b", re.MULTILINE | re.IGNORECASE)
# A backslash starts a comment in an LP file.
_LP_FIRST_WORD = re.compile(rb"^[ \t]*([^\\\s]+)", re.MULTILINE)
_LP_SENSE = re.compile(rb"(min|max)(imi[sz]e|imum)?", re.IGNORECASE)


def _format_of(content: bytes) -> str:
    """The ending by which HiGHS knows the format. It would take much else for an empty or a smaller model."""
    first_word = _LP_FIRST_WORD.search(content)
    if first_word and _LP_SENSE.fullmatch(first_word[1]):
        statements = (line.partition(b"\\")[0].split() for line in lines_from_the_end(content))
        if next(filter(None, statements))[-1].lower() != b"end":
            raise ValueError("it lacks an LP file's last line `End`, so it seems to be cut short")
        return ".lp"
    if not _MPS_ROWS.search(content):
        raise ValueError("it is neither an MPS file nor an LP file in CPLEX's format")
    if content.rfind(b"\nENDATA") < 0 and not _MPS_END.search(content):
        raise ValueError("it lacks an MPS file's last line `ENDATA`, so it seems to be cut short")
    return ".mps"


def _read(path: str) -> highspy.HighsModel:
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    with plain_copy(path) as copy:
        with mapped(copy) as content:
            ending = _format_of(content)
        named = copy.rename(copy.with_suffix(ending))
        if highs.readModel(str(named)) == highspy.HighsStatus.kError:
            raise ValueError(f"HiGHS cannot read it as an {ending[1:].upper()} file")
    if not highs.getNumCol():
        raise ValueError("it has no variables")
    return highs.getModel()


def _share(holds: np.ndarray) -> float:
    return float(holds.mean()) if holds.size else 0.0


def _spread(name: str, values: np.ndarray) -> dict[str, float]:
    if not values.size:
        values = np.zeros(1)
    return {
        f"{name}_min": values.min(),
        f"{name}_mean": values.mean(),
        f"{name}_max": values.max(),
        f"{name}_std": values.std(),
    }


def _coefficients(name: str, values: np.ndarray) -> dict[str, float]:
    """Of the values that are neither 0 nor infinite: their powers of ten, and the shares of some kinds."""
    values = values[np.isfinite(values) & (values != 0)]
    return {
        **_spread(f"{name}_log", np.log10(np.abs(values))),
        f"{name}_whole": _share(values == np.round(values)),
        f"{name}_unit": _share(np.abs(values) == 1),
        f"{name}_negative": _share(values < 0),
    }


class _Program:
    """The model as arrays. `rows`, `columns` and `values` have an entry for each coefficient of the matrix."""

    def __init__(self, lp: highspy.HighsLp) -> None:
        self.lower, self.upper = np.array(lp.col_lower_), np.array(lp.col_upper_)
        self.row_lower, self.row_upper = np.array(lp.row_lower_), np.array(lp.row_upper_)
        # As if every program were minimised.
        self.costs = np.array(lp.col_cost_) * int(lp.sense_)
        # A model that HiGHS has read is stored by columns.
        self.column_degrees = np.diff(lp.a_matrix_.start_)
        self.columns = np.repeat(np.arange(lp.num_col_), self.column_degrees)
        self.rows = np.array(lp.a_matrix_.index_, dtype=int)
        self.values = np.array(lp.a_matrix_.value_)
        self.row_degrees = np.bincount(self.rows, minlength=lp.num_row_)
        # HiGHS lists no types for a program without integers.
        types = np.array([int(kind) for kind in lp.integrality_] or [0] * lp.num_col_)
        whole_types = [int(highspy.HighsVarType.kInteger), int(highspy.HighsVarType.kSemiInteger)]
        self.is_integer = np.isin(types, whole_types)
        self.is_binary = self.is_integer & (self.lower >= 0) & (self.upper <= 1)

    def rows_where_all(self, holds: np.ndarray) -> np.ndarray:
        """Which rows have coefficients, and only ones for which this `holds`."""
        exceptions = np.bincount(self.rows[~holds], minlength=len(self.row_degrees))
        return (exceptions == 0) & (self.row_degrees > 0)


def _sizes(program: _Program) -> dict[str, float]:
    variables, constraints = len(program.costs), len(program.row_degrees)
    return {
        "variables": variables,
        "constraints": constraints,
        "nonzeros": len(program.values),
        "integers": program.is_integer.sum(),
        "constraints_per_variable": constraints / variables,
        "density": len(program.values) / max(variables * constraints, 1),
    }


def _variable_types(program: _Program) -> dict[str, float]:
    has_lower, has_upper = np.isfinite(program.lower), np.isfinite(program.upper)
    return {
        "var_binary": _share(program.is_binary),
        "var_integer": _share(program.is_integer & ~program.is_binary),
        "var_continuous": _share(~program.is_integer),
        "var_free": _share(~has_lower & ~has_upper),
        "var_bounded": _share(has_lower & has_upper),
        "var_fixed": _share(program.lower == program.upper),
        "var_in_objective": _share(program.costs != 0),
    }


def _constraint_types(program: _Program) -> dict[str, float]:
    lower, upper = program.row_lower, program.row_upper
    has_lower, has_upper = np.isfinite(lower), np.isfinite(upper)
    all_binary = program.rows_where_all(program.is_binary[program.columns])
    all_integer = program.rows_where_all(program.is_integer[program.columns])
    all_continuous = program.rows_where_all(~program.is_integer[program.columns])
    is_mixed = (program.row_degrees > 0) & ~all_integer & ~all_continuous
    is_count = all_binary & program.rows_where_all(program.values == 1)
    return {
        "row_equal": _share(lower == upper),
        "row_at_most": _share(~has_lower & has_upper),
        "row_at_least": _share(has_lower & ~has_upper),
        "row_range": _share(has_lower & has_upper & (lower != upper)),
        "row_binary": _share(all_binary),
        "row_continuous": _share(all_continuous),
        "row_mixed": _share(is_mixed),
        "row_partitioning": _share(is_count & (lower == 1) & (upper == 1)),
        "row_packing": _share(is_count & (lower <= 0) & (upper == 1)),
        "row_covering": _share(is_count & (lower == 1) & ~has_upper),
        "row_variable_bound": _share(is_mixed & (program.row_degrees == 2)),
    }


def mip_features(path: str) -> dict[str, float]:
    model = _read(path)
    program = _Program(model.lp_)
    right_sides = np.where(np.isfinite(program.row_upper), program.row_upper, program.row_lower)
    features: dict[str, float] = {
        **_sizes(program),
        **_variable_types(program),
        **_constraint_types(program),
        **_spread("var_degree", program.column_degrees),
        **_spread("row_degree", program.row_degrees),
        **_coefficients("matrix", program.values),
        **_coefficients("objective", program.costs),
        **_coefficients("rhs", right_sides),
        "quadratic_terms": int(np.count_nonzero(model.hessian_.value_)),
    }
    return {f"mip_{name}": float(value) for name, value in features.items()}
