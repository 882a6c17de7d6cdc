% Scores a function with no help from gelog:  swipl first_answers.pl -- BK PROGRAM EXAMPLES
% Prints [Right,Positives]. The output is the last argument, and only the first answer counts.
:- module(first_answers, []).
:- set_module(base(system)).
:- initialization(main, main).

main([Bk, Program, Examples]) :-
    forall(member(File, [Bk, Program]), load_files(user:File, [encoding(utf8)])),
    read_file_to_terms(Examples, Labelled, []),
    findall(Example, member(pos(Example), Labelled), Positives),
    include(right, Positives, Right),
    maplist(length, [Right, Positives], Counts),
    format("~N~w~n", [Counts]).

right(Example) :-
    Example =.. Parts,
    once(append(Given, [Wanted], Parts)),
    append(Given, [Output], Open),
    Goal =.. Open,
    catch(call_with_inference_limit(user:Goal, 1 000 000, Result), _, fail),
    !,
    Result \== inference_limit_exceeded,
    Output == Wanted.
