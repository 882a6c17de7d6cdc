% Reads examples and theories as data.

% Writes a line for each example: its label, name and arguments. A file that holds more than
% examples is begun again by consulting.pl, after a mark that cancels the lines so far.
read_examples(File, Default, MaxDepth) :-
    catch(each_term(File, user, [], Term, Line, plain_example(Term, Default, MaxDepth, File:Line)),
          more_than_examples,
          ( put_char(reply, '\x04\'),
            (   shelved(_, _, _)        % its rules may call any fact, so reading.py loads them all
            ->  true
            ;   module_property(gelog, file(Server)),
                absolute_file_name('consulting.pl', Consulting, [relative_to(Server)]),
                ensure_loaded(Consulting),
                consult_examples(File, Default, MaxDepth)
            ) )).

read_terms(File) :-
    each_term(File, user, [], Term, Line, emit(Line-Term)).

parse(Text) :-
    term_string(Term, Text, [module(user)]),
    emit(Term).

% Runs Action on each Term of the file, which is read with the operators of Module.
each_term(File, Module, Options, Term, Line, Action) :-
    retractall(problem(_)),
    setup_call_cleanup(
        ( open(File, read, In, [encoding(utf8)]), assertz(reading(In)) ),
        catch(( ( peek_char(In, #) -> skip(In, 0'\n) ; true ),
                terms(In, [module(Module)|Options], Term, Line, Action) ),
              error(Formal, Where),
              unreadable(Formal, Where, In, File)),
        ( retractall(reading(In)), close(In) )),
    forall(problem(Text), throw(refusal(Text))).

terms(In, Options, Term, Line, Action) :-
    repeat,
    read_term(In, Term, Options),
    (   Term == end_of_file
    ->  !
    ;   nonvar(Term), Term = (:- encoding(Encoding))
    ->  set_stream(In, encoding(Encoding)),
        fail
    ;   line_count(In, Line),
        once(Action),
        fail
    ).

:- dynamic reading/1.
:- multifile user:message_hook/3.
user:message_hook(io_warning(In, Why), _, Lines) :-
    reading(In),
    problem_text(io_warning(In, Why), Lines, Text),
    assertz(problem(Text)).

unreadable(_, _, _, _) :-
    problem(Text),
    !,
    throw(refusal(Text)).
unreadable(syntax_error(What), Where, _, _) :-
    syntax_place(Where, File, Line),
    !,
    syntax_text(File, Line, What, Text),
    throw(refusal(Text)).
unreadable(Formal, _, In, File) :-
    line_count(In, Line),
    error_text(error(Formal, _), Text),
    refuse("~w:~d: this term cannot be read: ~w.", [File, Line, Text]).

plain_example(Term, Default, MaxDepth, Place) :-
    (   labelled(Term, Default, Label, Example),
        example(Example)
    ->  check_depth(Example, MaxDepth, Place),
        emit_example(Label, Example)
    ;   ground(Term),
        directive(Term, Goal),
        inert(Goal)
    ->  true
    ;   throw(more_than_examples)
    ).

inert(discontiguous(_)).
inert(dynamic(_)).
inert(multifile(_)).
inert(style_check(_)).

labelled(pos(Example), _, pos, Example) :- !.
labelled(neg(Example), _, neg, Example) :- !.
labelled(Example, Default, Default, Example) :- Default \== none.

example(Example) :-
    callable(Example),
    ground(Example),
    functor(Example, Name, _),
    \+ memberchk(Name, [:-, ?-, ',', '[|]']).

emit_example(Label, Example) :-
    Example =.. Parts,
    emit_values([Label|Parts]),
    nl(reply).

% Why a term is no example. It is shown with the Names of its variables, as it was written.
no_example(Term, Names, Place, Text) :-
    (   ( ground(Term) ; subsumes_term((_ :- _), Term) )
    ->  Why = "Write pos(Fact) or neg(Fact)"
    ;   Why = "It has a variable, so it stands for many facts. Put a constant there, and quote \c
               names that start with a capital"
    ),
    copy_term(Term-Names, Shown-Bindings),
    name_variables(Bindings, Shown),
    format(string(Text), "~w: ~W is not an example. ~w.",
           [Place, Shown, [quoted(true), numbervars(true), max_depth(12)], Why]).

name_variables([Name='$VAR'(Name)|Bindings], Term) :-
    name_variables(Bindings, Term).
name_variables([], Term) :-
    (   term_variables(Term, ['$VAR'('_')|_])
    ->  name_variables([], Term)
    ;   true
    ).

check_depth(Example, MaxDepth, Place) :-
    (   ( Example =.. [_|Arguments], flat(Arguments) ; shallow(Example, MaxDepth) )
    ->  true
    ;   refuse("~w: this example is nested over the limit of ~d levels.", [Place, MaxDepth])
    ).

flat([]).
flat([X|Xs]) :- atomic(X), flat(Xs).

shallow(Term, _) :- atomic(Term), !.
shallow([Head|Tail], Depth) :- !, Depth > 0, Less is Depth - 1, shallow(Head, Less),
    shallow(Tail, Depth).
shallow(Term, Depth) :-
    Depth > 0,
    Less is Depth - 1,
    forall(arg(_, Term, Argument), shallow(Argument, Less)).
