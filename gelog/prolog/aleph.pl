% What a kb declares, in the words of Aleph and Progol. It is kept for Python to interpret.

:- dynamic declared/3,                  % Term, File, Line
           section/1,                   % the label of the examples that are being read
           inline_example/3.            % Label, Example, File

operators(prolog) :-
    op(200, fy, user:(#)).
operators(aleph) :-
    op(500, fy, user:(#)),
    op(500, fy, user:(*)),
    op(900, xfy, user:because).

declare(Term, File, Line) :-
    assertz(declared(Term, File, Line)).

% Aleph's predicates work anywhere in a directive, as in `:- forall(p(M), modeb(1, M))`.
:- multifile system:goal_expansion/2.
:- dynamic system:goal_expansion/2.
system:goal_expansion(Goal, gelog:aleph_call(Goal, File, Line)) :-
    loading,
    callable(Goal),
    functor(Goal, Name, Arity, _),
    aleph_predicate(Name/Arity),
    prolog_load_context(module, user),
    prolog_load_context(term, Term),
    directive(Term, _),
    \+ current_predicate(user:Name/Arity),
    source_location(File, Line).

aleph_predicate(Predicate) :-
    memberchk(Predicate, [ modeh/2, modeb/2, mode/2, determination/2, set/2, aleph_set/2, noset/1,
                           abducible/1, lazy_evaluate/1, commutative/1, symmetric/1,
                           positive_only/1, model/1, read_all/1, read_all/2, read_all/3,
                           induce/0, induce/1 ]).

aleph_call(Goal, File, Line) :-
    evaluated(Goal, Declared),
    declare(Declared, File, Line),
    (   Goal =.. [read_all, Stems|_]
    ->  forall(( is_list(Stems) -> element(Stem, Stems) ; Stem = Stems ),
               ( atom_concat(Stem, '.b', Background), load_files(user:Background, []) ))
    ;   true
    ).

% Aleph compares a setting arithmetically, so its value may be an expression such as 2 + 1.
evaluated(Goal, Declared) :-
    Goal =.. [Setter, Name, Expression],
    memberchk(Setter, [set, aleph_set]),
    compound(Expression),
    \+ is_list(Expression),
    catch(Value is Expression, error(_, _), fail),
    !,
    Declared =.. [Setter, Name, Value].
evaluated(Goal, Goal).

section_mark(aleph).
section_mark(aleph_read_all).
section_mark(begin_bg).
section_mark(end_bg).
section_mark(begin_in_pos) :- assertz(section(pos)).
section_mark(begin_in_neg) :- assertz(section(neg)).
section_mark(end_in_pos) :- retractall(section(_)).
section_mark(end_in_neg) :- retractall(section(_)).

declared_by_clause(Example) :-
    section(Label),
    !,
    source_location(File, Line),
    (   example(Example)
    ->  assertz(inline_example(Label, Example, File))
    ;   prolog_load_context(variable_names, Names),
        no_example(Example, Names, File:Line, Text),
        assertz(problem(Text))
    ).
declared_by_clause((Head :- Body)) :-
    !,
    ( Head == false ; Head == aleph_false ),
    source_location(File, Line),
    declare(constraint, File, Line),
    assertz(user:('$gelog_constraint' :- Body)).
declared_by_clause(Fact) :-
    ( Fact = modeh(_, _) ; Fact = modeb(_, _) ; subsumes_term(determination(_/_, _/_), Fact) ),
    !,
    source_location(File, Line),
    declare(Fact, File, Line).

inline_examples :-
    forall(retract(inline_example(Label, Example, _)), emit_example(Label, Example)).

% Whether the file is Aleph, under a name such as aleph, aleph6 or aleph_swi.pl. It need not exist.
aleph_itself(Spec) :-
    ground(Spec),
    format(string(Written), "~w", [Spec]),
    split_string(Written, "/(", ")", Folders),
    '$append'(_, [Base], Folders),
    string_lower(Base, Lower),
    split_string(Lower, "0123456789._-", "", ["aleph"|Words]),
    forall(element(Word, Words), memberchk(Word, ["", "pl", "v", "swi", "yap", "orig"])),
    (   source_path(Spec, File)
    ->  file_text(File, octet, Text),
        sub_atom_icasechk(Text, _, '$aleph_global')
    ;   true
    ).

file_text(File, Encoding, Text) :-
    setup_call_cleanup(open(File, read, In, [encoding(Encoding)]),
                       read_string(In, _, Text),
                       close(In)).

% Progol ends a directive with `?`. Loads a copy that has full stops, or fails if there is no need.
load_progol(File, Options) :-
    \+ ( source_file(File), memberchk(if(not_loaded), Options) ),
    size_file(File, Bytes),
    Bytes < 16 << 20,                   % the text has to fit on the stack
    file_text(File, octet, Text),
    sub_atom_icasechk(Text, _, ?),
    split_string(Text, "\n", "", Lines),
    with_full_stops(Lines, clause, Mended),
    Mended \== Lines,
    tmp_file_stream(octet, Copy, Out),
    forall(element(Line, Mended), ( write(Out, Line), nl(Out) )),
    close(Out),
    setup_call_cleanup(open(Copy, read, In, [encoding(utf8), bom(true)]),
                       ( delete_file(Copy),
                         set_stream(In, file_name(File)),
                         load_files(user:File, [stream(In)]) ),
                       close(In)).

% Within is `directive` if the line goes on with one, and else `clause`.
with_full_stops([], _, []).
with_full_stops([Line|Lines], Within, [Mended|Rest]) :-
    split_string(Line, "%", " \t\r\xEF\\xBB\\xBF\", [Code|_]),     % the last three are a BOM
    (   ( Within == directive ; sub_string(Code, 0, _, _, ":-") )
    ->  (   string_concat(Goal, "?", Code)
        ->  string_concat(Goal, " .", Mended), Next = clause
        ;   Mended = Line,
            ( string_concat(_, ".", Code) -> Next = clause ; Next = directive )
        )
    ;   Mended = Line, Next = clause
    ),
    with_full_stops(Lines, Next, Rest).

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
