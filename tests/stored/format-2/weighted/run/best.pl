% Rule 0: the points to start from
late_points(_, yes, 0, -0.818).
% Rule 1: 53 of 120 are yes
late_points(Row, yes, 1, Points) :- debt(Row, Value), Points is 0.0749 * (Value - 48.0).
% Rule 2: 30 of 54 are yes
late_points(Row, yes, 2, 1.04) :- job(Row, none).

% The class with the most points is the answer; of equals, the first.
late(Row, Class) :-
    aggregate_all(max(S, C), late_score(Row, C, S), max(_, Best)),
    Class = Best.
late_probability(Row, Class, Probability) :-
    findall(C-S, late_score(Row, C, S), Scores),
    member(Class-Score, Scores),
    aggregate_all(sum(exp(min(S - Score, 700))), member(_-S, Scores), Sum),
    Probability is 1 / Sum.
late_score(Row, Class, Score) :-
    late_class(Class),
    aggregate_all(sum(Points), (system:between(0, 2, Rule), once(late_points(Row, Class, Rule, Points))), Score).
late_class(no).
late_class(yes).
