% Rule 1: 5 right, 0 wrong
kind(Row, Class) :-
    leaf(Row, frond),
    height(Row, Height),
    Height =< 12,
    !,
    Class = fern.
% Rule 2: 9 right, 0 wrong
kind(Row, Class) :- height(Row, Height), Height > 12, !, Class = tree.
kind(_, herb).
