% A vocabulary for the GeLog paper's Table 1, on the King-Rook vs. King endgame.
% Two literals, each of which helps alone, reach the paper's plateau of about 84% accuracy:
%     undefended(WhiteKing, WhiteRook), within_two(WhiteRook, BlackKing)
% Adjacency scores 99.3%, but takes three literals that help only together:
%     distance(WhiteRook, BlackKing, Moves), one_less(Moves, Rest), zero(Rest)
% docs/studies.md says how it was chosen. Any change to the modes changes the results there.

:- discontiguous modeb/2.

% With Black to move, the game is drawn or over. Each argument is the square of that piece.
% The types differ, so that undefended/2 cannot tell whether the rook is beside the black king.
modeh(1, forbidden(+white_king, +rook, +black_king)).

modeb(1, undefended(+white_king, +rook)).
undefended(King, Rook) :- distance(King, Rook, Moves), Moves > 1.

modeb(1, within_two(+white_king, +rook)).
modeb(1, within_two(+white_king, +black_king)).
modeb(1, within_two(+rook, +black_king)).
within_two(A, B) :- distance(A, B, Moves), Moves =< 2.

% In king's moves.
modeb(1, distance(+white_king, +rook, -moves)).
modeb(1, distance(+white_king, +black_king, -moves)).
modeb(1, distance(+rook, +black_king, -moves)).
distance(A, B, Moves) :-
    atom_codes(A, [FileA, RankA]),
    atom_codes(B, [FileB, RankB]),
    Moves is max(abs(FileA - FileB), abs(RankA - RankB)).

modeb(1, one_less(+moves, -moves)).
one_less(Moves, Rest) :- Moves > 0, Rest is Moves - 1.

modeb(1, zero(+moves)).
zero(0).

% The last two predicates help little. They make a random literal less likely to be the right one.
modeb(1, same_file(+white_king, +rook)).
modeb(1, same_file(+white_king, +black_king)).
modeb(1, same_file(+rook, +black_king)).
same_file(A, B) :- atom_codes(A, [File, _]), atom_codes(B, [File, _]).

modeb(1, same_rank(+white_king, +rook)).
modeb(1, same_rank(+white_king, +black_king)).
modeb(1, same_rank(+rook, +black_king)).
same_rank(A, B) :- atom_codes(A, [_, Rank]), atom_codes(B, [_, Rank]).
