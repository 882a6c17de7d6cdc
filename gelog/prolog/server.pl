% The request loop. A request is a goal of this module, and its reply is what it writes.
% The user's code lives in `user`, as in plain swipl. No library is used at the start:
% loading one costs time.
:- module(gelog, []).
:- set_module(base(system)).
:- set_prolog_flag(optimise, true).     % compiles arithmetic, in these files only

:- dynamic loading/0.                   % the hooks into the loader act only on the user's files

:- include(problems).
:- include(load).
:- include(copies).
:- include(columns).
:- include(bulk).
:- include(lending).
:- include(aleph).
:- include(read).
:- include(inspect).
:- include(prove).
:- include(functions).

serve(RequestFd, ReplyFd) :-
    ignore(catch(setlocale(ctype, _, 'C.UTF-8'), _, true)),
    set_prolog_flag(encoding, utf8),
    set_prolog_flag(stack_limit, 268 435 456),
    set_prolog_flag(debug_on_error, false),
    abolish(user:pyrun/2),
    pipe(RequestFd, read, In),
    pipe(ReplyFd, write, Out),
    set_stream(Out, alias(reply)),
    prompt(_, ''),
    heartbeat,
    repeat,
    catch(read_term(In, Request, [module(gelog)]), Error, Request = throw(Error)),
    (   Request == end_of_file
    ->  !
    ;   respond(Request),
        fail
    ).

pipe(Fd, Mode, Stream) :-
    atom_concat('/dev/fd/', Fd, Path),
    open(Path, Mode, Stream, [encoding(utf8), bom(false)]),
    set_stream(Stream, record_position(false)).

respond(Request) :-
    (   catch(Request, Error, complain(Error))
    ->  true
    ;   complain(refusal("SWI-Prolog could not do what gelog asked of it."))
    ),
    put_char(reply, '\x03\'),
    flush_output(reply).

complain(Error) :-
    error_text(Error, Text),
    format(reply, "\x01\~w", [Text]).

refuse(Format, Arguments) :-
    format(string(Text), Format, Arguments),
    throw(refusal(Text)).

error_text(refusal(Text), Text) :- !.
error_text(error(resource_error(_), _), "out of stack or memory") :- !.
error_text(error(existence_error(procedure, Qualified), _), Text) :-
    !,
    strip_module(Qualified, _, Predicate),
    format(string(Text), "~q is not defined", [Predicate]).
error_text(error(Formal, _), Text) :-
    catch('$messages':translate_message(error(Formal, _), Lines, []), _, fail),
    !,
    lines_text(Lines, Text).
error_text(Ball, Text) :-
    format(string(Text), "~W was thrown", [Ball, [quoted(true), max_depth(8)]]).

lines_text(Lines, Text) :-
    with_output_to(string(Raw), print_message_lines(current_output, '', Lines)),
    split_string(Raw, "\x01\\x02\\x03\", "", [Safe|_]),
    normalize_space(string(Text), Safe).

% Tells the parent that a long request is getting on.
heartbeat :-
    put_char(reply, '\x02\'),
    flush_output(reply).

% A term on one line, in prefix form: the arity (or `v`) and the name of each node.
emit(Term) :-
    \+ \+ ( term_variables(Term, Variables),
            label(Variables, 0),
            emit_node(Term) ),
    nl(reply).

label([], _).
label(['$gelog_variable'(N)|Rest], N) :-
    Next is N + 1,
    label(Rest, Next).

emit_node('$gelog_variable'(N)) :-
    !,
    format(reply, "v\t~d\t", [N]).
emit_node(Term) :-
    compound(Term),
    compound_name_arguments(Term, Name, Arguments),
    length(Arguments, Arity),
    Arity > 0,
    !,
    format(reply, "~d\t~k\t", [Arity, Name]),
    forall(element(Argument, Arguments), emit_node(Argument)).
emit_node(Term) :-
    format(reply, "0\t~k\t", [Term]).

% The text by which gelog knows a ground term.
canonical(Term) :-
    emit_values([Term]).

% Values end in a tab, which quoted text never holds.
emit_values([]).
emit_values([Value|Values]) :-
    (   atomic(Value)
    ->  writeq(reply, Value)
    ;   write_canonical(reply, Value)
    ),
    put_char(reply, '\t'),
    emit_values(Values).

element(X, [X|_]).
element(X, [_|Xs]) :- element(X, Xs).
