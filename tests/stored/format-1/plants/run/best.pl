% Rule 1: 9 right, 0 wrong
kind(Row, Class) :- height(Row, Height), Height > 12, !, Class = tree.
% Rule 2: 5 right, 0 wrong
kind(Row, Class) :- leaf(Row, frond), !, Class = fern.
kind(_, herb).
