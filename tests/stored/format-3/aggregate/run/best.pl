% Rule 1: 25 right, 0 wrong
regular(Member, Class) :-
    count_visits(Member, CountVisits),
    CountVisits > 2,
    !,
    Class = yes.
regular(_, no).

count_visits(Member, Count) :- aggregate_all(count, visit_member(_, Member), Count).
