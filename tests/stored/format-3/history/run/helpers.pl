% Helpers that gelog learned. Give this file to --bk, or paste it into a kb.

modeb(*, count_visits_last_30_days(+review, -count_visits_last_30_days)).
count_visits_last_30_days(Review, Count) :-
    aggregate_all(count, (reviewed__time(Review, Now), review_member(Review, Member), visit_member(Visit, Member), came__time(Visit, Came), Came =< Now, Now - Came < 30 * 86400000000), Count).
