% Facts that stay on Python's shelves (lending.py). Their predicates hold only what a request needs.

:- dynamic shelved/3,                   % Name, Arity, how many facts it has in all
           store_lent/1.                % stores the facts whose arguments are in a list

% Writes yes if each file has nothing before its offset but declarations, and a term begins there.
only_declare(Offsets, Dialect) :-
    operators(Dialect),
    (   forall(element(File-Offset, Offsets),
               setup_call_cleanup(open(File, read, In, [encoding(octet), bom(false)]),
                                  declarations_until(In, Offset),
                                  close(In)))
    ->  write(reply, yes)
    ;   true
    ).

declarations_until(In, Offset) :-
    catch(read_term(In, Term, [module(user), term_position(Position)]), _, fail),
    (   Term == end_of_file
    ->  byte_count(In, Offset)
    ;   stream_position_data(byte_count, Position, Offset)
    ->  true
    ;   ground(Term),
        declaration(Term),
        declarations_until(In, Offset)
    ).

declaration(modeh(_, _)).
declaration(modeb(_, _)).
declaration(determination(_/_, _/_)).
declaration((:- Goal)) :-
    (   inert(Goal)
    ;   Goal = gelog:copies_of(_, _)
    ;   functor(Goal, Name, Arity, _),
        Name \== read_all,
        aleph_predicate(Name/Arity)
    ).

% Writes yes, unless one of the predicates means something to the loader, to Prolog or to gelog.
shelve(Counts) :-
    (   forall(element(Name/Arity-_, Counts),
               ( plain_predicate(Name, Arity),
                 \+ current_predicate(user:Name/Arity),
                 \+ memberchk(Name, [goal_expansion, prune]) ))
    ->  forall(element(Name/Arity-Count, Counts), shelve(Name, Arity, Count)),
        set_prolog_flag(agc_margin, 100 000),   % each loan leaves atoms, best collected in bulk
        write(reply, yes)
    ;   true
    ).

shelve(Name, Arity, Count) :-
    assertz(shelved(Name, Arity, Count)),
    dynamic(user:Name/Arity).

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
