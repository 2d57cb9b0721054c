"""The engine `cdcl` compared with MiniSat, and `--explain` compared with PySAT's MUSX."""

import json
from collections.abc import Iterator
from pathlib import Path

from harness import BenchmarkContext, Case, Command, Table, build_python_peer
from suites.sat import STRUCTURED_FORMULAS, prepare_satlib_formula

UNSATISFIABLE_FORMULAS = "bf0432-007 aim-200-2_0-no-1 dubois50"


def read_minisat_answer(output: str) -> object:
    """Parses MiniSat's status line, which has no `s` prefix."""
    return {"SATISFIABLE": "sat", "UNSATISFIABLE": "unsat"}.get(output.strip().rpartition("\n")[2])


def read_explanation_status(output: str) -> object:
    """Returns `minimal` if the subset is minimal. The subsets may differ, so they are not compared."""
    return "minimal" if json.loads(output).get("minimal") else None


def run_musx(path: str) -> str:
    """Computes a MUS of the formula at `path`. Runs in the peer's interpreter."""
    from pysat.examples.musx import MUSX
    from pysat.formula import CNF

    MUSX(CNF(from_file=path).weighted(), verbosity=0).compute()
    return "minimal"


def generate_solving_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields cases for SATLIB formulas, then for any files in `cnf` under `context.input_directory`."""
    formulas: list[Path] = [prepare_satlib_formula(context, name) for name in STRUCTURED_FORMULAS.split()]
    formulas += sorted((context.input_directory / "cnf").glob("*.cnf"))
    for formula in formulas[: 3 if context.quick else None]:
        reductio_command = context.build_search_command("solve", "cnf", formula, "--engine", "cdcl")
        yield Case(
            formula.stem, reductio_command, {"MiniSat": Command(["minisat", "-verb=0", formula], read_minisat_answer)}
        )


def generate_explanation_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields a case for each of `UNSATISFIABLE_FORMULAS`."""
    for name in UNSATISFIABLE_FORMULAS.split()[: 1 if context.quick else None]:
        formula = prepare_satlib_formula(context, name)
        reductio_command = context.build_search_command(
            "solve", "cnf", formula, "--explain", parse_answer=read_explanation_status
        )
        yield Case(
            name, reductio_command, {"MUSX": build_python_peer(run_musx, formula, modules=["pysat.examples.musx"])}
        )


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the solving table and the MUS extraction table."""
    yield Table("The engine cdcl", generate_solving_cases(context), timeout=10)
    yield Table("Minimal unsatisfiable subsets", generate_explanation_cases(context), timeout=10)
