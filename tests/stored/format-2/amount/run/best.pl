% Rule 0: the points to start from
rent_points(_, 0, 943.26).
% Rule 1: 60 rows
rent_points(Row, 1, Points) :- area(Row, Value), Points is 9.923 * (Value - 64.0).
% Rule 2: 31 rows
rent_points(Row, 2, -103.7) :- balcony(Row, no).

% The points add up to the amount.
rent(Row, Amount) :-
    aggregate_all(sum(Points), (system:between(0, 2, Rule), once(rent_points(Row, Rule, Points))), Score),
    Amount = Score.
