% Scores a program with no help from gelog:  swipl judge.pl -- BK PROGRAM EXAMPLES
% Prints [TP,FN,TN,FP,Literals]. A proof that raises or passes the limit proves nothing.
:- module(judge, []).
:- set_module(base(system)).
:- initialization(main, main).

main([Bk, Program, Examples]) :-
    forall(member(File, [Bk, Program]), load_files(user:File, [encoding(utf8)])),
    read_file_to_terms(Examples, Labelled, []),
    findall(Label-Verdict,
            ( member(Example, Labelled), Example =.. [Label, Goal], verdict(Goal, Verdict) ),
            Results),
    findall(N,
            ( member(Cell, [pos-yes, pos-no, neg-no, neg-yes]),
              aggregate_all(count, member(Cell, Results), N) ),
            Counts),
    read_file_to_terms(Program, Clauses, [module(user)]),
    aggregate_all(count, ( member(Clause, Clauses), literal(Clause) ), Literals),
    append(Counts, [Literals], Row),
    format("~N~w~n", [Row]).

verdict(Goal, yes) :-
    catch(call_with_inference_limit(user:Goal, 1 000 000, Result), _, fail),
    Result \== inference_limit_exceeded,
    !.
verdict(_, no).

literal((:- _)) :- !, fail.
literal((A :- B)) :- !, ( literal(A) ; literal(B) ).
literal((A, B)) :- !, ( literal(A) ; literal(B) ).
literal(_).
