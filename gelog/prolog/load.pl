% Loads background knowledge with the real loader, and keeps what it declares to gelog.

:- dynamic loading/0, problem/1, declared/3, section/1, bulk/2, reached/2.

load(Wrapper, Dialect) :-
    retractall(problem(_)),
    retractall(declared(_, _, _)),
    retractall(reached(_, _)),
    operators(Dialect),
    setup_call_cleanup(assertz(loading),
                       catch(load_files(user:Wrapper, [encoding(utf8)]), Ball, escaped(Ball)),
                       retractall(loading)),
    forall(once(problem(Text)), ( atom_string(Atom, Text), emit(problem(Atom)) )),
    forall(user_file(Wrapper, File), emit(file(File))),
    forall(declared(Term, File, Line), emit(declared(Term, File, Line))).

% The loader reports errors itself, but lets any other ball through.
escaped(Ball) :-
    error_text(Ball, Text),
    ( nb_current(gelog_directive, Place) -> true ; Place = 'the kb' ),
    refuse("~w: ~w. Mend or remove this directive.", [Place, Text]).

operators(prolog) :-
    op(200, fy, user:(#)).
operators(aleph) :-
    op(500, fy, user:(#)),
    op(500, fy, user:(*)),
    op(900, xfy, user:because).

user_file(Wrapper, File) :-
    current_prolog_flag(home, Home),
    module_property(gelog, file(Own)),
    % source_file/1 forgets a file that defines nothing, such as one of modes.
    setof(Each, Part^( source_file(Each) ; reached(Part, Each) ), Sources),
    element(Source, Sources),
    Source \== Own,
    \+ sub_atom(Source, 0, _, _, Home),
    (   File = Source
    ;   source_file_property(Source, includes(File, _))
    ),
    \+ same_file(File, Wrapper),
    exists_file(File).

:- multifile user:message_hook/3.
user:message_hook(Message, Kind, Lines) :-
    loading,
    fatal(Kind, Message),
    problem_text(Message, Lines, Text),
    assertz(problem(Text)).

fatal(error, _).
fatal(warning, io_warning(_, _)).
fatal(warning, goal_failed(_, directive)).

problem_text(error(syntax_error(What), Where), _, Text) :-
    syntax_place(Where, File, Line),
    !,
    syntax_text(File, Line, What, Text).
problem_text(Message, Lines, Text) :-
    (   Message = io_warning(Stream, _)
    ->  stream_property(Stream, file_name(File)),
        line_count(Stream, Line),
        Cause = "this is not UTF-8 text. Save it as UTF-8"
    ;   ( source_location(File, Line) -> true ; File-Line = 'the kb'-0 ),
        cause(Message, Lines, Cause)
    ),
    format(string(Text), "~w:~d: ~w.", [File, Line, Cause]).

cause(error(permission_error(_, static_procedure, Predicate), _), _, Cause) :-
    !,
    format(string(Cause), "~q is built into Prolog. Give your predicate another name, or \c
                           look for a full stop that should be a comma", [Predicate]).
cause(error(Formal, Context), _, Cause) :- !, error_text(error(Formal, Context), Cause).
cause(_, Lines, Cause) :- lines_text(Lines, Cause).

syntax_place(file(File, Line, _, _), File, Line).
syntax_place(stream(Stream, Line, _, _), File, Line) :-
    stream_property(Stream, file_name(File)).

syntax_text(File, Line, What, Text) :-
    error_text(error(syntax_error(What), _), Cause),
    format(string(Text), "~w:~d: ~w. Check the brackets, commas and full stops there and on \c
                          the line before.", [File, Line, Cause]).

:- multifile system:term_expansion/2.
:- dynamic system:term_expansion/2.
system:term_expansion(Term, Expanded) :-
    loading,
    nonvar(Term),
    advance,
    prolog_load_context(module, user),
    intercept(Term, Expanded).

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
    heartbeat.
advance.

intercept((:- Directive), []) :-
    source_location(File, Line),
    format(string(Place), "~w:~d", [File, Line]),
    nb_setval(gelog_directive, Place),
    nonvar(Directive),
    directive(Directive),
    !.
intercept(end_of_file, _) :- !, fail.
intercept(begin_of_file, _) :- !, fail.
intercept(Term, []) :-
    section(Label),
    Term \= (:- _),
    !,
    Example =.. [Label, Term],
    declare(Example).
intercept((Head :- Body), Expanded) :-
    !,
    ( Head == false ; Head == aleph_false ),
    declare(constraint),
    Expanded = ('$gelog_constraint' :- Body).
intercept(Fact, []) :-
    ( Fact = modeh(_, _) ; Fact = modeb(_, _) ),
    !,
    declare(Fact).
intercept(Fact, []) :-
    in_bulk(Fact),
    assertz(user:Fact),
    prolog_load_context(stream, In),
    more_facts(In).

directive(use_module(library(aleph))) :- operators(aleph).
directive(aleph).
directive(begin_bg).
directive(end_bg).
directive(begin_in_pos) :- assertz(section(pos)).
directive(begin_in_neg) :- assertz(section(neg)).
directive(end_in_pos) :- retractall(section(_)).
directive(end_in_neg) :- retractall(section(_)).
directive(module(_, Exports)) :-        % a kb file is included, so it needs no module
    prolog_load_context(file, File),
    \+ prolog_load_context(source, File),
    forall(element(op(P, T, Name), Exports), op(P, T, user:Name)).
directive(Term) :-
    callable(Term),
    functor(Term, Name, Arity),
    memberchk(Name/Arity,
              [ modeh/2, modeb/2, mode/2, determination/2, set/2, aleph_set/2, noset/1,
                abducible/1, lazy_evaluate/1, commutative/1, symmetric/1, positive_only/1,
                model/1 ]),
    \+ current_predicate(user:Name/Arity),
    declare(Term).

declare(Term) :-
    source_location(File, Line),
    assertz(declared(Term, File, Line)).

% The loader takes five times as long as assertz/1, so runs of ground facts bypass it.
in_bulk(Fact) :-
    callable(Fact),
    ground(Fact),
    functor(Fact, Name, Arity),
    (   bulk(Name, Arity)
    ->  true
    ;   \+ memberchk(Name, [:-, ?-, -->, =>, :, '[|]', end_of_file, modeh, modeb]),
        \+ current_predicate(system:Name/Arity),
        \+ current_predicate(user:Name/Arity),
        \+ ( predicate_property(user:term_expansion(_, _), number_of_clauses(N)), N > 0 ),
        \+ '$get_predicate_attribute'(user:Fact, tabled, 1),
        dynamic(user:Name/Arity),
        multifile(user:Name/Arity),
        assertz(bulk(Name, Arity))
    ).

more_facts(In) :-
    between(1, infinite, Count),
    stream_property(In, position(Before)),
    (   read_term(In, Term, [module(user), syntax_errors(quiet)]),
        in_bulk(Term)
    ->  assertz(user:Term),
        Count /\ 0xfff =:= 0,
        advance,
        fail
    ;   !,
        set_stream_position(In, Before)
    ).

% Aleph's `false :- ...` constraints and prune/1 judge a candidate clause.
vetoed(Clause, Limit) :-
    (   Clause = (Head :- Body)
    ->  true
    ;   Head-Body = Clause-true
    ),
    (   current_predicate(user:hypothesis/3)
    ->  true
    ;   assertz(user:(hypothesis(H, B, C) :- b_getval(gelog_hypothesis, h(H, B, C))))
    ),
    b_setval(gelog_hypothesis, h(Head, Body, (Head :- Body))),
    (   element(Hook, ['$gelog_constraint', prune((Head :- Body))]),
        current_predicate(_, user:Hook),
        attempt(user:Hook, Limit, 0'1)
    ->  write(reply, yes)
    ;   true
    ).
