% The cells of tables as facts. They come with the request, so that no file holds a copy of them.

declare_columns(Names) :-
    forall(element(Name, Names), ( dynamic(user:Name/2), multifile(user:Name/2) )).

empty_columns(Names) :-
    forall(element(Name, Names), take_back(Name/2)).

% Each column is Name-Values, with a value for each key. An unknown one is a variable.
add_columns(Keys, Columns) :-
    forall(element(Name-Values, Columns), add_cells(Keys, Values, Name)).

add_cells([], [], _).
add_cells([Key|Keys], [Value|Values], Name) :-
    (   var(Value)
    ->  true
    ;   Fact =.. [Name, Key, Value],
        assertz(user:Fact)
    ),
    add_cells(Keys, Values, Name).
