% Helpers that gelog learned. Give this file to --bk, or paste it into a kb.

modeb(*, count_visits(+member, -count_visits)).
count_visits(Member, Count) :- aggregate_all(count, visit_member(_, Member), Count).
