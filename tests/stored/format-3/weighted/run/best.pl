% Rule 0: the points to start from
late_points(_, yes, 0, -0.69).
% Rule 1: 30 of 54 are yes
late_points(Row, yes, 1, 1.11) :- job(Row, none).
% Rule 2: 34 of 36 are yes
late_points(Row, yes, 2, 0.993) :- debt(Row, Debt), Debt > 66.
% Rule 3: 53 of 120 are yes
late_points(Row, yes, 3, Points) :-
    debt(Row, Value),
    Points is 0.0158 * (max(min(Value, 99.0), 0.0) - 48.0).
% Rule 4: 53 of 120 are yes
late_points(Row, yes, 4, Points) :-
    debt(Row, Value),
    Points is 0.0126 * (max(min(Value, 99.0), 9.0) - 9.0).
% Rule 5: 5 of 57 are yes
late_points(Row, yes, 5, -0.646) :- debt(Row, Debt), Debt =< 43.
% Rule 6: 53 of 120 are yes
late_points(Row, yes, 6, Points) :-
    debt(Row, Value),
    Points is 0.0115 * (max(min(Value, 83.0), 0.0) - 83.0).
% Rule 7: 53 of 120 are yes
late_points(Row, yes, 7, Points) :-
    debt(Row, Value),
    Points is 0.0185 * (max(min(Value, 48.0), 0.0) - 48.0).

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
    aggregate_all(sum(Points), (system:between(0, 7, Rule), once(late_points(Row, Class, Rule, Points))), Score).
late_class(no).
late_class(yes).
