% Reads examples and theories as data. Nothing in them is run.

% Writes a line for each example: its label, name, arity and arguments.
read_examples(File, Default, MaxDepth) :-
    each_term(File, Term, Line, example(Term, Default, MaxDepth, File:Line)).

read_terms(File) :-
    each_term(File, Term, Line, emit(Line-Term)).

parse(Text) :-
    term_string(Term, Text, [module(user)]),
    emit(Term).

each_term(File, Term, Line, Action) :-
    setup_call_cleanup(
        ( open(File, read, In, [encoding(utf8)]), retractall(problem(_)), assertz(loading) ),
        catch(( ( peek_char(In, #) -> skip(In, 0'\n) ; true ),
                terms(In, Term, Line, Action) ),
              error(Formal, Where),
              unreadable(Formal, Where, In, File)),
        ( retractall(loading), close(In) )),
    forall(problem(Text), throw(refusal(Text))).

terms(In, Term, Line, Action) :-
    repeat,
    read_term(In, Term, [module(user)]),
    (   Term == end_of_file
    ->  !
    ;   line_count(In, Line),
        once(Action),
        fail
    ).

unreadable(syntax_error(What), Where, _, _) :-
    syntax_place(Where, File, Line),
    !,
    syntax_text(File, Line, What, Text),
    throw(refusal(Text)).
unreadable(Formal, _, In, File) :-
    line_count(In, Line),
    error_text(error(Formal, _), Text),
    refuse("~w:~d: this term cannot be read: ~w.", [File, Line, Text]).

example(Term, Default, MaxDepth, Place) :-
    (   nonvar(Term), Term = (:- _)
    ->  true
    ;   labelled(Term, Default, Label, Example),
        callable(Example),
        ground(Example),
        Example =.. [Name|Arguments],
        \+ memberchk(Name, [:-, ',', '[|]'])
    ->  (   flat(Arguments)
        ->  true
        ;   shallow(Example, MaxDepth)
        ->  true
        ;   refuse("~w: this example is nested over the limit of ~d levels.", [Place, MaxDepth])
        ),
        emit_values([Label, Name|Arguments]),
        nl(reply)
    ;   refuse("~w: ~W is not an example. Write pos(Fact) or neg(Fact), with no variables: \c
                quote names that start with a capital.",
               [Place, Term, [quoted(true), max_depth(6)]])
    ).

labelled(pos(Example), _, pos, Example) :- !.
labelled(neg(Example), _, neg, Example) :- !.
labelled(Example, Default, Default, Example) :- Default \== none.

flat([]).
flat([X|Xs]) :- atomic(X), flat(Xs).

shallow(Term, _) :- atomic(Term), !.
shallow([Head|Tail], Depth) :- !, Depth > 0, Less is Depth - 1, shallow(Head, Less),
    shallow(Tail, Depth).
shallow(Term, Depth) :-
    Depth > 0,
    Less is Depth - 1,
    forall(arg(_, Term, Argument), shallow(Argument, Less)).
