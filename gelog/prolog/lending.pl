% Facts that stay on Python's shelves (lending.py). Their predicates hold only what a request needs.

:- dynamic shelved/3,                   % Name, Arity, how many facts it has in all
           unread/1,                    % each run of flat facts that the loader has yet to skip
           ruled/2,                     % Name, Arity: it has clauses outside those runs
           store_lent/1.                % stores the facts whose arguments are in a list

% Each file comes with its runs of flat facts, as run(Start, End, LineAtEnd). Writes yes if a term
% begins at each start, and nothing lies around them but declarations and plain clauses.
plain_around(Files, Dialect) :-
    operators(Dialect),
    (   forall(element(File-Runs, Files),
               setup_call_cleanup(open(File, read, In, [encoding(octet), bom(false)]),
                                  plain_terms(In, Runs),
                                  close(In)))
    ->  write(reply, yes)
    ;   true
    ).

plain_terms(In, Runs) :-
    catch(read_term(In, Term, [module(user), term_position(Position)]), _, fail),
    stream_position_data(byte_count, Position, Start),
    (   Term == end_of_file
    ->  Runs == []
    ;   Runs = [Run|Later],
        Run = run(Start, _, _)
    ->  assertz(unread(Run)),
        skip_run(In, Run),
        plain_terms(In, Later)
    ;   once(( ground(Term), declaration(Term) ; plain_clause(Term) )),
        plain_terms(In, Runs)
    ).

skip_run(In, run(_, End, Line)) :-
    set_stream_position(In, '$stream_position'(End, Line, 0, End)).

plain_clause(Term) :-
    nonvar(Term),
    clause_predicate(Term, Name, Arity),
    Term \= (_ => _),
    plain_name(Name, Arity),
    ( ruled(Name, Arity) -> true ; assertz(ruled(Name, Arity)) ).

% It means nothing to the loader, to Prolog or to gelog.
plain_name(Name, Arity) :-
    plain_predicate(Name, Arity),
    \+ current_predicate(user:Name/Arity),
    \+ memberchk(Name, [goal_expansion, prune, aleph_false]).

declaration(modeh(_, _)).
declaration(modeb(_, _)).
declaration(determination(_/_, _/_)).
declaration((:- Goal)) :-
    (   inert(Goal)
    ;   Goal = gelog:copies_of(_, _)
    ;   Goal = op(_, _, _)
    ;   Goal = use_module(library(Library)),
        memberchk(Library, [aggregate, apply, lists, ordsets, pairs])
    ;   functor(Goal, Name, Arity, _),
        Name \== read_all,
        aleph_predicate(Name/Arity)
    ).

% Writes yes if the predicates have plain names, and no clauses but those facts.
shelve(Counts) :-
    (   forall(element(Name/Arity-_, Counts),
               ( plain_name(Name, Arity), \+ ruled(Name, Arity) ))
    ->  forall(element(Name/Arity-Count, Counts), shelve(Name, Arity, Count)),
        set_prolog_flag(agc_margin, 100 000),   % each loan leaves atoms, best collected in bulk
        write(reply, yes)
    ;   true
    ).

shelve(Name, Arity, Count) :-
    assertz(shelved(Name, Arity, Count)),
    dynamic(user:Name/Arity).

% Writes rule(Head, Steps) for the kb's rules, as outlines.py reads them. Facts need just one.
outline_rules :-
    forall(( ruled(Name, Arity), functor(Head, Name, Arity) ),
           (   predicate_property(user:Head, number_of_rules(0))
           ->  emit(rule(Head, []))
           ;   forall(clause(user:Head, Body), ( steps(Body, Steps, []), emit(rule(Head, Steps)) ))
           )).

% A step is call(Goal), either(Branches), undone(Branches) if it binds nothing, or anything.
steps(Goal, [anything|Rest], Rest) :-
    ( \+ callable(Goal) ; Goal = _:_ ),
    !.
steps(Goal, [call(Goal)|Rest], Rest) :-
    functor(Goal, Name, Arity, _),
    ( ruled(Name, Arity) ; shelved(Name, Arity, _) ),
    !.
steps(Goal, Steps, Rest) :-
    ( Goal = (First, Second) ; Goal = (First -> Second) ; Goal = (First *-> Second) ),
    !,
    steps(First, Steps, Between),
    steps(Second, Between, Rest).
steps((Left ; Right), [either([One, Other])|Rest], Rest) :-
    !,
    steps(Left, One, []),
    steps(Right, Other, []).
steps(Goal, [undone([Steps])|Rest], Rest) :-
    runs_only(Goal, Inner),
    !,
    steps(Inner, Steps, []).
steps(Goal, Rest, Rest) :-              % one of Prolog's own that takes no goal
    predicate_property(user:Goal, implementation_module(Home)),
    Home \== user,
    predicate_property(user:Goal, defined),
    \+ predicate_property(user:Goal, meta_predicate(_)),
    \+ predicate_property(user:Goal, transparent),
    !.
steps(_, [anything|Rest], Rest).

runs_only(\+ Goal, Goal).
runs_only(not(Goal), Goal).
runs_only(once(Goal), Goal).
runs_only(ignore(Goal), Goal).
runs_only(forall(Each, Goal), (Each, Goal)).
runs_only(findall(_, Goal, _), Goal).
runs_only(aggregate_all(_, Goal, _), Goal).
runs_only(bagof(_, Goal, _), Goal).
runs_only(setof(_, Goal, _), Goal).
runs_only(_^Goal, Goal).

take_back(Name/Arity) :-
    functor(Fact, Name, Arity),
    retractall(user:Fact).

% Values holds the arguments of one fact after another.
lend(Name/Arity, Values) :-
    length(Arguments, Arity),
    Fact =.. [Name|Arguments],
    '$append'(Arguments, Rest, List),
    retractall(store_lent(_)),
    assertz(store_lent([])),
    assertz((store_lent(List) :- assertz(user:Fact), store_lent(Rest))),
    store_lent(Values).

% After this, the files load as if for the first time.
unshelve(Files) :-
    forall(retract(shelved(Name, Arity, _)),
           ( take_back(Name/Arity), '$set_predicate_attribute'(user:Name/Arity, dynamic, false) )),
    forall(element(File, Files), unload_file(File)).
