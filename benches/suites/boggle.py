"""Scoring 4x4 Boggle boards, compared with hybrid-boggle, whose C++ module is `cpp_boggle`."""

import random
import string
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import BenchmarkContext, Case, Table, build_python_peer

BEST_BOARD = "perslatgsineters"


def write_random_boards(board_count: int, path: Path) -> None:
    """Writes boards of uniformly random letters, as in the peer's own benchmark."""
    rng = random.Random(board_count)
    path.write_text("".join("".join(rng.choices(string.ascii_lowercase, k=16)) + "\n" for _ in range(board_count)))


def write_high_scoring_boards(board_count: int, path: Path) -> None:
    """Writes copies of `BEST_BOARD`, each with two random cells replaced."""
    rng = random.Random(board_count)
    with path.open("w") as file:
        for _ in range(board_count):
            cells = list(BEST_BOARD)
            for cell in rng.sample(range(16), 2):
                cells[cell] = rng.choice(string.ascii_lowercase)
            print("".join(cells), file=file)


def run_hybrid_boggle(boards_path: str, dictionary_path: str) -> int:
    """Returns the sum of the scores. The peer neither lists nor verifies the words."""
    import cpp_boggle

    trie = cpp_boggle.Trie.create_from_file(dictionary_path)
    return sum(map(cpp_boggle.Boggler44(trie).score, Path(boards_path).read_text().split()))


def parse_total_score(output: str) -> int:
    """Returns the sum of the scores in the `board: score` lines of `output`."""
    return sum(int(line.split()[1]) for line in output.splitlines())


def generate_cases(context: BenchmarkContext) -> Iterator[Case]:
    """Yields a case for each kind of board. Both times include reading the dictionary and the boards."""
    dictionary_path = context.corpus / "boggle" / "enable2k.txt"
    for kind, write, full_count in [
        ("random", write_random_boards, 500_000),
        ("rich", write_high_scoring_boards, 80_000),
    ]:
        board_count = full_count // 10 if context.quick else full_count
        path = context.generate_input(f"boggle-{kind}-{board_count}.txt", partial(write, board_count))
        reductio_command = context.build_search_command(
            "solve", "boggle", path, "--dict", dictionary_path, parse_answer=parse_total_score, json_output=False
        )
        peers = {"hybrid-boggle": build_python_peer(run_hybrid_boggle, path, dictionary_path, modules=["cpp_boggle"])}
        yield Case(f"{board_count} {kind} boards", reductio_command, peers, unit_count=board_count)


def generate_tables(context: BenchmarkContext) -> Iterator[Table]:
    """Yields the board scoring table."""
    yield Table("Boggle, 4x4 boards", generate_cases(context), timeout=60, unit="boards")
