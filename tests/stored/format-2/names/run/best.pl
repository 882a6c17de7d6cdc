% Rule 1: 1 right, 0 wrong
size(Row, Class) :- chest(Row, Chest), Chest =< 90, !, Class = tiny.
% Rule 2: 2 right, 0 wrong
size(Row, Class) :- chest(Row, Chest), Chest > 110, !, Class = huge.
% Rule 3: 1 right, 0 wrong
size(Row, Class) :- chest(Row, Chest), Chest > 100, !, Class = large.
% Rule 4: 1 right, 0 wrong
size(Row, Class) :- chest(Row, Chest), Chest > 96, !, Class = medium.
size(_, small).
