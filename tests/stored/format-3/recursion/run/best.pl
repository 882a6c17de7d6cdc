% Rule 1: 8 positive
reversed(List1, List2) :- empty(List3), push_over_list(List1, List3, List2).

push_over_list(List1, List2, List3) :-
    rest(List1, List4),
    first(List1, Item),
    push(Item, List2, List5),
    push_over_list(List4, List5, List3).
push_over_list(List1, List2, List2) :- empty(List1).
