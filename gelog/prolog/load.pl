% Loads background knowledge with the real loader, so that it means what it means to consult/1.
% There is one difference, for the files that are listed in a request: a later one adds to the
% predicates of an earlier one, except from a file that the earlier one has read already.

:- dynamic dialect/1,
           replacing/0,                 % the listed files replace predicates, as consult/1 does
           reached/2,                   % Part, File: loading has got to this part of the file
           read_under/2,                % File, number of the listed file that brought it in
           defined_under/3.             % Name, Arity, number of a listed file with clauses for it

load(Files, Dialect) :-
    loading_files(Dialect, load_listed(Files)).

load_replacing(Files, Dialect) :-
    setup_call_cleanup(assertz(replacing), load(Files, Dialect), retractall(replacing)).

% Loads Files. Of the predicates that they do not define, those with rules come from Others.
load_with_rules_of(Files, Others, Dialect) :-
    loading_files(Dialect, ( load_listed(Files),
                             findall(Predicate-Count, clause_count(Predicate, Count), Own),
                             load_listed(Others),
                             forall(clause_count(Each, _), keep_own_or_rules(Each, Own)),
                             abolish_all_tables )).

loading_files(Dialect, Goal) :-
    forall(element(Old, [ problem(_), declared(_, _, _), inline_example(_, _, _), section(_),
                          reached(_, _), read_under(_, _), dialect(_) ]),
           retractall(Old)),
    assertz(dialect(Dialect)),
    operators(Dialect),
    style_check([-singleton, -discontiguous]),
    setup_call_cleanup(assertz(loading),
                       watching_files(catch(Goal, Ball, escaped(Ball))),
                       retractall(loading)),
    forall(once(problem(Text)), ( atom_string(Atom, Text), emit(problem(Atom)) )),
    forall(user_file(File), emit(file(File))),
    forall(declared(Term, File, Line), emit(declared(Term, File, Line))),
    remarks.

load_listed(Files) :-
    forall(element(File, Files),
           ( flag(gelog_listed, Number, Number + 1),
             retractall(listed_file(_)),
             assertz(listed_file(File)),
             load_files(user:File, [encoding(utf8)]) )).

listed_number(Number) :-
    get_flag(gelog_listed, Number).

user_file(File) :-
    (   read_under(File, _)
    ;   read_under(Source, _),
        source_file_property(Source, includes(File, _))     % an empty one is never reached
    ;   opened(File)
    ),
    \+ library_file(File),
    exists_file(File).

library_file(File) :-
    current_prolog_flag(home, Home),
    sub_atom(File, 0, _, _, Home).

% Fails if there is no such file.
source_path(Spec, File) :-
    absolute_file_name(Spec, File, [file_type(prolog), access(read), file_errors(fail)]).

read_earlier(File) :-
    listed_number(Now),
    read_under(Other, Then),
    Then < Now,
    same_file(File, Other),
    !.

% If this succeeds, the loader does no more about the file.
:- multifile user:prolog_load_file/2.
user:prolog_load_file(Module:Spec, Options) :-
    loading,
    (   aleph_itself(Spec)
    ->  operators(aleph)
    ;   Module == user,
        Spec \= library(_),
        source_path(Spec, File),
        (   read_earlier(File),
            \+ source_file(File)        % it was included, so the loader would not replace it
        ->  true
        ;   dialect(aleph),
            load_progol(File, Options)
        )
    ).

:- multifile system:term_expansion/2.
:- dynamic system:term_expansion/2.
system:term_expansion(Term, []) :-
    loading,
    nonvar(Term),
    advance,
    prolog_load_context(module, user),
    taken(Term).

% A catch-all that swallowed the inference limit would leave the rest of the proof with none.
:- multifile system:goal_expansion/2.
:- dynamic system:goal_expansion/2.
system:goal_expansion(catch(Goal, Ball, Recovery),
                      catch(Goal, Ball, ( Ball == inference_limit_exceeded
                                        -> throw(Ball)
                                        ;  Recovery ))) :-
    loading,
    var(Ball),
    prolog_load_context(module, Module),
    module_property(Module, class(user)),
    \+ subsumes_term((_ == inference_limit_exceeded -> _ ; _), Recovery).

% Loading gets on while it reaches new parts of the files. Loading one again and again does not.
advance :-
    prolog_load_context(stream, In),
    character_count(In, Count),
    Part is Count >> 12,
    prolog_load_context(file, File),
    \+ reached(Part, File),
    !,
    assertz(reached(Part, File)),
    listed_number(Number),
    ( read_under(File, _) -> true ; assertz(read_under(File, Number)) ),
    heartbeat.
advance.

% Succeeds if the term has been dealt with, and fails to leave it to the loader.
taken(begin_of_file) :-
    !,
    prolog_load_context(file, File),    % a file that is loaded again replaces what it gave
    retractall(declared(_, File, _)),
    retractall(inline_example(_, _, File)),
    fail.
taken(end_of_file) :- !, fail.
taken(Term) :-
    directive(Term, Goal),
    !,
    source_location(File, Line),
    nb_setval(gelog_directive, directive(Goal, File, Line)),
    nonvar(Goal),
    (   Goal = include(Spec)
    ->  source_path(Spec, Included),
        read_earlier(Included)
    ;   section_mark(Goal)
    ).
taken(Term) :-
    declared_by_clause(Term),
    !.
taken(Term) :-
    store_facts_from(Term),
    !.
taken(Term) :-
    clause_predicate(Term, Name, Arity),
    will_define(Name, Arity),
    fail.

directive((:- Goal), Goal).
directive((?- Goal), Goal).

clause_predicate(Term, Name, Arity) :-
    (   ( Term = (Left :- _) ; Term = (Left => _) )
    ->  Hidden = 0
    ;   Term = (Left --> _)
    ->  Hidden = 2
    ;   Left-Hidden = Term-0
    ),
    ( nonvar(Left), Left = (Head, _) -> true ; Head = Left ),
    callable(Head),
    functor(Head, Name, Shown, _),
    Arity is Shown + Hidden.

% Without multifile/1, the loader would drop the clauses that an earlier listed file gave.
will_define(Name, Arity) :-
    listed_number(Number),
    (   defined_under(Name, Arity, Number)
    ->  true
    ;   (   retract(defined_under(Name, Arity, _)),
            \+ replacing,
            current_predicate(user:Name/Arity)
        ->  multifile(user:Name/Arity)
        ;   true
        ),
        assertz(defined_under(Name, Arity, Number))
    ).

% Each predicate that the user's files define.
clause_count(Name/Arity, Count) :-
    current_predicate(user:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(user:Head, implementation_module(user)),
    number_of_clauses(Head, Count),
    \+ sub_atom(Name, 0, _, _, $),
    (   ( defined_under(Name, Arity, _) ; shelved(Name, Arity, _) )
    ->  true
    ;   \+ predicate_property(user:Head, multifile)         % as SWI-Prolog's own hooks are
    ).

number_of_clauses(Head, Count) :-
    functor(Head, Name, Arity),
    (   shelved(Name, Arity, All)
    ->  Count = All
    ;   predicate_property(user:Head, number_of_clauses(Count))
    ).

keep_own_or_rules(Name/Arity, Own) :-
    functor(Head, Name, Arity),
    (   memberchk(Name/Arity-Count, Own)
    ->  keep_first(Count, Head)
    ;   only_facts(Head)
    ->  keep_first(0, Head)
    ;   true
    ).

keep_first(Count, Head) :-
    predicate_property(user:Head, number_of_clauses(Count)),
    !.
keep_first(Count, Head) :-
    functor(Head, Name, Arity),
    dynamic(user:Name/Arity),
    findall(Reference, clause(user:Head, _, Reference), References),
    length(Kept, Count),
    forall(( '$append'(Kept, Rest, References), element(Each, Rest) ), erase(Each)).

undefine(Predicates) :-
    forall(( element(Predicate, Predicates), clause_count(Predicate, _) ),
           abolish(user:Predicate)).
