% What goes wrong while a file is read. A problem ends the run. A remark is a note for the user,
% about something that plain swipl would pass over with a warning.

:- dynamic problem/1, remark/1, skipped/1.

remark(Format, Arguments) :-
    format(atom(Text), Format, Arguments),
    assertz(remark(note(Text))).

remarks :-
    forall(retract(remark(Remark)), emit(Remark)).

% The loader reports errors itself, but lets any other ball through.
escaped(Ball) :-
    error_text(Ball, Text),
    (   nb_current(gelog_directive, directive(_, File, Line))
    ->  refuse("~w:~d: ~w. Mend or remove this directive.", [File, Line, Text])
    ;   refuse("the kb: ~w.", [Text])
    ).

:- multifile user:message_hook/3.
user:message_hook(Message, Kind, Lines) :-
    loading,
    (   passed_over(Message)
    ->  true
    ;   ( Kind == error ; Message = io_warning(_, _) )
    ->  problem_text(Message, Lines, Text),
        assertz(problem(Text))
    ).

passed_over(error(permission_error(_, static_procedure, Qualified), _)) :-
    strip_module(Qualified, _, Name/Arity),
    \+ control(Name),
    prolog_load_context(term, Term),
    \+ directive(Term, _),
    (   skipped(Name/Arity)
    ->  true
    ;   assertz(skipped(Name/Arity)),
        source_location(File, Line),
        remark("~w:~d: ~q is built into Prolog, so the clauses for it are skipped, as swipl \c
                skips them. To use them, give your predicate another name.",
               [File, Line, Name/Arity])
    ).
passed_over(error(existence_error(procedure, Qualified), _)) :-     % another tool's directive
    strip_module(Qualified, _, Name/Arity),
    nb_current(gelog_directive, directive(Goal, File, Line)),
    callable(Goal),
    functor(Goal, Name, Arity, _),
    declare(Goal, File, Line).
passed_over(goal_failed(directive, _)) :-
    source_location(File, Line),
    (   declared(_, File, Line)
    ->  true
    ;   failed_directive(File, Line)
    ).
passed_over(initialization_failure(_, File:Line)) :-
    failed_directive(File, Line).
passed_over(redefined_procedure(_, Qualified)) :-
    \+ replacing,
    strip_module(Qualified, _, Predicate),
    source_location(File, Line),
    remark("~w:~d: this replaces the clauses for ~q from another file, as it does in swipl. \c
            To keep both, put `:- multifile ~q.` before the first.",
           [File, Line, Predicate, Predicate]).

failed_directive(File, Line) :-
    remark("~w:~d: this directive failed. Loading went on, as it does in swipl.", [File, Line]).

control(Name) :-
    memberchk(Name, [',', ;, ->, *->, \+]).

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

cause(Message, _, "this clause has no head. Look for a full stop that should be a comma") :-
    (   Message == cannot_redefine_comma
    ;   Message = error(permission_error(_, static_procedure, Qualified), _),
        strip_module(Qualified, _, Name/_),
        control(Name)
    ),
    !.
cause(error(Formal, Context), _, Cause) :- !, error_text(error(Formal, Context), Cause).
cause(_, Lines, Cause) :- lines_text(Lines, Cause).

syntax_place(file(File, Line, _, _), File, Line).
syntax_place(stream(Stream, Line, _, _), File, Line) :-
    stream_property(Stream, file_name(File)).

syntax_text(File, Line, _, Text) :-
    capitalised_name(File, Line, Name),
    !,
    downcase_atom(Name, Lower),
    format(string(Text), "~w:~d: ~w starts with a capital, so it is a variable and cannot name \c
                          a predicate. Write ~w or '~w'.", [File, Line, Name, Lower, Name]).
syntax_text(File, Line, What, Text) :-
    error_text(error(syntax_error(What), _), Cause),
    format(string(Text), "~w:~d: ~w. Check the brackets, commas and full stops there and on \c
                          the line before.", [File, Line, Cause]).

% A word such as `Near` right before a bracket, in the part of the line before any quote or comment.
capitalised_name(File, Line, Name) :-
    setup_call_cleanup(open(File, read, In, [encoding(octet)]),
                       ( forall(between(2, Line, _), skip(In, 0'\n)),
                         read_string(In, "\n'\"`%", "", _, Code) ),
                       close(In)),
    split_string(Code, "(", "", Parts),
    '$append'(_, [BeforeBracket, _|_], Parts),
    split_string(BeforeBracket, " \t,;[|)-+", "", Words),
    '$append'(_, [Name], Words),
    string_code(1, Name, First),
    between(0'A, 0'Z, First).
