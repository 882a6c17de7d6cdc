% Rule 0: the points to start from
rent_points(_, 0, 838.82).
% Rule 1: 60 rows
rent_points(Row, 1, Points) :-
    area(Row, Value),
    Points is 9.94 * (max(min(Value, 109.0), 28.0) - 64.0).
% Rule 2: 29 rows
rent_points(Row, 2, 105.2) :- balcony(Row, yes).

% The points add up to the amount.
rent(Row, Amount) :-
    aggregate_all(sum(Points), (system:between(0, 2, Rule), once(rent_points(Row, Rule, Points))), Score),
    Amount is max(Score, 0.0).
