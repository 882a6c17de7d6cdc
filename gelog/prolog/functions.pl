% Calls that are judged by their first answer.

% Writes the first answer of each call, and a tab. A call lists its inputs as positions in Table.
% One that fails or raises has an empty answer, and one that is cut short has `!!`.
first_answers(Inputs, Output, Goal, Limit, MaxCut, Table, Calls) :-
    retractall(ask(_, _)),
    assertz((ask(Inputs, Output) :- Goal)),
    first_of_each(Calls, Table, Limit, MaxCut).

first_of_each([], _, _, _) :- !.
first_of_each(_, _, _, 0) :- !.
first_of_each([Call|Calls], Table, Limit, MaxCut) :-
    looked_up(Call, Table, Inputs),
    forget_helper_tables,
    attempt(ask(Inputs, Output), Limit, Outcome),
    (   ( Outcome == 0'2 ; Outcome == 0'1, \+ '$term_size'(Output, 100 000, _) )
    ->  write(reply, '!!\t'),
        Left is MaxCut - 1
    ;   Left = MaxCut,
        (   Outcome == 0'1, ground(Output), acyclic_term(Output)
        ->  emit_values([Output])
        ;   put_char(reply, '\t')
        )
    ),
    first_of_each(Calls, Table, Limit, Left).

looked_up([], _, []).
looked_up([Position|Positions], Table, [Value|Values]) :-
    arg(Position, Table, Value),
    looked_up(Positions, Table, Values).

% Calls each goal with the arguments at Places unbound, and writes a line: the number of the clause
% that answers first (0 for none, -1 for doubt), whether that answer is the goal's, and its values.
% It stops after MaxDoubts goals in doubt.
first_outputs(Module, [Goal|Goals], Places, Limit, MaxDoubts) :-
    number_clauses(Module:Goal),
    first_output_of_each([Goal|Goals], Module, Places, Limit, MaxDoubts).

first_output_of_each([], _, _, _, _) :- !.
first_output_of_each(_, _, _, _, 0) :- !.
first_output_of_each([Goal|Goals], Module, Places, Limit, MaxDoubts) :-
    Goal =.. [Name|Arguments],
    opened(Arguments, 0, Places, Open, Outputs),
    Call =.. [Name|Open],
    first_clause(Module, Call, Limit, Found),
    ( Found > 0, \+ ( ground(Outputs), acyclic_term(Outputs) ) -> Number = -1 ; Number = Found ),
    ( Number > 0, Call == Goal -> Agrees = true ; Agrees = false ),
    format(reply, "~d\t~w\t", [Number, Agrees]),
    ( Number > 0 -> emit_values(Outputs) ; true ),
    nl(reply),
    ( Number < 0 -> Left is MaxDoubts - 1 ; Left = MaxDoubts ),
    first_output_of_each(Goals, Module, Places, Limit, Left).

opened([], _, _, [], []).
opened([Argument|Arguments], Place, Places, [Open|Opens], Outputs) :-
    ( element(Place, Places) -> Outputs = [Open|Others] ; Open = Argument, Outputs = Others ),
    Next is Place + 1,
    opened(Arguments, Next, Places, Opens, Others).
