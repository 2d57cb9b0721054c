% The MiniZinc library of reductio. A line of two percent signs and a name starts each file.

%% redefinitions.mzn
% Half reification: b implies the constraint.
predicate int_eq_imp(var int: x, var int: y, var bool: b);
predicate int_ne_imp(var int: x, var int: y, var bool: b);
predicate int_le_imp(var int: x, var int: y, var bool: b);
predicate int_lt_imp(var int: x, var int: y, var bool: b);
predicate int_lin_eq_imp(array [int] of int: as, array [int] of var int: xs, int: y, var bool: b);
predicate int_lin_ne_imp(array [int] of int: as, array [int] of var int: xs, int: y, var bool: b);
predicate int_lin_le_imp(array [int] of int: as, array [int] of var int: xs, int: y, var bool: b);
predicate array_bool_and_imp(array [int] of var bool: xs, var bool: b);
predicate bool_clause_imp(array [int] of var bool: xs, array [int] of var bool: ys, var bool: b);

%% redefinitions-2.0.mzn
predicate bool_clause_reif(array [int] of var bool: xs, array [int] of var bool: ys, var bool: b);
predicate array_int_maximum(var int: m, array [int] of var int: xs);
predicate array_int_minimum(var int: m, array [int] of var int: xs);
predicate array_float_maximum(var float: m, array [int] of var float: xs);
predicate array_float_minimum(var float: m, array [int] of var float: xs);

%% fzn_all_different_int.mzn
predicate reductio_all_different(array [int] of var int: xs);
predicate fzn_all_different_int(array [int] of var int: xs) =
  reductio_all_different(xs);

%% fzn_alldifferent_except.mzn
predicate reductio_all_different_except(array [int] of var int: xs, set of int: except);
predicate fzn_alldifferent_except(array [int] of var int: xs, set of int: except) =
  reductio_all_different_except(xs, except);

%% fzn_table_int.mzn
predicate reductio_table_int(array [int] of var int: xs, array [int] of int: tuples);
predicate fzn_table_int(array [int] of var int: xs, array [int, int] of int: tuples) =
  if length(xs) = 0 then true else reductio_table_int(xs, array1d(tuples)) endif;

%% fzn_table_int_reif.mzn
predicate reductio_table_int_reif(array [int] of var int: xs, array [int] of int: tuples, var bool: b);
predicate fzn_table_int_reif(array [int] of var int: xs, array [int, int] of int: tuples, var bool: b) =
  reductio_table_int_reif(xs, array1d(tuples), b);

%% fzn_lex_less_int.mzn
predicate reductio_lex_less_int(array [int] of var int: xs, array [int] of var int: ys);
predicate fzn_lex_less_int(array [int] of var int: xs, array [int] of var int: ys) =
  reductio_lex_less_int(xs, ys);

%% fzn_lex_lesseq_int.mzn
predicate reductio_lex_lesseq_int(array [int] of var int: xs, array [int] of var int: ys);
predicate fzn_lex_lesseq_int(array [int] of var int: xs, array [int] of var int: ys) =
  reductio_lex_lesseq_int(xs, ys);

%% fzn_table_bool.mzn
predicate reductio_table_bool(array [int] of var bool: xs, array [int] of bool: tuples);
predicate fzn_table_bool(array [int] of var bool: xs, array [int, int] of bool: tuples) =
  if length(xs) = 0 then true else reductio_table_bool(xs, array1d(tuples)) endif;

%% fzn_table_bool_reif.mzn
predicate reductio_table_bool_reif(array [int] of var bool: xs, array [int] of bool: tuples, var bool: b);
predicate fzn_table_bool_reif(array [int] of var bool: xs, array [int, int] of bool: tuples, var bool: b) =
  reductio_table_bool_reif(xs, array1d(tuples), b);

%% fzn_lex_less_bool.mzn
predicate reductio_lex_less_bool(array [int] of var bool: xs, array [int] of var bool: ys);
predicate fzn_lex_less_bool(array [int] of var bool: xs, array [int] of var bool: ys) =
  reductio_lex_less_bool(xs, ys);

%% fzn_lex_lesseq_bool.mzn
predicate reductio_lex_lesseq_bool(array [int] of var bool: xs, array [int] of var bool: ys);
predicate fzn_lex_lesseq_bool(array [int] of var bool: xs, array [int] of var bool: ys) =
  reductio_lex_lesseq_bool(xs, ys);

%% fzn_regular.mzn
predicate reductio_regular(array [int] of var int: xs, int: S, array [int] of int: d, int: q0, set of int: F);
predicate fzn_regular(array [int] of var int: xs, int: Q, int: S, array [int, int] of int: d, int: q0, set of int: F) =
  reductio_regular(xs, S, array1d(d), q0, F);

%% fzn_regular_reif.mzn
predicate reductio_regular_reif(
  array [int] of var int: xs, int: S, array [int] of int: d, int: q0, set of int: F, var bool: b
);
predicate fzn_regular_reif(
  array [int] of var int: xs, int: Q, int: S, array [int, int] of int: d, int: q0, set of int: F, var bool: b
) =
  reductio_regular_reif(xs, S, array1d(d), q0, F, b);

%% fzn_circuit.mzn
predicate reductio_circuit(array [int] of var int: xs, int: first);
predicate fzn_circuit(array [int] of var int: xs) =
  if length(xs) = 0 then true else reductio_circuit(xs, min(index_set(xs))) endif;

%% fzn_circuit_reif.mzn
predicate reductio_circuit_reif(array [int] of var int: xs, int: first, var bool: b);
predicate fzn_circuit_reif(array [int] of var int: xs, var bool: b) =
  if length(xs) = 0 then b else reductio_circuit_reif(xs, min(index_set(xs)), b) endif;

%% fzn_subcircuit.mzn
predicate reductio_subcircuit(array [int] of var int: xs, int: first);
predicate fzn_subcircuit(array [int] of var int: xs) =
  if length(xs) = 0 then true else reductio_subcircuit(xs, min(index_set(xs))) endif;

%% fzn_subcircuit_reif.mzn
predicate reductio_subcircuit_reif(array [int] of var int: xs, int: first, var bool: b);
predicate fzn_subcircuit_reif(array [int] of var int: xs, var bool: b) =
  if length(xs) = 0 then b else reductio_subcircuit_reif(xs, min(index_set(xs)), b) endif;

%% fzn_inverse.mzn
predicate reductio_inverse(array [int] of var int: f, int: f_first, array [int] of var int: invf, int: invf_first);
predicate fzn_inverse(array [int] of var int: f, array [int] of var int: invf) =
  if length(f) = 0 \/ length(invf) = 0 then length(f) = length(invf)
  else reductio_inverse(f, min(index_set(f)), invf, min(index_set(invf))) endif;

%% fzn_global_cardinality.mzn
predicate reductio_global_cardinality(
  array [int] of var int: xs, array [int] of int: cover, array [int] of var int: count
);
predicate fzn_global_cardinality(
  array [int] of var int: xs, array [int] of int: cover, array [int] of var int: count
) =
  reductio_global_cardinality(xs, cover, count);

%% fzn_disjunctive.mzn
predicate reductio_disjunctive(array [int] of var int: start, array [int] of var int: duration);
predicate fzn_disjunctive(array [int] of var int: start, array [int] of var int: duration) =
  reductio_disjunctive(start, duration);

%% fzn_disjunctive_strict.mzn
predicate reductio_disjunctive_strict(array [int] of var int: start, array [int] of var int: duration);
predicate fzn_disjunctive_strict(array [int] of var int: start, array [int] of var int: duration) =
  reductio_disjunctive_strict(start, duration);

%% fzn_cumulative.mzn
predicate reductio_cumulative(
  array [int] of var int: start,
  array [int] of var int: duration,
  array [int] of var int: resource,
  var int: capacity
);
predicate fzn_cumulative(
  array [int] of var int: start,
  array [int] of var int: duration,
  array [int] of var int: resource,
  var int: capacity
) =
  reductio_cumulative(start, duration, resource, capacity);

%% fzn_arg_max_int.mzn
% The standard decomposition multiplies the domains by the length.
predicate fzn_maximum_arg_int(array [int] of var int: xs, var int: idx) =
  let { var int: extreme = max(xs) } in
  idx in index_set(xs) /\
  forall (i in index_set(xs)) ((idx = i -> xs[i] = extreme) /\ (idx > i -> xs[i] < extreme));

%% fzn_arg_max_bool.mzn
predicate fzn_maximum_arg_bool(array [int] of var bool: xs, var int: idx) =
  let { int: first = min(index_set(xs)) } in
  idx in index_set(xs) /\
  forall (i in index_set(xs)) ((xs[i]) -> idx <= i) /\
  forall (i in index_set(xs) where i > first) (idx = i -> xs[i]) /\
  ((idx = first /\ exists (x in xs) (x)) -> xs[first]);

%% fzn_arg_min_int.mzn
% The standard decomposition multiplies the domains by the length.
predicate fzn_minimum_arg_int(array [int] of var int: xs, var int: idx) =
  let { var int: extreme = min(xs) } in
  idx in index_set(xs) /\
  forall (i in index_set(xs)) ((idx = i -> xs[i] = extreme) /\ (idx > i -> xs[i] > extreme));

%% fzn_arg_min_bool.mzn
predicate fzn_minimum_arg_bool(array [int] of var bool: xs, var int: idx) =
  let { int: first = min(index_set(xs)) } in
  idx in index_set(xs) /\
  forall (i in index_set(xs)) ((not xs[i]) -> idx <= i) /\
  forall (i in index_set(xs) where i > first) (idx = i -> not xs[i]) /\
  ((idx = first /\ exists (x in xs) (not x)) -> not xs[first]);
