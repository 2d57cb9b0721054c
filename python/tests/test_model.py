"""Constraint models."""

import itertools

import pytest
import reductio


def build_queens(size):
    model = reductio.ConstraintModel()
    columns = model.new_ints("column", size, 0, size - 1)
    model.add(reductio.all_different(columns))
    model.add(reductio.all_different([column + row for row, column in enumerate(columns)]))
    model.add(reductio.all_different(column - row for row, column in enumerate(columns)))
    return model, columns


def test_queens_are_counted_and_optimized():
    model, columns = build_queens(8)
    assert reductio.count(model).count == 92
    boards = [result[columns] for result in reductio.solutions(model)]
    assert len(set(map(tuple, boards))) == 92
    model.minimize(columns[0] + 2 * columns[7])
    result = reductio.solve(model, engine="auto", timeout=10)
    assert (result.status, result.objective) == ("optimal", min(board[0] + 2 * board[7] for board in boards))
    assert result[columns[0] + 2 * columns[7]] == result.objective
    assert result.solution["column"] == result[columns]


@pytest.mark.parametrize(
    "predicate",
    [
        lambda x, y: x // y == -1,
        lambda x, y: x % y >= 1,
        lambda x, y: 7 // y < x % 3,
        lambda x, y: 2 - x * y > abs(-x) ** 2,
        lambda x, y: (x > 0) ^ (y != 2) | (x <= y) & (y < 0),
        lambda x, y: sum([x > 1, y > 1, x == y]) == 2,
    ],
)
def test_operators_have_the_meaning_of_python(predicate):
    x_values, y_values = range(-5, 6), [-3, -2, -1, 1, 2, 3]
    model = reductio.ConstraintModel()
    x, y = model.new_int_in("x", x_values), model.new_int_in("y", y_values)
    model.add(predicate(x, y))
    expected = [[a, b] for a, b in itertools.product(x_values, y_values) if predicate(a, b)]
    assert sorted(result[x, y] for result in reductio.solutions(model)) == expected


@pytest.mark.parametrize(
    ("build_constraint", "expected"),
    [
        (reductio.circuit, 2),
        (reductio.subcircuit, 6),
        (lambda x: reductio.inverse(x, x), 4),
        (lambda x: reductio.all_different(x, [0]), 13),
        (lambda x: ~reductio.table(x, [(0, 1, 2), (2, 2, 2)]), 25),
        (lambda x: reductio.regular(x, 0, [(0, 1, 0), (0, 2, 1), (1, 2, 1)], [1]), 3),
        (lambda x: reductio.global_cardinality(x, {0: 2}), 6),
        (lambda x: reductio.lex_less(x[:1], x[1:2]), 9),
        (lambda x: reductio.element([5, 7, 7], x[0]) == 7, 18),
        (lambda x: reductio.maximum(x) - reductio.minimum(x) == 0, 3),
        (lambda x: reductio.weighted_sum(zip([1, 3, 9], x, strict=True)) < 10, 10),
        (lambda x: reductio.exactly_one(value == 0 for value in x), 12),
        (lambda x: reductio.disjunctive(reductio.Activity(start, 1) for start in x), 6),
        (lambda x: reductio.cumulative((reductio.Activity(start, 1, demand=2) for start in x), 4), 24),
    ],
)
def test_global_constraint_has_the_expected_count(build_constraint, expected):
    model = reductio.ConstraintModel()
    model.add(build_constraint(model.new_ints("x", 3, 0, 2)))
    assert reductio.count(model).count == expected


def test_misuse_is_an_error_and_never_another_model():
    model, other = reductio.ConstraintModel(), reductio.ConstraintModel()
    x, y, flag = model.new_int("x", 0, 3), other.new_int("y", 0, 3), model.new_bool("flag")
    for misuse in [
        lambda: model.add(0 < x < 2),
        lambda: model.add(x == 1 or x == 2),
        lambda: model.add(not flag),
        lambda: model.add(x == 1.5),
        lambda: model.add(x == "1"),
        lambda: model.add(x),
        lambda: model.add(x / 2 == 1),
        lambda: max(x, 1),
    ]:
        with pytest.raises(TypeError):
            misuse()
    with pytest.raises(reductio.UsageError):
        model.add(x == y)
    with pytest.raises(reductio.UsageError):
        reductio.solve(model)[y]
    assert reductio.count(model).count == 8


def test_explain_names_a_minimal_unsatisfiable_subset():
    model = reductio.ConstraintModel()
    x, y = model.new_ints("x", 2, 0, 9)
    model.add(x > 5, "large")
    model.add(y > 0, "unrelated")
    assert reductio.explain(model) is None
    model.add(x < 3, "small")
    large, small = reductio.explain(model)
    assert "large" in large
    assert "small" in small


def test_projection_merges_solutions():
    model = reductio.ConstraintModel()
    flags = model.new_bools("flag", 3)
    model.add(reductio.any_of(flags))
    model.project(flags[:2])
    assert reductio.count(model).count == 4


def test_long_sum_does_not_overflow_the_stack():
    model = reductio.ConstraintModel()
    model.add(sum(model.new_bools("flag", 100_000)) <= 0)
    assert reductio.solve(model).status == "sat"
