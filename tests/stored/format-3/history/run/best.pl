% Rule 1: 24 right, 0 wrong
left(Review, Class) :-
    count_visits_last_30_days(Review, CountVisitsLast30Days),
    CountVisitsLast30Days =< 0,
    !,
    Class = yes.
left(_, no).

count_visits_last_30_days(Review, Count) :-
    aggregate_all(count, (reviewed__time(Review, Now), review_member(Review, Member), visit_member(Visit, Member), came__time(Visit, Came), Came =< Now, Now - Came < 30 * 86400000000), Count).
