% What kind of predicate a goal calls. Walking its rules also autoloads all that they need,
% which must not happen later under an inference limit.

:- dynamic visited/1, impure/0, stateful/0, missing/1.

% Writes kind(Kind, Clauses, Undefined, Volatile). A pure predicate gives the same answers whether
% an argument is bound before the call or compared after it. A volatile one may change its answers.
inspect(Goal) :-
    retractall(visited(_)), retractall(impure), retractall(stateful), retractall(missing(_)),
    functor(Goal, Name, Arity),
    functor(General, Name, Arity),
    (   predicate_property(user:General, defined)
    ->  ( number_of_clauses(General, Count) -> true ; Count = 1 ),
        (   only_facts(General)
        ->  Kind = facts
        ;   walk(Goal, user),
            ( impure -> Kind = impure ; Kind = pure )
        )
    ;   Kind = undefined, Count = 0
    ),
    findall(Predicate, missing(Predicate), Missing),
    ( stateful -> Volatile = true ; Volatile = false ),
    emit(kind(Kind, Count, Missing, Volatile)).

only_facts(Goal) :-
    predicate_property(user:Goal, number_of_rules(0)),
    \+ predicate_property(user:Goal, foreign),
    \+ predicate_property(user:Goal, tabled),
    \+ ( user:Goal, \+ ground(Goal) ).

walk(Goal, Module) :-
    \+ callable(Goal),
    !,
    note(impure),
    ( module_property(Module, class(user)) -> note(stateful) ; true ).
walk(Module:Goal, _) :- !, ( atom(Module) -> walk(Goal, Module) ; note(impure) ).
walk((A, B), Module) :- !, walk(A, Module), walk(B, Module).
walk((A ; B), Module) :- !, walk(A, Module), walk(B, Module).
walk(Goal, Module) :-
    functor(Goal, Name, Arity),
    (   \+ predicate_property(Module:Goal, defined)
    ->  ( Module == user -> note(missing(Name/Arity)) ; true ),
        note(impure)
    ;   predicate_property(Module:Goal, implementation_module(Home)),
        (   module_property(Home, class(system))
        ->  (   changeable(Goal)
            ->  note(stateful), note(impure)
            ;   logical(Name/Arity)
            ->  true
            ;   note(impure)
            )
        ;   walk_rules(Home, Name, Arity)
        ),
        forall(meta_argument(Module:Goal, Inner), walk(Inner, Module))
    ).

walk_rules(Module, Name, Arity) :- visited(Module:Name/Arity), !.
walk_rules(Module, Name, Arity) :-
    assertz(visited(Module:Name/Arity)),
    functor(Head, Name, Arity),
    (   predicate_property(Module:Head, foreign)
    ->  note(impure), note(stateful)
    ;   ( predicate_property(Module:Head, tabled) ; predicate_property(Module:Head, ssu) )
    ->  note(impure)
    ;   true
    ),
    (   predicate_property(Module:Head, number_of_rules(0))
    ->  true
    ;   forall(catch(clause(Module:Head, Body), _, fail), walk(Body, Module))
    ).

meta_argument(Module:Goal, Inner) :-
    predicate_property(Module:Goal, meta_predicate(Spec)),
    arg(Index, Spec, Extra),
    integer(Extra),
    arg(Index, Goal, Closure),
    (   callable(Closure),
        Closure \= _:_
    ->  Closure =.. Parts,
        length(More, Extra),
        '$append'(Parts, More, All),
        Inner =.. All
    ;   Extra =:= 0
    ->  Inner = Closure
    ;   true                            % an unknown goal
    ).

logical(Predicate) :-
    memberchk(Predicate, [ true/0, fail/0, false/0, (=)/2, (is)/2, (<)/2, (>)/2, (=<)/2, (>=)/2,
                           (=:=)/2, (=\=)/2 ]).

% A built-in goal that holds the name of something with a state. Arithmetic is such a goal too.
changeable(Term) :-
    callable(Term),
    (   functor(Term, Name, _, _),
        element(Prefix, [ assert, retract, record, erase, abolish, flag, get_, nb_, random, cputime,
                          realtime, statistics, read, peek_, open, shell, thread_, engine_ ]),
        sub_atom(Name, 0, _, _, Prefix)
    ;   compound(Term),
        arg(_, Term, Argument),
        changeable(Argument)
    ),
    !.

note(Fact) :- ( call(Fact) -> true ; assertz(Fact) ).

user_predicates :-
    forall(( clause_count(Name/Arity, Count), Count > 0 ),
           format(reply, "~k/~d~n", [Name, Arity])).

% First arguments are tried first, since a search of any other makes Prolog build an index.
has_fact_with(Values) :-
    findall(Position-Fact,
            ( clause_count(Name/Arity, _),
              functor(Fact, Name, Arity),
              predicate_property(user:Fact, number_of_rules(0)),
              between(1, Arity, Position) ),
            Places),
    keysort(Places, Sorted),
    (   element(Position-Fact, Sorted),
        element(Value, Values),
        arg(Position, Fact, Value),
        clause(user:Fact, true)
    ->  write(reply, yes)
    ;   true
    ).

is_meta(Goal) :-
    ( predicate_property(user:Goal, meta_predicate(_)) -> write(reply, yes) ; true ).

is_safe(Goal) :-
    use_module(library(sandbox), []),
    ( catch(sandbox:safe_goal(user:Goal), _, fail) -> write(reply, yes) ; true ).

% With the standard operators only, so that it reads the same anywhere.
written(Term, Priority) :-
    write_term(reply, Term, [ quoted(true), numbervars(true), priority(Priority), module(system),
                              spacing(next_argument) ]).
