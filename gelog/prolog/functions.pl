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

% Runs many drafts of a program on the same goals, and writes a line for each. A draft lists, for
% each of its functions, the positions of its cases. A case is case(Run, Inputs, Output, Body).
% For check(Function, Inputs, Wanted) it writes 1 if the answer is that, 0 if there is none, and 2
% for another. For show(Function, Inputs) it writes the answer and a tab. It leaves a draft at the
% first goal that loops, is cut short, raises, or makes a term of more than Cells cells.
% A line ends with a tab and the number of calls that the draft's functions had.
:- dynamic draft_case/4.

try_drafts(Cases, Drafts, Goals, Limit, Cells) :-
    retractall(draft_case(_, _, _, _)),
    assert_cases(Cases, 0),
    Stride is 1 + Cells // 2000,
    forall(element(Lists, Drafts),
           (   Draft =.. [draft, 0, 0, Cells-Stride|Lists],
               forget_helper_tables,
               ( element(Goal, Goals), \+ try_goal(Goal, Draft, Limit) -> true ; true ),
               arg(1, Draft, Calls),
               format(reply, "\t~d~n", [Calls])
           )).

assert_cases([], _).
assert_cases([case(Run, Inputs, Output, Body)|Cases], Number) :-
    assertz((draft_case(Number, Run, Inputs, Output) :- user:Body)),
    Next is Number + 1,
    assert_cases(Cases, Next).

try_goal(check(Function, Inputs, Wanted), Draft, Limit) :-
    outcome(Draft, Function, Inputs, Output, Limit, Outcome),
    ( Outcome == 0'1, Output \== Wanted -> put_char(reply, '2') ; put_code(reply, Outcome) ).
try_goal(show(Function, Inputs), Draft, Limit) :-
    outcome(Draft, Function, Inputs, Output, Limit, Outcome),
    ( Outcome == 0'1, ground(Output), acyclic_term(Output) -> emit_values([Output]) ; put_char(reply, '\t') ).

% A goal that uses its limit up counts for as many calls as it could have made.
outcome(Draft, Function, Inputs, Output, Limit, Outcome) :-
    arg(1, Draft, Before),
    nb_setarg(2, Draft, 0),
    Goal = invoke(run(Draft, 0, none), Function, Inputs, Output),
    attempt(catch(Goal, runs_away, Away = true), Limit, Outcome),
    ( Outcome == 0'2 -> Calls is Before + Limit // 12, nb_setarg(1, Draft, Calls) ; true ),
    Outcome < 0'2,
    Away \== true.

% Brent's test for a loop: Mark is the call at the last depth that was a power of two.
invoke(run(Draft, Depth, Mark), Function, Inputs, Output) :-
    counted(1, Draft, _),
    Call = Function-Inputs,
    ( Call == Mark -> throw(runs_away) ; true ),
    must_be_small(Draft, Depth, Inputs),
    Deeper is Depth + 1,
    ( Deeper /\ Depth =:= 0 -> Marked = Call ; Marked = Mark ),
    Place is Function + 4,
    arg(Place, Draft, Cases),
    element(Case, Cases),
    draft_case(Case, run(Draft, Deeper, Marked), Inputs, Answer),
    !,
    counted(2, Draft, Answers),
    must_be_small(Draft, Answers, Answer),
    Output = Answer.

counted(Place, Draft, Count) :-
    arg(Place, Draft, Before),
    Count is Before + 1,
    nb_setarg(Place, Draft, Count).

% Squaring a number again and again takes few inferences, and all the memory there is. That shows
% early, so a long recursion over large terms is measured only now and then.
must_be_small(Draft, Step, Term) :-
    arg(3, Draft, Cells-Stride),
    (   ( Step > 24, Step mod Stride > 0 ; '$term_size'(Term, Cells, _) )
    ->  true
    ;   throw(runs_away)
    ).
