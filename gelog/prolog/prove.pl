% Calls and proofs, each under an inference limit.

:- dynamic ask/2, raised/1, defined/1, tables_in_use/0, deadline/1.

% A request that is given up between two attempts, once its seconds are over.
within(Seconds, Request) :-
    get_time(Now),
    Deadline is Now + Seconds + 0.001,
    setup_call_cleanup(assertz(deadline(Deadline)), once(Request), retractall(deadline(_))).

give_up_after(Deadline) :-
    get_time(Now),
    Now > Deadline,
    throw(refusal("the time ran out.")).

% Outcome is the code of 0 (failed), 1 (proved), 2 (cut short) or 3 (raised). Inferences are
% counted here too, since a catch-all in the user's code can swallow the limit.
attempt(_, _, _) :-
    deadline(Deadline),
    give_up_after(Deadline).
attempt(Goal, Limit, Outcome) :-
    statistics(inferences, Before),
    (   catch(call_with_inference_limit(Goal, Limit, Result), Error, true)
    ->  (   var(Error)
        ->  ( Result == inference_limit_exceeded -> Found = 0'2 ; Found = 0'1 )
        ;   Error = error(resource_error(_), _)
        ->  Found = 0'2
        ;   ( raised(_) -> true ; assertz(raised(Error)) ),
            Found = 0'3
        )
    ;   Found = 0'0
    ),
    statistics(inferences, After),
    ( After >> 18 =:= Before >> 18 -> true ; heartbeat ),
    ( After - Before > Limit -> Outcome = 0'2 ; Outcome = Found ).

all_facts(Outputs, Goal) :-
    forall(user:Goal, emit_values(Outputs)).

% For each key, all answers. Three lines: their values, how many each key had (or else a
% `Trouble` of session.py), and the first error. It gives up after MaxCut keys that were cut short.
answers(Key, Outputs, Goal, Limit, MaxCut, Keys) :-
    retractall(ask(_, _)),
    retractall(raised(_)),
    (   Limit == none
    ->  assertz((ask(Key, Outputs) :- Goal)),
        look_up_each(Keys, Counts)
    ;   assertz((ask(Key, Outputs) :- Goal, grounded(Outputs))),
        answer_each(Keys, Outputs, Limit, MaxCut, Counts)
    ),
    format(reply, "~n~w~n", [Counts]),
    ( retract(raised(Error)) -> error_text(Error, Text), write(reply, Text) ; true ).

grounded(Outputs) :-
    (   ground(Outputs), acyclic_term(Outputs)
    ->  true
    ;   throw(gelog_unbound)
    ).

answer_each([], _, _, _, []) :- !.
answer_each(_, _, _, 0, []) :- !.
answer_each([Key|Keys], Outputs, Limit, MaxCut, [Count|Counts]) :-
    forget_helper_tables,
    attempt(catch(findall(Answer, ask(Key, Answer), Answers), gelog_unbound, true), Limit, Outcome),
    (   Outcome \== 0'1
    ->  Count is 0'0 - Outcome
    ;   var(Answers)
    ->  Count = -4
    ;   emit_distinct(Answers, Count)
    ),
    ( Outcome == 0'2 -> Left is MaxCut - 1 ; Left = MaxCut ),
    answer_each(Keys, Outputs, Limit, Left, Counts).

% Facts need no inference limit, and an attempt would take longer than the call.
look_up_each([], []).
look_up_each([Key|Keys], [Count|Counts]) :-
    \+ ( deadline(Deadline), give_up_after(Deadline) ),
    (   catch(findall(Answer, ask(Key, Answer), Answers), error(resource_error(_), _), fail)
    ->  emit_distinct(Answers, Count)
    ;   Count = -2
    ),
    look_up_each(Keys, Counts).

emit_distinct([], 0) :- !.
emit_distinct([Answer], 1) :- !, emit_values(Answer).
emit_distinct(Answers, Count) :-
    sort(Answers, Sorted),
    length(Sorted, Count),
    ( length(Answers, Count) -> Distinct = Answers ; Distinct = Sorted ),
    forall(element(Answer, Distinct), emit_values(Answer)).

% A candidate program lives in a module of its own, which sees `user`.
define(Module, Name/Arity, Clauses) :-
    functor(Head, Name, Arity),
    (   defined(Module:Name/Arity)
    ->  retractall(Module:Head)
    ;   ( current_predicate(system:Name/Arity) -> redefine_system_predicate(Module:Head) ; true ),
        dynamic(Module:Name/Arity),
        ( Module == tabled -> table(tabled:Name/Arity) ; true ),
        assertz(defined(Module:Name/Arity))
    ),
    forall(element(Clause, Clauses), assertz(Module:Clause)).

% An example may not prove itself. The clause goes last, so that the others keep their numbers.
include_facts(Head) :-
    assertz(tabled:(Head :- user:Head, \+ nb_current(gelog_example, Head))).

% Helpers that do not call the target live in the module `helpers`, and every module sees them.
define_helpers(Module, Predicates, Tabled, Clauses) :-
    forall(element(Predicate, Predicates), declare_helper(Module, Predicate, Tabled)),
    forall(element(Clause, Clauses), assertz(Module:Clause)).

declare_helper(Module, Predicate, Tabled) :-
    dynamic(Module:Predicate),
    ( Tabled == true -> table(Module:Predicate), note(tables_in_use) ; true ),
    ( Module == helpers -> export(helpers:Predicate), user:import(helpers:Predicate) ; true ).

% A table that an earlier proof filled would let this one do more within its inference limit.
forget_helper_tables :-
    ( tables_in_use -> abolish_module_tables(helpers), abolish_module_tables(candidate) ; true ).

keep(Name, Goals) :-
    Array =.. [goals|Goals],
    nb_setval(Name, Array).

forget(Name) :-
    nb_delete(Name).

% Writes an outcome for each goal, and stops after MaxCut that were cut short.
prove(Module, Name, Which, Limit, MaxCut) :-
    nb_getval(Name, Goals),
    Left = left(MaxCut),
    (   ( Which == all -> arg(_, Goals, Goal) ; element(Index, Which), arg(Index, Goals, Goal) ),
        ( Module == tabled -> abolish_all_tables ; forget_helper_tables ),
        b_setval(gelog_example, Goal),
        attempt(Module:Goal, Limit, Outcome),
        put_code(reply, Outcome),
        Outcome == 0'2,
        arg(1, Left, Before),
        Now is Before - 1,
        nb_setarg(1, Left, Now),
        Now =:= 0
    ->  true
    ;   true
    ).

% For each goal, the number of the first clause that proves it, 0 for none, or -1 for doubt.
first_clauses(Module, [Goal|Goals], Limit, Pure) :-
    number_clauses(Module:Goal),
    (   Pure == true, Module \== tabled, \+ tables_in_use
    ->  in_batches([Goal|Goals], Module, Limit, Left)
    ;   Left = [Goal|Goals]
    ),
    forall(element(Each, Left),
           ( first_clause(Module, Each, Limit, Number),
             write(reply, Number),
             put_char(reply, ' ') )).

% An attempt costs as much as a short proof. If many proofs together stay within the limit, so does
% each. The goals from the first batch that does not are Left.
in_batches(Goals, Module, Limit, Left) :-
    Goals \== [],
    Together is min(Limit, 1 000 000),
    attempt(batch(500, Goals, Module, Numbers, Rest), Together, 0'1),
    !,
    atomic_list_concat(Numbers, ' ', Text),
    format(reply, "~w ", [Text]),
    in_batches(Rest, Module, Limit, Left).
in_batches(Left, _, _, Left).

batch(Size, [Goal|Goals], Module, [Number|Numbers], Rest) :-
    succ(Less, Size),
    !,
    ( Module:'$gelog_clause'(Goal, First) -> Number = First ; Number = 0 ),
    batch(Less, Goals, Module, Numbers, Rest).
batch(_, Rest, _, [], Rest).

% Copies the program so that one proof both succeeds and tells by which clause.
number_clauses(Module:Goal) :-
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    retractall(Module:'$gelog_clause'(_, _)),
    forall(( clause(Module:Head, Body, Reference), nth_clause(_, Number, Reference) ),
           assertz(Module:('$gelog_clause'(Head, Number) :- Body))).

first_clause(tabled, Goal, Limit, Number) :-
    !,
    abolish_all_tables,
    b_setval(gelog_example, Goal),
    attempt(tabled:Goal, Limit, Outcome),
    ignore(( Outcome == 0'1, attempt(tabled:'$gelog_clause'(Goal, First), Limit, 0'1) )),
    ignore(First = 1),
    clause_number(Outcome, First, Number).
first_clause(Module, Goal, Limit, Number) :-
    forget_helper_tables,
    attempt(Module:'$gelog_clause'(Goal, First), Limit, Outcome),
    clause_number(Outcome, First, Number).

clause_number(0'1, First, First) :- !.
clause_number(0'0, _, 0) :- !.
clause_number(_, _, -1).
